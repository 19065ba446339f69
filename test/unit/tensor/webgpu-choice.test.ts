/** How `webgpu` chooses its kernels, and what a stored choice means. No adapter is needed. */
import * as tf from '@tensorflow/tfjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { largestTensorMiB } from '../../../src/tensor/webgpu/adapter';
import { parseChoice, tensorMiBOf, variantsOf, withoutSubgroups } from '../../../src/tensor/webgpu/choice';
import { recallChoice, rememberChoice } from '../../../src/tensor/webgpu/choice-cache';
import { CONTESTS, chooseByTiming } from '../../../src/tensor/webgpu/contests';
import { createKernels, KERNEL_VARIANTS } from '../../../src/tensor/webgpu/kernels';
import { SHAPE_CLASSES, shapeClassOf } from '../../../src/tensor/webgpu/kernels/matmul';
import { VARIANTS } from '../../../src/tensor/webgpu/kernels/matmul-variants';
import { attentionWork, cachedAttentionWork, drawWork, productWork } from '../../../src/tensor/webgpu/workloads';
import { storedChoice, TILED, variantSuites } from '../../support/gpu-variants';
import { outline } from '../../support/kernel-check';

/** What the workload launches. */
function launchesOf(choice, workload) {
  const launches = [];
  tf.tidy(() => workload(outline)(createKernels({ launch: (each) => launches.push(each), empty: outline }, choice)));
  return launches;
}

const product = (m, n, k) => productWork({ layout: 'NT', format: 'bf16', m, n, k });

describe('the contests', () => {
  /** A launch takes the time of the first of `takes` that is a word of its name, or else 4. */
  async function contest(takes, { software = false, subgroups = true } = {}) {
    let [clock, compiling] = [0, false];
    const [compiled, runs] = [new Set(), {}];
    const launch = ({ name }) => {
      if (compiling) return void compiled.add(name);
      expect(compiled).toContain(name);
      const word = name.split(' ').find((each) => each in takes);
      clock += takes[word] ?? 4;
      runs[word] = (runs[word] ?? 0) + 1;
    };
    async function precompile(work) {
      compiling = true;
      work();
      compiling = false;
    }
    async function time(work, repeats) {
      const start = clock;
      for (let i = 0; i < repeats; i++) work();
      return clock - start;
    }
    const track = { launcher: { launch, precompile, empty: outline }, watch: { time }, software, subgroups };
    return { choice: await chooseByTiming(track, 512), runs };
  }

  test.each([
    [true, { fewRows: 'subgroupLanes', batchRows: 'subgroupLanes', midSize: 'workgroup4', manyTiles: 'subgroup8' }],
    [false, { fewRows: 'lanes', batchRows: 'workgroup4', midSize: 'workgroup4', manyTiles: 'workgroup4' }],
  ])('on a GPU, the fastest variant that it can run is chosen (subgroups: %s)', async (subgroups, expected) => {
    const { choice } = await contest({ subgroupLanes: 1, subgroup8: 1, workgroup4: 2, lanes: 3 }, { subgroups });
    expect(choice).toMatchObject({ ...expected, version: 2, tensorMiB: 512, cacheTeams: 8 });
    expect(parseChoice(choice)).toEqual(choice);
  });

  test('attention, prefill and drawing each have a contest of their own', async () => {
    const tensors = tf.memory().numTensors;
    const { choice } = await contest({ stagedAttention: 1, tiledPrefill: 9, drawParts: 1, joinDraws: 1 });
    expect(choice).toMatchObject({ attention: 'staged', attentionGrad: 'direct', prefill: 'rowwise', draw: 'split' });
    expect(tf.memory().numTensors).toBe(tensors);
  });

  test('a variant that is far behind is timed once', async () => {
    const [close, far] = [await contest({ padded128: 5 }), await contest({ padded128: 50 })];
    expect([close.runs.padded128, far.runs.padded128]).toEqual([4 * 3, 2 * 3]); // With a warm-up, in three layouts.
  });

  test('in software only register tiles are timed', async () => {
    const { choice, runs } = await contest({ register4: 2, register8: 3, register16: 1 }, { software: true });
    expect(Object.keys(runs).sort()).toEqual(['register16', 'register4', 'register8']);
    expect(choice).toMatchObject({
      fewRows: 'register4',
      batchRows: 'register16',
      midSize: 'register16',
      draw: 'whole',
    });
  });

  test.each(SHAPE_CLASSES)('a GPU is timed on products of the class %s', (shapeClass) => {
    const products = CONTESTS.hardware[shapeClass].workloads.flatMap((workload) => launchesOf(TILED, workload));
    const shapes = products.filter(({ name }) => name.startsWith('matmul')).map(({ integers }) => integers);
    expect(new Set(shapes.map(shapeClassOf))).toEqual(new Set([shapeClass]));
  });

  test.each(['fewRows', 'batchRows'])('the contest of %s goes through more weights than a cache holds', (key) => {
    const launches = CONTESTS.hardware[key].workloads.flatMap((workload) => launchesOf(TILED, workload));
    const weights = new Set(launches.map(({ reads }) => reads.b[0]));
    expect([...weights].reduce((bytes, { size }) => bytes + 4 * size, 0)).toBeGreaterThan(2 ** 27);
  });
});

