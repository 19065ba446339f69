import type { JSX } from 'preact';
import { descriptorOf } from '../../envs/list';
import { counted, fixed } from '../format';
import type { RunView } from '../workers/run-view';

function factsOf({ config, plan, start, warmStart, done }: RunView): [name: string, text: string | undefined][] {
  const { method, tasksPerStep, groupSize, seed } = config;
  const resumed = start?.resumedFrom;
  return [
    ['Backend', start && `${start.backend}: ${start.device}.`],
    ['Model', config.model],
    ['Data', config.data.join(', ') || undefined],
    ...(descriptorOf(config.env).facts?.(config.env) ?? []),
    ['Training', `${method}, ${counted(tasksPerStep, 'task')} × ${counted(groupSize, 'rollout')} a step, seed ${seed}`],
    [
      'Warm start',
      warmStart &&
        `${counted(warmStart.demonstrations, 'demonstration')}, ` +
          `loss ${fixed(warmStart.losses[0], 2)} to ${fixed(warmStart.losses.at(-1), 2)}`,
    ],
    [
      'Changed',
      Object.entries(plan.settings)
        .map((entry) => entry.join('='))
        .join(', ') || undefined,
    ],
    ['Resumed', resumed === undefined ? undefined : `from step ${resumed}`],
    ['Best on dev', done?.bestStep === undefined ? undefined : `step ${done.bestStep}`],
    ['Weights SHA-256', done?.weightsSha256],
  ];
}

export function Facts({ run }: { run: RunView }): JSX.Element {
  const known = factsOf(run).filter(([, text]) => text !== undefined);
  return (
    <dl class="facts">
      {known.map(([name, text]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
