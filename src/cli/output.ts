/** Shows events: one JSON object a line for programs, a table and a line of progress for people. */
import { countsOf, countsText } from '../core/counts';
import type { Message } from '../core/environment';
import type { EvalEvent, ProgressEvent, RunEvent, StepEvent, Transcript } from '../core/events';
import { jsonLine } from '../core/json';
import { printable } from './printable';
import { Progress } from './progress';
import { StatusLine } from './status-line';

const COLUMNS: [title: string, metric: string, digits: number][] = [
  ['reward', 'reward', 3],
  ['mixed', 'groups/mixed', 2],
  ['turns', 'turns/mean', 2],
  ['tokens', 'completions/mean_length', 1],
  ['entropy', 'entropy', 3],
  ['gap', 'sampling/sampling_logp_difference/mean', 4],
  ['episodes', 'episodes', 0],
  ['left out', 'faults', 0],
];
/** Without a terminal, progress is a plain line this often. */
const LOG_SECONDS = 60;

const now = (): number => performance.now() / 1000;

/** It goes to standard error, so it is no event. */
export const warn = (message: string): void => console.error(printable(`Warning: ${message}`));

export function messageLines(messages: readonly Message[]): string {
  return messages.map(({ role, content }) => `${role}> ${content}`).join('\n');
}

const tableRow = (cells: readonly (string | number)[]): string =>
  cells.map((cell) => String(cell).padStart(8)).join(' ');

function stepLine({ step, seconds, metrics }: StepEvent): string {
  return tableRow([step, ...COLUMNS.map(([, metric, digits]) => metrics[metric].toFixed(digits)), seconds.toFixed(1)]);
}

export function evalLine(event: EvalEvent): string {
  const { split, step, success, interval, metrics } = event;
  const [low, high] = interval;
  const scenarios = metrics.sgc === undefined ? '' : `; whole scenarios (SGC) ${metrics.sgc.toFixed(3)}`;
  return `${split} at step ${step}: success ${success.toFixed(3)} (95% interval ${low.toFixed(3)} to ${high.toFixed(3)}) on ${countsText(countsOf(event), 'task')}${scenarios}`;
}

function transcriptLines({ task, reward, stop, messages }: Transcript): string {
  return `\nTask ${task}: reward ${reward} (${stop})\n${messageLines(messages)}`;
}

export class Output {
  private inTable = false;
  private readonly progress = new Progress();
  private readonly status = new StatusLine();
  private logged = { at: now(), knewTime: false };

  constructor(
    private readonly json: boolean,
    private readonly withEpisodes = false,
  ) {}

  /** `text` is for people; with none, they are shown nothing. */
  print(record: object, text?: string): void {
    this.clearBar();
    if (this.json) console.log(jsonLine(record));
    else if (text !== undefined) console.log(printable(text));
  }

  readonly show = (event: RunEvent): void => {
    this.progress.hear(event, now());
    if (event.event === 'progress') this.showProgress(event);
    else if (event.event !== 'episodes' || this.withEpisodes) {
      this.print(event, this.describe(event));
      this.inTable = event.event === 'step';
    }
  };

  /** Gives the curves what a resumed run did before. */
  recall(events: readonly RunEvent[]): void {
    for (const event of events) this.progress.hear(event, now());
  }

  clearBar(): void {
    this.status.clear();
  }

  private describe(event: Exclude<RunEvent, ProgressEvent>): string {
    switch (event.event) {
      case 'start':
        return `${event.model} on ${event.backend}: ${event.device}${event.resumedFrom === undefined ? '' : `\nResuming from step ${event.resumedFrom}`}`;
      case 'warm-start':
        return `Warm start on ${event.demonstrations} demonstrations: loss ${event.losses[0].toFixed(3)} to ${event.losses.at(-1)?.toFixed(3)}`;
      case 'step':
        return (
          (this.inTable ? '' : `${tableRow(['step', ...COLUMNS.map(([title]) => title), 'seconds'])}\n`) +
          stepLine(event)
        );
      case 'eval':
        return evalLine(event);
      case 'episodes':
        return event.episodes.map(transcriptLines).join('\n');
      case 'warning':
        return `Warning: ${event.message}`;
      case 'done':
        return [
          ...this.progress.curves(),
          `Done at step ${event.step} in ${Math.round(event.seconds)} s.${event.bestStep === undefined ? '' : ` The best on dev is step ${event.bestStep}.`}`,
        ].join('\n');
    }
  }

  private showProgress({ phase, secondsLeft }: ProgressEvent): void {
    if (this.json) return;
    if (StatusLine.isPossible) {
      this.status.show((width) => this.progress.line(now(), width), phase !== 'load');
      return;
    }
    // The first estimate is worth a line of its own.
    const knowsTime = secondsLeft !== undefined;
    if (now() - this.logged.at < LOG_SECONDS && (this.logged.knewTime || !knowsTime)) return;
    this.logged = { at: now(), knewTime: knowsTime };
    // Commands whose output is an agent's words load a model too.
    console[phase === 'load' ? 'error' : 'log'](this.progress.line(now()));
  }
}
