/** What `eval` tells people about several samples, and about a comparison. */
import { countsText } from '../core/counts';
import type { EvalEvent, Transcript } from '../core/events';
import type { ChangeEvent, ComparisonEvent } from '../experiment/compare-checkpoints';
import { passesIn } from '../train/samples';
import { evalLine, messageLines } from './output';

const signed = (value: number): string =>
  value.toLocaleString('en', { minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: 'exceptZero' });

export function scoreLines(event: EvalEvent): string {
  const { samples, temperature, tasks, metrics } = event;
  if (samples === undefined) return evalLine(event);
  const estimates = Object.keys(metrics)
    .filter((name) => /^pass@\d+$/.test(name))
    .map((name) => {
      const counted = metrics[`${name}/tasks`];
      return `${name} ${metrics[name].toFixed(3)}${counted < tasks ? ` (on ${counted} of the tasks)` : ''}`;
    });
  const episodes = metrics.faults > 0 ? ' Those left out are single samples.' : '';
  return `${evalLine(event)}\n  With ${samples} samples a task at temperature ${temperature}: ${estimates.join(', ')}.${episodes}`;
}

/** Of several samples, it shows one that passed on the better side, and one that failed on the other. */
export function changeLines({ task, change, before, after }: ChangeEvent): string {
  function side(title: string, episodes: readonly Transcript[], passed: boolean): string {
    const { reward, stop, messages, checks } = episodes.find(({ success }) => success === passed) as Transcript;
    const share = episodes.length > 1 ? `${passesIn(episodes)} of ${episodes.length} passed, and this one ` : '';
    const failures = checks.flatMap(({ name, passed, reason }) =>
      passed ? [] : `FAIL  ${name}${reason ? `: ${reason}` : ''}`,
    );
    const heading = `--- ${title}: ${share}${passed ? 'passed' : 'failed'} with reward ${reward} (${stop})`;
    return [heading, messageLines(messages), ...failures].join('\n');
  }
  const mended = change === 'mended';
  return `\n=== Task ${task} was ${change}\n${side('Before', before, !mended)}\n${side('After', after, mended)}`;
}

function verdictOf({ interval, baseline, candidate }: ComparisonEvent): string {
  if (!interval) return 'One task is too few for an interval.';
  const [low, high] = interval;
  if (low <= 0 && high >= 0) return 'The interval includes 0, so these tasks do not show that either is better.';
  return `The interval is ${low > 0 ? 'above' : 'below'} 0, so ${candidate} does ${low > 0 ? 'better' : 'worse'} than ${baseline}.`;
}

export function comparisonLines(event: ComparisonEvent, withEpisodes: boolean): string {
  const { split, baseline, candidate, pairs, leftOut, before, after, difference, interval, mended, broken } = event;
  const range = interval ? ` (95% interval ${interval.map(signed).join(' to ')})` : '';
  const meaning = event.samples > 1 ? ' A task is mended if more of its samples pass, and broken if fewer do.' : '';
  return [
    `\nFrom ${baseline} to ${candidate}, on ${countsText({ counted: pairs, leftOut }, `${split} task`)}:`,
    `Success went from ${before.toFixed(3)} to ${after.toFixed(3)}, a paired difference of ${signed(difference)}${range}.`,
    `${mended} mended, ${broken} broken, ${pairs - mended - broken} unchanged.${meaning}`,
    verdictOf(event),
    ...(event.differences.length > 0 ? [`They also differ in: ${event.differences.join('; ')}.`] : []),
    ...(mended + broken > 0 && !withEpisodes ? ['Add --episodes to read the episodes that changed.'] : []),
  ].join('\n');
}
