import { expect, onTestFinished, test, vi } from 'vitest';
import { Output } from '../../../src/cli/output';
import { Progress, sparkline } from '../../../src/cli/progress';
import { StatusLine } from '../../../src/cli/status-line';
import { evalAt, stepAt } from '../watch/samples';

const rollout = (done, secondsLeft?) => ({ event: 'progress', phase: 'rollout', done, total: 40, secondsLeft });

test('a curve spans its range, is flat where nothing changes, and never grows beyond its width', () => {
  expect(sparkline([-7, -6, -3, 0])).toBe('▁▂▅█');
  expect(sparkline([0.5, 0.5, 0.5001])).toBe('▁▁▁');
  expect(sparkline(Array.from({ length: 1200 }, (_, i) => Number(i >= 600)))).toBe('▁▁▁▁▁▁██████');
});

test('the line has the phase, the time left and the curves, as far as they fit', () => {
  const progress = new Progress();
  const events = [evalAt(0, 'dev', 0.2), stepAt(1), stepAt(2), evalAt(2, 'dev', 0.6), stepAt(3)];
  for (const event of [...events, { event: 'start', resumedFrom: 2 }, rollout(2, 7200)]) progress.hear(event, 0);
  expect(progress.line(65, 120)).toBe(
    'Step 3/40: rolling out · about 2.0 h left · reward 0.10 ▁█ 0.20 · dev 0.20 ▁█ 0.60 · 1:05 · █░░░░░░░░░',
  );
  expect(progress.line(65, 45)).toBe('Step 3/40: rolling out · about 2.0 h left');
});

test('before any step, the phase has a time of its own, and a file’s name stays on the line', () => {
  const progress = new Progress();
  for (const done of [0, 2]) progress.hear({ event: 'progress', phase: 'warm-start', done, total: 10 }, 30 * done);
  expect(progress.line(60)).toBe('Warm start: 2/10 updates · about 4 min left in this phase');
  progress.hear({ event: 'progress', phase: 'load', detail: 'a\n\x1b[2J', done: 0, total: 0 }, 60);
  expect(progress.line(60)).toBe('Loading a��[2J: 0%');
});

/** What two minutes of progress write to standard output and standard error. */
function shown({ json = false, terminal = false }) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  vi.spyOn(StatusLine, 'isPossible', 'get').mockReturnValue(terminal);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const output = new Output(json);
  for (let step = 0; step < 12; step++) {
    output.show(rollout(step, step > 0 ? 10 * (40 - step) : undefined));
    vi.advanceTimersByTime(10_000);
  }
  output.clearBar();
  vi.advanceTimersByTime(10_000);
  return [log.mock.calls.flat(), write.mock.calls.flat()];
}

test('a log gets a plain line with the first estimate, and then one a minute', () => {
  expect(shown({})).toEqual([
    ['Step 2/40: rolling out · about 7 min left', 'Step 8/40: rolling out · about 6 min left'],
    [],
  ]);
});

test('a terminal gets one line that is redrawn and at last erased', () => {
  const [printed, drawn] = shown({ terminal: true });
  expect(printed).toEqual([]);
  expect(drawn.at(-2)).toContain('Step 12/40: rolling out · about 5 min left');
  expect(drawn.at(-1)).toBe('\r\x1b[K');
  expect(drawn.join('')).not.toContain('\n');
});

test('JSON gets none of it', () => {
  expect(shown({ json: true, terminal: true })).toEqual([[], []]);
});
