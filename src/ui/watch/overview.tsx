import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { BeforeAndAfter } from '../train/before-and-after';
import { Curve } from '../train/curve';
import { Evaluations } from '../train/evaluations';
import { Facts } from '../train/facts';
import { LatestMetrics } from '../train/latest-metrics';
import { Warnings } from '../train/status';
import type { RunView } from '../workers/run-view';
import { readEpisodes } from './follow';

export function Overview({ run }: { run: RunView }): JSX.Element {
  const latest = run.steps.at(-1);
  const curve = useMemo(() => <Curve run={run} />, [run.steps, run.evals, run.config]);
  return (
    <>
      <Warnings run={run} />
      <div class="split">
        <div class="card stack">
          <h2>Is it learning?</h2>
          {curve}
        </div>
        <div class="card stack">
          <h2>About this run</h2>
          <Facts run={run} />
          {run.evals.length > 0 && <Evaluations evals={run.evals} />}
        </div>
      </div>
      {latest && <LatestMetrics event={latest} />}
      <BeforeAndAfter run={run} read={readEpisodes} />
    </>
  );
}
