/** @module-tag slow */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import type * as Scenarios from './pages/webgpu-device';

let browser: BrowserSession;

beforeAll(async () => {
  browser = await openBrowser({ webgpu: true, quickShaders: true });
});
afterAll(() => browser?.close());

/** All in one worker, as in the product. */
function run<Name extends keyof typeof Scenarios>(name: Name, ...args: unknown[]) {
  type Result = Awaited<ReturnType<(typeof Scenarios)[Name]>>;
  return browser.call<Result>('test/browser/pages/webgpu-in-worker.ts', 'run', name, ...args);
}

test('stock ops and their gradients work on what our kernels made', async () => {
  expect(await run('stockGradient')).toEqual({
    backend: 'webgpu',
    value: expect.closeTo(1 + Math.E + 4, 4),
    gradient: [expect.closeTo(1, 4), expect.closeTo(Math.E, 4), 0],
  });
});

test('stock ops, uploads and our dispatches keep their order across submissions', async () => {
  expect(await run('interleaved')).toEqual([1020, 1021]);
});

test('a write comes after earlier work and before later reads', async () => {
  expect(await run('writes')).toEqual({
    ours: [1, 2, 3],
    stock: [-1, -2, -3],
    first: [1, 2, 3],
    after: [1, 9, 3],
    data: [1, 9, 3],
  });
});

test('a write of several pieces arrives whole', async () => {
  expect(await run('largeWrite')).toEqual({ start: [-1, -1, 1], wrong: -1 });
});

test('a recording runs only when told, makes nothing, and reuses and reserves its tensors', async () => {
  expect(await run('recording')).toEqual({
    reserved: 2,
    unrun: [0, 0],
    created: [0, 0, 0],
    total: [11, 22],
    other: [7, 7],
    leaked: 0,
  });
});

test('a kernel may need more than 65,535 workgroups', async () => {
  expect(await run('manyWorkgroups')).toBe(-1);
});

test('a long product is cut into several submissions', async () => {
  const { measured, submissions, values } = await run('longProduct');
  expect([1e9, 1e10, Number.NaN]).not.toContain(measured); // The first two hold until the adapter is timed.
  expect(submissions).toBe(4);
  expect(values).toEqual([1024]);
});

test('a tensor lives in the buffer of a larger one, and shows none of the rest', async () => {
  expect(await run('smallerTensor')).toEqual({
    ours: [1, 2, 3, 4],
    stock: [1, 2, 3, 4],
    made: 0,
    tooLong: expect.stringMatching(/past the end/),
  });
});

test('a new batch size compiles nothing, and the same input gives the same bits', async () => {
  const { first, again, compiled } = await run('batchSizes');
  expect(compiled).toBe(0);
  expect(first.every(Number.isFinite)).toBe(true);
  expect(again).toEqual(first);
});

test('trim destroys pooled buffers and no others', async () => {
  const { pooled, left, ...rest } = await run('trimming');
  expect(pooled).toBeGreaterThanOrEqual(2 * 2 ** 20);
  expect(left).toBeLessThanOrEqual(0);
  expect(rest).toEqual({ destroyed: 1, kept: [1, 2] });
});

test('the device has default limits and few bucket sizes', async () => {
  const { limits, features, buckets, tooLarge } = await run('limits');
  expect(limits).toEqual([128 * 2 ** 20, 8, 16_384]);
  expect(features).toEqual([]);
  expect(tooLarge).toMatch(/\[32768, 1025\].*smaller model or batch/);
  expect([...new Set(buckets.slice(0, 256))]).toEqual([1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256]);
  expect(buckets.every((size, i) => size > i && buckets[size - 1] === size)).toBe(true);
  expect(buckets.slice(256).every((size, i) => size < 1.25 * (i + 257))).toBe(true);
});

test.each([
  ['invalidCommand', /The GPU refused a command/],
  ['outOfMemory', /The GPU ran out of memory/],
  ['lostDevice', /The GPU device was lost.*Resume/],
] as const)('settle and read both report %s', async (scenario, message) => {
  expect(await run(scenario)).toEqual([expect.stringMatching(message), expect.stringMatching(message)]);
});

test('an adapter can be opened again, and a stored choice spares the timing', async () => {
  const { choices, sums, submitted, registered } = await run('reopening');
  expect(choices[0]).toMatchObject({ version: 2, manyTiles: expect.any(String) });
  expect(choices[1]).toEqual(choices[0]);
  expect(submitted[1]).toBeLessThan(submitted[0] / 3);
  expect(sums).toEqual([8, 8]);
  expect(registered).toBe(false);
});

