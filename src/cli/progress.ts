/** How a run is doing, in words and small curves: its phase, the time left, and its scores so far. */
import type { ProgressEvent, RunEvent } from '../core/events';
import { roughTime } from '../core/rough-time';
import { pointsOf } from '../experiment/curves';
import { mean } from '../rl/statistics';
import { inline } from './printable';

const LEVELS = '▁▂▃▄▅▆▇█';
const CURVE_WIDTH = 12;
const BAR_WIDTH = 10;
/** A phase gets a clock once it has lasted this long. */
const CLOCK_SECONDS = 5;
const STEP_PHASES = { rollout: 'rolling out', learn: 'learning', sync: 'saving' };

/** From the lowest to the highest. Where there are too many values, a character is the mean of several. */
export function sparkline(values: readonly number[]): string {
  const width = Math.min(CURVE_WIDTH, values.length);
  const edge = (at: number): number => Math.floor((at * values.length) / width);
  const means = Array.from({ length: width }, (_, at) => mean(values.slice(edge(at), edge(at + 1))));
  // Differences too small to print are not drawn.
  const [low, range] = [Math.min(...means), Math.max(0.01, Math.max(...means) - Math.min(...means))];
  return means.map((value) => LEVELS[Math.round(((LEVELS.length - 1) * (value - low)) / range)]).join('');
}

function phaseOf({ phase, detail = '', done, total }: ProgressEvent): string {
  if (phase === 'load') return `Loading ${inline(detail)}: ${Math.floor((100 * done) / (total || 1))}%`;
  if (phase === 'warm-start') return `Warm start: ${done}/${total} updates`;
  if (phase === 'eval') return `Evaluating on ${detail}: ${done}/${total}`;
  return `Step ${done + 1}/${total}: ${STEP_PHASES[phase]}`;
}

export class Progress {
  private events: RunEvent[] = [];
  private latest?: { event: ProgressEvent; at: number };
  /** The first report of the phase under way. */
  private first?: { event: ProgressEvent; at: number };

  /** `now` is in seconds. */
  hear(event: RunEvent, now: number): void {
    if (event.event === 'progress') {
      const { phase, detail, done } = this.latest?.event ?? {};
      this.latest = { event, at: now };
      if (phase !== event.phase || detail !== event.detail || event.done < (done ?? 0)) this.first = this.latest;
      return;
    }
    // A run that goes back past a damaged checkpoint makes its step again.
    if (event.event === 'start')
      this.events = this.events.filter((each) => 'step' in each && each.step <= (event.resumedFrom ?? -1));
    if (event.event === 'step' || event.event === 'eval') this.events.push(event);
    if (event.event !== 'episodes' && event.event !== 'warning') this.latest = undefined;
  }

  /** Those with two points or more, each between its first and its last value. */
  curves(): string[] {
    const run = {
      steps: this.events.filter((event) => event.event === 'step'),
      evals: this.events.filter((event) => event.event === 'eval'),
    };
    const all = {
      reward: pointsOf(run, { split: 'train', name: 'reward' }),
      dev: pointsOf(run, { split: 'dev', name: 'success' }),
    };
    return Object.entries(all).flatMap(([name, points]) => {
      const values = points.map(({ value }) => value);
      return values.length < 2
        ? []
        : `${name} ${values[0].toFixed(2)} ${sparkline(values)} ${values.at(-1)?.toFixed(2)}`;
    });
  }

  /** With `width`, for a terminal: it has a clock and a bar too, and leaves out the parts that do not fit. */
  line(now: number, width = Infinity): string | undefined {
    if (!this.latest || !this.first) return undefined;
    const { done, total } = this.latest.event;
    const filled = Math.round((BAR_WIDTH * done) / (total || 1));
    const spent = Math.floor(now - this.first.at);
    const forTerminal = [
      spent < CLOCK_SECONDS ? undefined : `${Math.floor(spent / 60)}:${String(spent % 60).padStart(2, '0')}`,
      '█'.repeat(filled).padEnd(BAR_WIDTH, '░'),
    ];
    return [this.timeLeft(), ...this.curves(), ...(width < Infinity ? forTerminal : [])].reduce<string>(
      (line, part) => (part && `${line} · ${part}`.length < width ? `${line} · ${part}` : line),
      phaseOf(this.latest.event),
    );
  }

  /** Until a step has been timed, only the phase under way can be judged. */
  private timeLeft(): string | undefined {
    if (!this.latest || !this.first) return undefined;
    const { secondsLeft, done, total } = this.latest.event;
    if (secondsLeft !== undefined) return `about ${roughTime(secondsLeft)} left`;
    const rate = (done - this.first.event.done) / (this.latest.at - this.first.at);
    return rate > 0 ? `about ${roughTime((total - done) / rate)} left in this phase` : undefined;
  }
}
