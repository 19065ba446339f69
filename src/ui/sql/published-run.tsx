/** What the `sql` preset did on GeoQuery, from the record that comes with the page. It downloads nothing. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import record from '../../../results/geoquery-run.json';
import type { Transcript } from '../../core/events';
import { Chart } from '../chart/chart';
import type { Series } from '../chart/series';
import { Episode } from '../episode/episode';
import { percent, shortModelName } from '../format';
import { Select } from '../select';

const { model, episodes, leftOut, train, dev, test } = record;
const examples = record.examples as { question: string; before: Transcript; after: Transcript }[];

const SERIES: Series[] = [
  {
    name: 'Held-out success (dev)',
    points: dev.map(({ step, success, interval: [low, high] }) => ({ step, value: success, range: [low, high] })),
    look: 0,
  },
  {
    name: 'Success in training',
    points: train.map(({ step, success }) => ({ step, value: success })),
    look: 4,
    kind: 'faint',
  },
];

export function RecordedCurve(): JSX.Element {
  return (
    <Chart
      title="The recorded run"
      series={SERIES}
      lastStep={train.length}
      shares
      caption={`The band is a 95% interval on ${dev[0].tasks} dev questions. Episodes left out of all these scores: ${leftOut}.`}
    />
  );
}

export function RecordedExamples(): JSX.Element {
  const [chosen, choose] = useState('0');
  const { before, after } = examples[Number(chosen)];
  const passes = (side: 'before' | 'after'): number => examples.filter((each) => each[side].success).length;
  return (
    <>
      <Select
        label="Example"
        value={chosen}
        options={examples.map(({ question }, index) => [String(index), question])}
        onChange={choose}
      />
      <p class="hint">
        These {examples.length} questions are not in GeoQuery, and were written before the run. It passed{' '}
        {passes('before')} of them before and {passes('after')} after.
      </p>
      <div class="split even">
        <Episode title="Before" transcript={before} />
        <Episode title="After" transcript={after} />
      </div>
    </>
  );
}

export function PublishedRun(): JSX.Element {
  return (
    <section class="card stack" aria-labelledby="published-run">
      <h2 id="published-run">What this job learnt on GeoQuery</h2>
      <p>
        We trained {shortModelName(model)} for {episodes.toLocaleString('en')} episodes, from reward alone. Of{' '}
        {test.tasks} test questions that it never trained on, it answered {percent(test.before)} before and{' '}
        {percent(test.after)} after.
      </p>
      <RecordedCurve />
      <RecordedExamples />
    </section>
  );
}