test('a second device is refused, and the first goes on', async () => {
  expect(await run('openingTwice')).toEqual({ second: expect.stringMatching(/open already/), first: [-1] });
});

test.each([
  ['a matrix product', 'word << 16u', 'word << 15u'],
  ['a log-probability', 'exp(below)', 'exp2(below)'],
])('a GPU that gets %s wrong is refused, and simd is offered', async (what, right, wrong) => {
  expect(await run('wrongNumbers', right, wrong)).toMatch(new RegExp(`GPU computes wrong numbers.*${what}.*simd`));
});

test.each(['NT', 'NN', 'TN'])('a GPU that gets only products in the layout %s wrong is refused', async (layout) => {
  const failure = await run('wrongNumbers', '*= u.scale', '*= -u.scale', ` ${layout} `);
  expect(failure).toMatch(`a matrix product (register4, ${layout})`);
});

test("contests compile in the background, and go by the GPU's clock", async () => {
  const { compiled, ms, hostMs } = await run('timing');
  expect(compiled.background).toBeGreaterThanOrEqual(5);
  expect(compiled.waiting).toBe(2); // The known log-probability, and its stock op.
  expect(ms).toBeGreaterThan(0);
  expect(ms).toBeLessThan(hostMs - 300); // The host spent 400 ms before it submitted anything.
});

test("where timestamps are refused, the contests go by the host's clock", async () => {
  expect(await run('refusedTimestamps')).toEqual({ timestamps: false, version: 2 });
});

test('a run keeps its size of tensors on an adapter that offers more, and says so where it cannot', async () => {
  expect(await run('largerTensors', 512)).toEqual({ mib: [256, 256], last: [7], warned: false });
  expect(await run('largerTensors', 128)).toEqual({ mib: [128, 128], last: [7], warned: true });
});

test('a new run on a GPU takes the choice that the browser has cached', async () => {
  const { cached, used } = await run('cachedChoice');
  expect(used).toEqual(cached);
});

test('a choice of subgroup kernels is kept where they work', async () => {
  expect(await run('subgroupsThatAre', 'sound')).toMatchObject({
    choice: { fewRows: 'subgroupLanes', manyTiles: 'subgroup8' },
    description: expect.not.stringContaining('subgroups'),
    sums: [8],
  });
});

test.each(['missing', 'faulty', 'refused'])(
  'where subgroups are %s, a run goes on without them, and says so',
  async (state) => {
    expect(await run('subgroupsThatAre', state)).toEqual({
      choice: { version: 1, fewRows: 'lanes', fewTiles: 'lanes', manyTiles: 'register8', cacheTeams: 1 },
      description: expect.stringMatching(/without the subgroups.*round differently/),
      sums: [8],
    });
  },
);

test('variants that give the known answers are kept', async () => {
  const variants = { attention: 'staged', attentionGrad: 'staged', prefill: 'tiled', draw: 'split' };
  expect(await run('changedVariants', variants, 'fn run', 'fn run')).toMatchObject({
    choice: variants,
    description: expect.not.stringContaining('without'),
  });
});

test.each([
  ['staged', 'attention', 'direct', 'laneTotal * shrink', 'laneTotal'],
  ['staged', 'attentionGrad', 'direct', 'total += shares', 'total -= shares'],
  ['tiled', 'prefill', 'rowwise', 'positions[next] + 1u', 'positions[next]'],
  ['split', 'draw', 'whole', 'part.z - logWeight', 'part.z + logWeight'],
])('of the variants, a %s %s that is wrong gives way to the %s one', async (chosen, kernel, plain, right, wrong) => {
  expect(await run('changedVariants', { [kernel]: chosen }, right, wrong)).toMatchObject({
    choice: { [kernel]: plain },
    description: expect.stringContaining(`without the ${chosen} ${kernel} that this run used`),
  });
});

test('a GPU that gets both variants of a kernel wrong is refused', async () => {
  const opened = run('changedVariants', { draw: 'split' }, '= s.entropy', '= -s.entropy');
  await expect(opened).rejects.toThrow(/GPU computes wrong numbers.*a draw.*simd/);
});

test('a choice of unknown kernels is refused', async () => {
  expect(await run('unknownChoice')).toMatch(/^InputError: .*tensor-cores/);
});

test('no adapter is found where there is none', async () => {
  expect(await run('withoutAdapter')).toEqual([undefined, undefined]);
});
