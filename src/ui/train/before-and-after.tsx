/** The same unseen task, by the agent at step 0 and at its latest evaluation. The counts keep the example honest. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Transcript } from '../../core/events';
import { Episode, forkAt, Task } from '../episode/episode';
import { Picture } from '../episode/picture';
import { counted } from '../format';
import { Notice } from '../notice';
import { Select } from '../select';
import type { EpisodeSource } from '../state/episodes';
import { useAnswer } from '../state/use-answer';
import { countsAt, type EpisodesKey, type RunView } from '../workers/run-view';

type Pair = [before: Transcript, after: Transcript];

const KINDS: [name: string, before: boolean, after: boolean][] = [
  ['Failed before, passes now', false, true],
  ['Still fails', false, false],
  ['Passed before, fails now', true, false],
  ['Passed both times', true, true],
];

/** The latest evaluation with transcripts that has its like at step 0. At one step, `test` comes after `dev`. */
function latestOf({ episodeKeys }: RunView): EpisodesKey | undefined {
  return episodeKeys.findLast(
    ({ step, split }) => step > 0 && episodeKeys.some((first) => first.step === 0 && first.split === split),
  );
}

export function BeforeAndAfter({ run, read, onFork }: EpisodeSource & { run: RunView }): JSX.Element | null {
  const latest = latestOf(run);
  const [{ kind, index }, choose] = useState<{ kind?: string; index: number }>({ index: 0 });
  const { value: pairs, error } = useAnswer(latest, async ({ step, split }) => {
    const episodesAt = async (at: number): Promise<Transcript[]> => (await read({ step: at, split }))?.episodes ?? [];
    const after = new Map((await episodesAt(step)).map((episode) => [episode.task, episode]));
    return (await episodesAt(0)).flatMap((first): Pair[] =>
      after.has(first.task) ? [[first, after.get(first.task) as Transcript]] : [],
    );
  });
  if (error) return <Notice kind="error">{error}</Notice>;
  if (!latest || !pairs?.length) return null;

  const kinds = KINDS.map(([name, was, now]) => ({
    name,
    pairs: pairs.filter(([before, after]) => before.success === was && after.success === now),
  })).filter((each) => each.pairs.length > 0);
  const shown = kinds.find(({ name }) => name === kind) ?? kinds[0];
  const pair = shown.pairs[index % shown.pairs.length];
  const passes = (side: number): number => pairs.filter((each) => each[side].success).length;
  const { counted: graded = pairs.length, leftOut = 0 } = countsAt(run, latest) ?? {};
  const side = (at: number, title: string, step: number): JSX.Element => (
    <Episode
      title={`${title}: step ${step}`}
      transcript={pair[at]}
      onFork={onFork && ((turn) => onFork(forkAt(pair[at], turn, { step, split: latest.split })))}
    />
  );
  return (
    <section class="card stack" aria-labelledby="before-after">
      <div class="row spread">
        <div>
          <h2 id="before-after">Before and after</h2>
          <p class="hint">
            Of {counted(pairs.length, `${latest.split} task`)} that it never trained on, it passed {passes(0)} before
            and {passes(1)} after. Left out, because they were not graded both times: {graded + leftOut - pairs.length}.
          </p>
        </div>
        <div class="row controls">
          <Select
            label="Tasks to show"
            value={shown.name}
            options={kinds.map((each) => [each.name, `${each.name} (${each.pairs.length})`])}
            onChange={(name) => choose({ kind: name, index: 0 })}
          />
          <button type="button" onClick={() => choose({ kind, index: index + 1 })}>
            Another task
          </button>
        </div>
      </div>
      <Task transcript={pair[0]} />
      <Picture
        environment={run.config.env.name}
        episodes={[
          { title: 'Before', transcript: pair[0] },
          { title: 'After', transcript: pair[1] },
        ]}
      />
      <div class="split even">
        {side(0, 'Before', 0)}
        {side(1, 'After', latest.step)}
      </div>
    </section>
  );
}
