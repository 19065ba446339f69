import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Polling } from '../../../src/tensor/webgpu/polling';

let polls: number[];
let polling: Polling;

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  vi.stubGlobal('navigator', { userAgent: 'Mozilla/5.0 (X11; Linux x86_64; rv:153.0) Gecko/20100101 Firefox/153.0' });
  polls = [];
  polling = new Polling(() => polls.push(Date.now()));
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('Firefox is polled until the last wait ends, even in failure', async () => {
  const short = polling.during(new Promise((resolve) => setTimeout(resolve, 10, 'read')));
  const long = polling.during(new Promise((_, reject) => setTimeout(reject, 50, 'lost'))).catch(String);
  await vi.advanceTimersByTimeAsync(1000);
  expect([await short, await long]).toEqual(['read', 'lost']);
  expect(polls[0]).toBe(1);
  expect(polls.at(-1)).toBeGreaterThan(35);
  expect(polls.at(-1)).toBeLessThanOrEqual(50);
});

test('a long wait does not fill the queue with polls', async () => {
  polling.during(new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(polls).toHaveLength(26);
});
