import type { JSX } from 'preact';
import { pointsOf } from '../../experiment/curves';
import { Chart } from '../chart/chart';
import type { Series } from '../chart/series';
import { lastStepOf, type RunView } from '../workers/run-view';

const GREEDY = ', and get the agent’s best guess, while in training it explores';

export function Curve({ run }: { run: RunView }): JSX.Element {
  const all: Series[] = [
    { name: 'Held-out success (dev)', points: pointsOf(run, { split: 'dev', name: 'success' }), look: 0 },
    { name: 'Final exam (test)', points: pointsOf(run, { split: 'test', name: 'success' }), look: 1, kind: 'marks' },
    { name: 'Training reward', points: pointsOf(run, { split: 'train', name: 'reward' }), look: 4, kind: 'faint' },
  ];
  // A very long run would press its first steps against the axis.
  const lastStep = Math.max(lastStepOf(run), Math.min(run.config.steps, Math.max(50, 2 * lastStepOf(run))));
  return (
    <Chart
      title="Held-out success and training reward"
      series={all.filter(({ points }) => points.length > 0)}
      lastStep={lastStep}
      shares
      caption={`Held-out tasks are never trained on${run.config.eval.temperature === 0 ? GREEDY : ''}. The band and the bars are 95% intervals.`}
    />
  );
}
