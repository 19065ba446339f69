/** What every `RunStore` must do. A case returns what it saw, so that it can run in a page and be judged outside. */
import type { RunEvent } from '../../../src/core/events';
import type { RunStore } from '../../../src/core/run-store';
import { checkpointAt, commitStep, contentsOf, HEADER, refusal, stepEvent } from './samples';

interface StoreCase {
  /** `reopen` gives another store on the same run. */
  run(store: RunStore, reopen: () => RunStore): Promise<unknown>;
  expected: unknown;
}

const TEXT: RunEvent = { event: 'warning', step: 0, code: 'x', message: 'a\nb\r\n\u2028"ñ😀\ud800\0' };
/** Negative zero, a NaN with a payload, infinity and the smallest number. */
const BITS = [0x80000000, 0x7fc00001, 0x7f800000, 1];
const NAMES = ['weights', 'firstMoments', 'secondMoments'] as const;

export const STORE_CASES: Record<string, StoreCase> = {
  'a new run is empty': {
    run: contentsOf,
    expected: { header: undefined, events: [], checkpoints: [] },
  },

  'gives back the header, checkpoints and events in order': {
    async run(store, reopen) {
      await store.setHeader(HEADER);
      await commitStep(store, 0);
      await store.append([TEXT]);
      await store.append([]);
      await commitStep(reopen(), 1);
      await store.append([TEXT]);
      await store.setHeader({ ...HEADER, kernelChoice: { linear: 'tiled' } });
      return contentsOf(reopen());
    },
    expected: {
      header: { ...HEADER, kernelChoice: { linear: 'tiled' } },
      events: [stepEvent(0), TEXT, stepEvent(1), TEXT],
      checkpoints: [checkpointAt(0), checkpointAt(1)],
    },
  },

  'keeps the new checkpoint and those asked for, by rising step': {
    async run(store) {
      for (const step of [10, 2, 9, 0]) await store.commit(checkpointAt(step), [], [2, 9, 10]);
      const before = await store.steps();
      await store.commit(checkpointAt(11), [], [0, 9, 99]);
      return [before, await store.steps()];
    },
    expected: [
      [0, 2, 9, 10],
      [0, 9, 11],
    ],
  },

  'a second commit of a step replaces the first, equal or not': {
    async run(store) {
      for (const length of [9, 3, 3]) await store.commit(checkpointAt(4, length), [], [4]);
      return (await contentsOf(store)).checkpoints;
    },
    expected: [checkpointAt(4, 3)],
  },

  'a missing step is refused with the steps that there are': {
    async run(store) {
      for (const step of [0, 1, 2]) await commitStep(store, step);
      return (await refusal(store.checkpoint(1))).replace(/ in .*\. /, ' in PLACE. ');
    },
    expected: 'InputError: There is no checkpoint of step 1 in PLACE. Choose one of: 0, 2.',
  },

  'views, shared memory and empty arrays come back bit for bit in buffers of their own': {
    async run(store) {
      const memory = new SharedArrayBuffer(64);
      new Uint32Array(memory).fill(7).set(BITS, 3);
      const [weights, firstMoments] = [new Float32Array(memory, 12, 4), new Float32Array(memory, 24, 2)];
      const learner = { weights, firstMoments, secondMoments: new Float32Array(0), updates: 0 };
      await store.commit({ step: 0, learner, loop: {} }, [], []);
      const saved = (await store.checkpoint(0)).learner;
      return NAMES.map((name) => [...new Uint32Array(saved[name].buffer)]);
    },
    expected: [BITS, [1, 7], []],
  },

  'changing what was given or returned changes nothing stored': {
    async run(store) {
      const [header, checkpoint, events, keep] = [structuredClone(HEADER), checkpointAt(1), [stepEvent(1)], [0]];
      await commitStep(store, 0);
      const writes = [store.setHeader(header), store.commit(checkpoint, events, keep)];
      header.config.seed = 99;
      checkpoint.learner.weights.fill(99);
      events.pop();
      keep.pop();
      await Promise.all(writes);
      (await store.checkpoint(1)).learner.weights.fill(99);
      (await store.header())?.config.data.push('more');
      return contentsOf(store);
    },
    expected: { header: HEADER, events: [0, 1].map(stepEvent), checkpoints: [checkpointAt(0), checkpointAt(1)] },
  },

  'calls that overlap take effect in order, past one that fails': {
    async run(store) {
      const calls = [commitStep(store, 0), refusal(store.checkpoint(7)), store.append([TEXT]), commitStep(store, 1)];
      const [events] = await Promise.all([store.events(), ...calls]);
      return events;
    },
    expected: [stepEvent(0), TEXT, stepEvent(1)],
  },

  'a checkpoint of tens of megabytes comes back whole': {
    async run(store) {
      const given = checkpointAt(3, 1_500_001);
      await store.commit(given, [], []);
      const { learner } = await store.checkpoint(3);
      return NAMES.map((name) => given.learner[name].every((value, i) => value === learner[name][i]));
    },
    expected: [true, true, true],
  },
};