test('every variant has a suite of cases', () => {
  const choices = variantSuites(false).flatMap(({ choice, cases }) => (cases.length > 0 ? [choice] : []));
  for (const [key, names] of Object.entries({ ...KERNEL_VARIANTS, manyTiles: Object.keys(VARIANTS) })) {
    expect(new Set(choices.map((choice) => choice[key]))).toEqual(new Set(names));
  }
});

test.each([
  ['sliced8', 8],
  ['sliced32', 32],
  ['split32', 32],
  ['split64', 64],
])('%s reads each weight once for %s rows', (variant, m) => {
  const choice = { ...TILED, fewRows: variant, batchRows: variant, midSize: variant };
  const [one, all, more] = [1, m, m + 1].map((rows) => launchesOf(choice, product(rows, 1024, 1024))[0]);
  const tiles = ({ groups, integers }) => groups / integers.spans;
  expect([tiles(all), tiles(more)]).toEqual([tiles(one), 2 * tiles(one)]);
});

describe('a stored choice', () => {
  const FIRST = { version: 1, fewRows: 'lanes', fewTiles: 'workgroup4', manyTiles: 'workgroup8', cacheTeams: 8 };
  const heads = { query: 4, keyValue: 2, size: 64 };

  test.each([
    ['8 rows', product(8, 4096, 64), ['matmul lanes']],
    ['a decoding batch', product(32, 49_152, 576), ['matmul workgroup4']],
    ['a middle-sized product', product(511, 1024, 576), ['matmul workgroup4']],
    ['a thin product', product(32_768, 32, 576), ['matmul workgroup4']],
    ['a large product', product(512, 1024, 576), ['matmul workgroup8']],
    ['a short k', product(9, 16, 64), ['matmul workgroup8']],
    ['attention', attentionWork('attention', heads, 64), ['attention ']],
    ['its gradient', attentionWork('attentionGrad', heads, 64), ['queryGrad', 'keyValueGrad']],
    ['prefill', cachedAttentionWork(heads, 1, 64, 64), ['storeInCache', 'cachedAttention']],
    ['drawing', drawWork(2, 49_152), ['draw']],
  ])('of version 1 keeps its kernels for %s', (_name, workload, expected) => {
    const names = launchesOf(variantsOf(parseChoice(FIRST)), workload).map(({ name }) => name);
    expect(names).toEqual(expected.map((start) => expect.stringMatching(`^${start}`)));
  });

  test('of version 1 stays as it is, at the default limits', () => {
    expect(parseChoice(FIRST)).toEqual(FIRST);
    expect(tensorMiBOf(parseChoice(FIRST))).toBe(128);
  });

  test('loses its subgroups in every class', () => {
    const choice = storedChoice({ ...TILED, batchRows: 'subgroupLanes', midSize: 'subgroup8' });
    expect(withoutSubgroups(choice)).toEqual({ ...choice, batchRows: 'lanes', midSize: 'register8' });
  });

  test.each([{ version: 3 }, { draw: 'sorted' }, { midSize: undefined }, { tensorMiB: 64 }])(
    'is refused with %o',
    (change) => {
      expect(() => parseChoice({ ...storedChoice(TILED), ...change })).toThrow(
        /kernels that this version does not have/,
      );
    },
  );
});

function adapterWith({ device = 'one', mib = 256, features = ['subgroups'], software = false } = {}) {
  const limits = { maxStorageBufferBindingSize: mib * 2 ** 20 - 4, maxBufferSize: 2 ** 31 };
  return {
    adapter: { info: { vendor: 'acme', device }, limits, features: new Set(features) },
    software,
    description: 'acme',
  };
}

test('a tensor may be as large as the adapter allows, from 128 MiB to 1 GiB', () => {
  expect([128, 512, 4096].map((mib) => largestTensorMiB(adapterWith({ mib }).adapter))).toEqual([128, 511, 1024]);
});

describe("an adapter's cached choice", () => {
  const choice = storedChoice(TILED, 255);
  afterEach(() => vi.useRealTimers());

  async function cacheAfter(found) {
    const entries = new Map();
    const cache = {
      read: async (key) => entries.get(String(key)),
      write: async (key, value) => entries.set(String(key), value),
    };
    await rememberChoice(found, choice, cache);
    return cache;
  }

  test('holds for the same adapter alone', async () => {
    const cache = await cacheAfter(adapterWith());
    expect(await recallChoice(adapterWith(), cache)).toEqual(choice);
    for (const other of [{ device: 'two' }, { mib: 512 }, { features: [] }, { software: true }]) {
      expect(await recallChoice(adapterWith(other), cache)).toBeUndefined();
    }
  });

  test('lasts thirty days', async () => {
    const [cache, now] = [await cacheAfter(adapterWith()), Date.now()];
    vi.setSystemTime(now + 29 * 86_400_000);
    expect(await recallChoice(adapterWith(), cache)).toEqual(choice);
    vi.setSystemTime(now + 31 * 86_400_000);
    expect(await recallChoice(adapterWith(), cache)).toBeUndefined();
  });

  test('is done without where the cache is damaged or full', async () => {
    const cache = { read: async () => ({ choice: 7 }), write: () => Promise.reject(new Error('The disk is full')) };
    await expect(rememberChoice(adapterWith(), choice, cache)).resolves.toBeUndefined();
    expect(await recallChoice(adapterWith(), cache)).toBeUndefined();
  });
});
