/** Troubles that show only over several steps. Each says what is wrong, and what to change. */
import type { EvalEvent, RunEvent, StepEvent, WarningEvent } from '../core/events';
import { mean } from '../rl/statistics';
import { PATIENCE, REMINDER } from './warnings';

interface History {
  steps: StepEvent[];
  dev: EvalEvent[];
}

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const meanOf = (steps: readonly StepEvent[], metric: string): number =>
  mean(steps.map(({ metrics }) => metrics[metric]));

function entropyCollapse({ steps }: History): string | undefined {
  if (steps.length < 2 * PATIENCE) return undefined;
  const [first, last] = [steps.slice(0, PATIENCE), steps.slice(-PATIENCE)];
  const [was, now] = [meanOf(first, 'entropy'), meanOf(last, 'entropy')];
  if (!(now < was / 4 && meanOf(last, 'groups/mixed') < 0.2 && meanOf(last, 'groups/all_bad') > 0.2)) return undefined;
  return (
    `The agent has stopped exploring: its entropy fell from ${was.toPrecision(2)} to ${now.toPrecision(2)}, and it now ` +
    'repeats the same failures. Go back to an earlier checkpoint with a lower optimizer.learningRate, some kl, or a ' +
    'higher rollout.temperature.'
  );
}

function cutOff({ steps }: History): string | undefined {
  const shares = steps.slice(-PATIENCE).map(({ metrics }) => metrics['completions/clipped_ratio']);
  if (shares.length < PATIENCE || !shares.every((share) => share > 0.25)) return undefined;
  return (
    `${percent(mean(shares))} of recent episodes were cut off before the agent had finished writing. Raise ` +
    'rollout.maxTurnTokens and rollout.maxTokens; if it rambles instead, lower optimizer.learningRate.'
  );
}

/** An evaluation counts too, so that this is said before the first step. */
function cramped({ steps, dev }: History): string | undefined {
  const share = (steps.at(-1) ?? dev.at(-1))?.metrics['tools/cramped_ratio'] ?? 0;
  if (!(share > 0.25)) return undefined;
  return (
    `In ${percent(share)} of episodes a reply was cut short to leave room for the agent's next turn, so the agent did not ` +
    'see all of it. Raise rollout.maxTokens, or lower rollout.maxTurnTokens.'
  );
}

/** From this success on, `dev` has too little left to gain for a lack of gain to mean anything. */
const MASTERED = 0.9;

/** Compares the two steps before the latest evaluation with the two after each of a few earlier ones. */
function noTransfer({ steps, dev }: History): string | undefined {
  const latest = dev.at(-1);
  if (!latest || latest.step !== steps.at(-1)?.step || latest.success >= MASTERED) return undefined;
  const now = meanOf(steps.slice(-2), 'reward');
  for (const earlier of dev.slice(-6).filter(({ step }) => step <= latest.step - 2 * PATIENCE)) {
    const was = meanOf(steps.filter(({ step }) => step > earlier.step).slice(0, 2), 'reward');
    if (!(now - was >= 0.2 && latest.success - earlier.success < 0.02)) continue;
    return (
      `Since step ${earlier.step}, training reward rose from ${was.toFixed(2)} to ${now.toFixed(2)}, but held-out success ` +
      `went from ${percent(earlier.success)} to ${percent(latest.success)}. The agent may be gaming the reward or ` +
      'memorising its tasks. Read the episodes that scored well, then tighten the checks or add training tasks.'
    );
  }
  return undefined;
}

const TROUBLES = { 'entropy-collapse': entropyCollapse, 'cut-off': cutOff, cramped, 'no-transfer': noTransfer };

export class Diagnosis {
  private readonly steps: StepEvent[] = [];
  /** The step at which each trouble was last reported. */
  private readonly said = new Map<string, number>();

  hear(events: readonly RunEvent[]): void {
    for (const event of events) {
      if (event.event === 'step') this.steps.push(event);
      if (event.event === 'warning') this.said.set(event.code, event.step);
    }
  }

  /** What holds after the last step heard, less what was said in the last few. */
  warnings(evals: readonly EvalEvent[]): WarningEvent[] {
    const history = { steps: this.steps, dev: evals.filter(({ split }) => split === 'dev') };
    const step = this.steps.at(-1)?.step ?? 0;
    const warnings = Object.entries(TROUBLES).flatMap(([code, trouble]): WarningEvent[] => {
      const message = step - (this.said.get(code) ?? -REMINDER) < REMINDER ? undefined : trouble(history);
      return message ? [{ event: 'warning', step, code, message }] : [];
    });
    this.hear(warnings);
    return warnings;
  }
}
