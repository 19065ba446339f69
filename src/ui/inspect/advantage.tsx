/** One episode's reward and advantages, with the numbers filled in. */
import type { JSX } from 'preact';
import type { RunConfig } from '../../core/config';
import type { Trace } from '../../core/events';
import { show } from '../../rl/formulas';
import { signed, significant } from '../format';
import { advantageLines, type Line, rewardLine } from './working';

interface Props {
  group: readonly Trace[];
  index: number;
  /** The episode's own reward, before anything was added or shuffled. */
  earned: number;
  config: Pick<RunConfig, 'method' | 'stepCredit'>;
  surprises: readonly number[];
}

function Worked({ line: { label, formula, result, isReward } }: { line: Line }): JSX.Element {
  const tone = result > 0 ? 'passed' : result < 0 ? 'failed' : undefined;
  return (
    <span>
      {label && <span class="hint">{label}: </span>}
      {formula} → {isReward ? show(result) : <strong class={tone}>{signed(result, 3)}</strong>}
    </span>
  );
}

export function Advantage({ group, index, earned, config, surprises }: Props): JSX.Element {
  const trace = group[index];
  if (trace.refused) return <p class="formula hint">Reward {significant(earned)}. It was not trained on.</p>;
  const reward = rewardLine(earned, trace);
  const { lines, unexplained } = advantageLines(group, index, config, surprises);
  return (
    <p class="formula">
      <span class="hint">
        Reward {significant(earned)}
        {!reward && trace.reward !== earned && `, trained on as ${significant(trace.reward)}`}.
        {!reward && ' Advantage:'}
      </span>
      {reward && (
        <>
          <Worked line={reward} />
          <span class="hint">Advantage:</span>
        </>
      )}
      {lines.map((line, at) => (
        <Worked key={at} line={line} />
      ))}
      {unexplained && <span>By turn: {unexplained.map((value) => signed(value, 3)).join(', ')}</span>}
    </p>
  );
}
