/** When a run is evaluated, and which checkpoint is best. `dev` chooses; `test` only reports. */
import type { RunConfig } from '../core/config';
import type { Split } from '../core/environment';
import type { EvalEvent, RunEvent } from '../core/events';
import type { Checkpoint } from '../core/run-store';
import { heldOutCarry } from '../rl/method';
import { evaluate } from './evaluate';
import { thinned } from './kept-steps';
import type { Parts } from './parts';
import { heldOutSplits, isDue } from './schedule';

const evalsIn = (events: readonly RunEvent[]): EvalEvent[] => events.filter((event) => event.event === 'eval');

/** The earliest of the `kept` steps with the highest success on `dev`. A branch has evaluations without their checkpoints. */
export function bestStepIn(events: readonly RunEvent[], kept: readonly number[]): number | undefined {
  const onDev = evalsIn(events).filter(({ split, step }) => split === 'dev' && kept.includes(step));
  return onDev.toSorted((a, b) => b.success - a.success || a.step - b.step)[0]?.step;
}

export class HeldOut {
  private constructor(
    private readonly config: RunConfig,
    private readonly parts: Parts,
    private readonly splits: readonly Split[],
    readonly done: EvalEvent[],
    /** The steps that may be the best: those that the store had, and those evaluated since. */
    private readonly candidates: number[],
  ) {}

  /** Evaluations that the store has are not repeated, and one that was interrupted is. */
  static async open(config: RunConfig, parts: Parts): Promise<HeldOut> {
    const [events, kept] = await Promise.all([parts.store.outline(), parts.store.steps()]);
    return new HeldOut(config, parts, heldOutSplits(config), evalsIn(events), [...kept]);
  }

  get bestStep(): number | undefined {
    return bestStepIn(this.done, this.candidates);
  }

  async *evaluateIfDue(checkpoint: Checkpoint, signal: AbortSignal): AsyncGenerator<RunEvent> {
    const { config, parts } = this;
    const { step, loop } = checkpoint;
    const carry = heldOutCarry(parts.method, loop);
    for (const split of this.splits) {
      if (!isDue(config, split, step) || this.done.some((event) => event.step === step && event.split === split))
        continue;
      if ((await parts.simulator.tasks(split)).length === 0) {
        const message = `No task falls in the ${split} split, so it is not evaluated. Give more data.`;
        const warning: RunEvent = { event: 'warning', step, code: 'empty-split', message };
        if (step === 0) yield await parts.store.append([warning]).then(() => warning);
        continue;
      }
      const events = thinned(yield* evaluate(config, parts.simulator, split, { step, carry }, signal), config);
      await parts.store.append(events);
      this.done.push(...evalsIn(events));
      this.candidates.push(step);
      yield* events;
    }
  }
}
