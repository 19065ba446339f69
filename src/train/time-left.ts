/** How long a run has to go: its remaining steps at their recent pace, and its remaining evaluations. */
import type { RunConfig } from '../core/config';
import { countsOf } from '../core/counts';
import type { Split } from '../core/environment';
import type { EvalEvent, ProgressEvent, RunEvent, StepEvent } from '../core/events';
import { mean, sum } from '../rl/statistics';
import { evaluatedSplits, evaluationsAfter, pendingSplits } from './schedule';

const PACE_STEPS = 12;
/** A resume may be on another machine, so the older steps stop counting once it has made this many. */
const OWN_STEPS = 3;

export interface History {
  config: RunConfig;
  events: readonly RunEvent[];
  /** As in the run's header. */
  evalTaskSeconds?: number;
  resumedFrom?: number;
}

function playedIn(event: EvalEvent | StepEvent): number {
  const { counted, leftOut } = countsOf(event);
  return counted + leftOut;
}

/** A split that has never been evaluated is taken to be as large as the other. */
function tasksIn({ config, events }: History, split: Split): number {
  const evals = events.filter((event) => event.event === 'eval');
  const known = evals.findLast((event) => event.split === split) ?? evals.at(-1);
  const { devTasks, testTasks } = config.eval;
  return Math.min(known ? playedIn(known) : devTasks, split === 'dev' ? devTasks : testTasks);
}

/** The seconds that the next step or evaluation will take, and all that follows it. */
function workLeft(history: History): { next: number; later: number } | undefined {
  const { config, events, resumedFrom = 0 } = history;
  const steps = events.filter((event) => event.event === 'step');
  const own = steps.filter(({ step }) => step > resumedFrom);
  const recent = (own.length >= OWN_STEPS ? own : steps).slice(-PACE_STEPS);
  if (recent.length === 0) return undefined;
  const { step } = recent[recent.length - 1];
  const perStep = mean(recent.map(({ seconds }) => seconds));
  const perTask = history.evalTaskSeconds ?? perStep / Math.max(1, mean(recent.map(playedIn)));
  const cost = (split: Split): number => perTask * tasksIn(history, split);
  const pending = pendingSplits(config, step, events).map(cost);
  const ahead = evaluatedSplits(config, events).map((split) => evaluationsAfter(config, split, step) * cost(split));
  const total = sum([...pending, ...ahead, Math.max(0, config.steps - step) * perStep]);
  const next = pending[0] ?? Math.min(perStep, total);
  return { next, later: total - next };
}

/** From the run's last stored event. Nothing is known until it has made a step. */
export function secondsLeft(history: History): number | undefined {
  const left = workLeft(history);
  return left && left.next + left.later;
}

/** Follows a run while it trains, timing its evaluations. */
export class TimeLeft {
  private readonly history: History & { events: RunEvent[] };
  /** When the step or evaluation under way began. */
  private began = 0;

  constructor(
    stored: History,
    private readonly now: () => number = () => performance.now() / 1000,
  ) {
    this.history = { ...stored, events: [...stored.events] };
  }

  get evalTaskSeconds(): number | undefined {
    return this.history.evalTaskSeconds;
  }

  /** Returns the event, with `secondsLeft` if it reports progress. */
  hear(event: RunEvent): RunEvent {
    const { history } = this;
    if (event.event === 'progress') return { ...event, secondsLeft: this.leftAt(event) };
    if (event.event === 'start') {
      // The run may have gone back past a damaged checkpoint.
      const last = event.resumedFrom ?? -1;
      history.events = history.events.filter((each) => !('step' in each) || each.step <= last);
      history.resumedFrom = event.resumedFrom;
    } else if (event.event !== 'episodes') history.events.push(event);
    if (event.event === 'eval') history.evalTaskSeconds = (this.now() - this.began) / playedIn(event);
    return event;
  }

  private leftAt({ phase, done, total }: ProgressEvent): number | undefined {
    if (phase === 'rollout' || (phase === 'eval' && done === 0)) this.began = this.now();
    const left = workLeft(this.history);
    if (!left) return undefined;
    const spent = this.now() - this.began;
    return (
      left.later + (phase === 'eval' && done > 0 ? (spent * (total - done)) / done : Math.max(0, left.next - spent))
    );
  }
}
