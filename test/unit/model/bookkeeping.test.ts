import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { packForests } from '../../../src/model/forest';
import { PrefixCache } from '../../../src/model/prefix-cache';
import { Heap } from '../../../src/tensor/simd/heap';

const seeded = { seed: 1, numRuns: 200 };
const tokens = fc.array(fc.integer({ min: 0, max: 2 }), { minLength: 2, maxLength: 8 });

test('in a forest, each target is predicted from exactly the tokens before it', () => {
  const sequence = tokens.chain((ids) =>
    fc
      .subarray([...ids.keys()].slice(1))
      .map((targets) => ({ tokens: Int32Array.from(ids), targets: Int32Array.from(targets) })),
  );
  fc.assert(
    fc.property(fc.array(sequence, { maxLength: 12 }), fc.integer({ min: 1, max: 40 }), (batch, maxRows) => {
      const forests = packForests(batch, maxRows, (rows) => rows + 3);
      const packed = forests.flatMap(({ members }) => members).sort((a, b) => a - b);
      expect(packed).toEqual([...batch.keys()].filter((i) => batch[i].targets.length > 0));
      for (const forest of forests) {
        expect(forest.tokens.length - 3).toBeLessThanOrEqual(Math.max(maxRows, 7));
        const wanted = forest.members.flatMap((i) =>
          [...batch[i].targets].map((target) => [...batch[i].tokens.slice(0, target + 1)]),
        );
        const found = [...forest.targetOf].map((target) => {
          const row = forest.targetRows[target];
          const seen = forest.tokens.filter((_, j) => j <= row && row < forest.subtreeEnd[j]);
          expect(forest.positions[row]).toBe(seen.length - 1);
          return [...seen, forest.targetTokens[target]];
        });
        expect(found).toEqual(wanted);
      }
    }),
    seeded,
  );
});

test('a shared prompt and a shared turn are packed once', () => {
  const sequence = (...last) => ({ tokens: Int32Array.of(1, 2, 3, 4, ...last), targets: Int32Array.of(3, 4, 5) });
  const [forest] = packForests([sequence(5, 6), sequence(7, 8), sequence(5, 9)], 100, (rows) => rows);
  expect([...forest.tokens]).toEqual([1, 2, 3, 4, 5, 7]);
  expect([forest.targetRows.length, forest.targetOf.length]).toEqual([6, 9]);
});

test('micro-batches end between groups where they can, so that no prompt is computed twice', () => {
  const episode = (task, i) => ({ tokens: Int32Array.of(task, 1, 2, 3, 4, i, i, 0), targets: Int32Array.of(5, 6, 7) });
  const batch = [1, 2, 3].flatMap((task) => [1, 2, 3, 4].map((i) => episode(task, i)));
  // A group has 5 + 4 · 2 rows, so half of the next would still fit.
  const forests = packForests(batch, 22, (rows) => rows);
  expect(forests.map(({ tokens }) => tokens.length)).toEqual([13, 13, 13]);
});

test('a cached slot always holds the prefix that it is leased for, and no slot is lost', () => {
  const call = fc.record({
    prompts: fc.array(tokens, { minLength: 1, maxLength: 4 }),
    drawn: tokens,
    evict: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(call, { maxLength: 8 }), (calls) => {
      const cache = new PrefixCache(600);
      const holds = new Map();
      for (const { prompts: lists, drawn, evict } of calls) {
        const prompts = lists.map((list) => Int32Array.from(list));
        if (evict) cache.keepOnly(prompts);
        const leases = prompts.map((prompt) => {
          const lease = cache.lease(prompt, 8);
          const fed = [...prompt, ...drawn.slice(0, -1)];
          fed.forEach((_, position) => {
            const prefix = String(fed.slice(0, position + 1));
            if (position < lease.firstNew) expect(holds.get(lease.table[position])).toBe(prefix);
            else holds.set(lease.table[position], prefix);
          });
          return lease;
        });
        for (const [i, lease] of leases.entries()) cache.keep(prompts[i], drawn, lease, lease.table);
        for (const [i, lease] of leases.entries()) cache.giveBack(prompts[i], drawn, lease);
        expect(cache.cost(Int32Array.of(...prompts[0], ...drawn), 1)).toBe(1);
      }
      cache.keepOnly([]);
      expect(cache.available).toBe(599);
    }),
    seeded,
  );
});

test('the heap never hands out the same bytes twice, and is whole again when all is freed', () => {
  const heap = new Heap();
  const first = heap.allocate(1);
  heap.free(first);
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5000), fc.nat(20))), (actions) => {
      const held = [];
      for (const [bytes, victim] of actions) {
        const start = heap.allocate(bytes);
        expect(held.filter((other) => start < other.end && other.start < start + bytes)).toEqual([]);
        held.push({ start, end: start + bytes });
        for (const freed of held.splice(victim, 1)) heap.free(freed.start);
      }
      for (const { start } of held) heap.free(start);
      expect(heap.allocate(10 ** 6)).toBe(first);
      heap.free(first);
    }),
    seeded,
  );
  expect(() => heap.allocate(2 ** 32)).toThrow(/run out of/);
});

test('memory that the system refuses gets a remedy, and the heap stays usable', () => {
  const heap = new Heap();
  vi.spyOn(heap.memory, 'grow').mockImplementationOnce(() => {
    throw new RangeError('Unable to grow instance memory');
  });
  expect(() => heap.allocate(100 * 2 ** 20)).toThrow(
    'refused the simd backend 128 MiB of memory. Set engine.memoryMiB',
  );
  expect(heap.bytes(heap.allocate(8), 8)).toHaveLength(8);
});
