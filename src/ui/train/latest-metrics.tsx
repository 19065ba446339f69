import type { JSX } from 'preact';
import { countsOf, countsText } from '../../core/counts';
import type { StepEvent } from '../../core/events';
import { fixed, percent, significant } from '../format';

type Headline = [label: string, metric: string, show: (value: number) => string, meaning: string];

const HEADLINES: Headline[] = [
  ['Reward', 'reward', (value) => fixed(value, 2), 'mean of the rollouts'],
  ['Mixed groups', 'groups/mixed', percent, 'some pass, some fail'],
  ['Turns', 'turns/mean', (value) => fixed(value, 1), 'in an episode'],
  ['Tokens written', 'completions/mean_length', (value) => fixed(value, 1), 'in an episode'],
  ['Entropy', 'entropy', (value) => fixed(value, 2), 'nats a token'],
  ['Sampler–learner gap', 'sampling/sampling_logp_difference/mean', significant, 'in log-probability'],
];

export function LatestMetrics({ event }: { event: StepEvent }): JSX.Element {
  const { step, seconds, metrics } = event;
  return (
    <div class="card stack">
      <h2>
        Step {step}{' '}
        <span class="hint">
          took {fixed(seconds, 1)} s for {countsText(countsOf(event))}
        </span>
      </h2>
      <dl class="headlines">
        {HEADLINES.map(([label, metric, show, meaning]) => (
          <div key={metric}>
            <dt>{label}</dt>
            <dd class="figure">{show(metrics[metric])}</dd>
            <dd class="hint">{meaning}</dd>
          </div>
        ))}
      </dl>
      <details>
        <summary>All metrics</summary>
        <dl class="metrics">
          {Object.entries(metrics).map(([name, value]) => (
            <div key={name}>
              <dt>
                <code>{name}</code>
              </dt>
              <dd>{significant(value)}</dd>
            </div>
          ))}
        </dl>
      </details>
    </div>
  );
}
