import { expect, test } from 'vitest';
import { Waves } from '../../../src/rollout/waves';

/** A sampler that has ended each wave's first request, and ends or fails the wave when told to. */
function halfDone() {
  const calls = [];
  const sampler = {
    sample: (requests, _signal, onEnd) =>
      new Promise((resolve, reject) => {
        calls.push({ requests, end: () => resolve(requests), fail: reject });
        onEnd(0, requests[0]);
      }),
  };
  return { calls, waves: new Waves([0, 1], sampler, new AbortController().signal) };
}

test('a short turn is answered early, and its next turn still waits for the whole next wave', async () => {
  const { calls, waves } = halfDone();
  const long = waves.ask(1, 'long');
  expect(await waves.ask(0, 'short')).toBe('short');
  const next = waves.ask(0, 'second of 0');
  calls[0].end();
  expect(await long).toBe('long');
  waves.ask(1, 'second of 1');
  await next;
  expect(calls.map(({ requests }) => requests)).toEqual([
    ['short', 'long'],
    ['second of 0', 'second of 1'],
  ]);
});

test('a sampler that failed is not asked again for an episode that it had answered', async () => {
  const { calls, waves } = halfDone();
  const long = waves.ask(1, 'long');
  await waves.ask(0, 'short');
  const next = waves.ask(0, 'second');
  calls[0].fail('lost');
  await expect(long).rejects.toThrow('The sampler stopped');
  waves.leave(1);
  await expect(next).rejects.toThrow('The sampler stopped');
  expect([calls.length, waves.failure]).toEqual([1, { error: 'lost' }]);
});

test('a turn that the sampler takes on midway is answered by that call, and fails with it', async () => {
  const calls = [];
  const sampler = {
    sample: (_requests, _signal, onEnd, arrivals) => new Promise((_end, fail) => calls.push({ onEnd, arrivals, fail })),
  };
  const waves = new Waves([0, 1], sampler, new AbortController().signal);
  const [first, long] = [waves.ask(0, 'first'), waves.ask(1, 'long')];
  await Promise.resolve();
  const [{ onEnd, arrivals, fail }] = calls;
  onEnd(0, 'one');
  await first;
  const second = waves.ask(0, 'second');
  expect([arrivals(), arrivals()]).toEqual([['second'], []]);
  onEnd(2, 'two');
  expect(await second).toBe('two');
  const third = waves.ask(0, 'third');
  arrivals();
  fail('lost');
  for (const turn of [long, third]) await expect(turn).rejects.toThrow('The sampler stopped');
  expect(calls).toHaveLength(1);
});
