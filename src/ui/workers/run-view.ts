/** What the page knows of a run: its events, folded. It holds no transcripts. */
import type { RunConfig } from '../../core/config';
import { type Counts, countsOf } from '../../core/counts';
import type {
  DoneEvent,
  EpisodesEvent,
  EvalEvent,
  RunEvent,
  StartEvent,
  StepEvent,
  WarmStartEvent,
  WarningEvent,
} from '../../core/events';
import type { Plan } from '../../settings/plan';

/** Names the transcripts of one step or evaluation. */
export type EpisodesKey = Pick<EpisodesEvent, 'step' | 'split'>;

export interface RunIdentity {
  id: string;
  config: RunConfig;
  dataSha256: string;
  /** Of the text of an environment, and the files of a model from a folder. */
  contents?: { environment?: string; model?: string };
  plan: Plan;
  /** Every setting as text, by its path. */
  settings: Plan['settings'];
}

export interface RunView extends RunIdentity {
  /** Of the last time that it was trained. */
  start?: StartEvent;
  warmStart?: WarmStartEvent;
  steps: StepEvent[];
  evals: EvalEvent[];
  /** The latest of each kind. */
  warnings: WarningEvent[];
  episodeKeys: EpisodesKey[];
  /** Set while the run stands where it finished. */
  done?: DoneEvent;
}

export function viewOf(run: RunIdentity, events: readonly RunEvent[]): RunView {
  const view = events.reduce(withEvent, { ...run, steps: [], evals: [], warnings: [], episodeKeys: [] });
  return view.done && view.done.step < run.config.steps ? { ...view, done: undefined } : view;
}

/** A run goes back a step if its last checkpoint was damaged. */
function upTo(view: RunView, last: number): RunView {
  const kept = <Each extends { step: number }>(all: Each[]): Each[] => all.filter(({ step }) => step <= last);
  return { ...view, steps: kept(view.steps), evals: kept(view.evals), episodeKeys: kept(view.episodeKeys) };
}

export function withEvent(view: RunView, event: RunEvent): RunView {
  switch (event.event) {
    case 'start':
      return { ...upTo(view, event.resumedFrom ?? 0), start: event, done: undefined };
    case 'warm-start':
      return { ...view, warmStart: event };
    case 'step':
      return { ...view, steps: [...view.steps, event] };
    case 'eval':
      return { ...view, evals: [...view.evals, event] };
    case 'warning':
      return { ...view, warnings: [...view.warnings.filter(({ code }) => code !== event.code), event] };
    case 'episodes': {
      const { step, split } = event;
      return { ...view, episodeKeys: [...view.episodeKeys, { step, split }] };
    }
    case 'done':
      return { ...view, done: event };
    default:
      return view;
  }
}

/** Of a step's episodes or an evaluation's, once it has been reported. */
export function countsAt({ steps, evals }: RunView, { step, split }: EpisodesKey): Counts | undefined {
  const events = split === 'train' ? steps : evals.filter((event) => event.split === split);
  const found = events.findLast((event) => event.step === step);
  return found && countsOf(found);
}

export function lastStepOf({ steps }: RunView): number {
  return steps.at(-1)?.step ?? 0;
}
