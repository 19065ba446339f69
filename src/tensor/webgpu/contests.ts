/** Times the matmul variants on the adapter in use, for each class of shapes. */
import * as tf from '@tensorflow/tfjs';
import type { KernelChoice } from './choice';
import { launchProduct, type ShapeClass } from './kernels/matmul';
import { VARIANTS, type VariantName } from './kernels/matmul-variants';
import type { Launcher } from './launch';
import { costPerSubmission, type Stopwatch } from './stopwatch';

interface Contest {
  /** m, n and k. */
  shape: readonly [number, number, number];
  variants: readonly VariantName[];
  /** Weights' gradients fall in this class too, and variants that tie on the forward layout can differ on theirs. */
  gradients?: boolean;
}

/**
 * A GPU needs large products to fill it, and has no room for the largest register tile. In software the variants with
 * workgroup memory take seconds to compile, and then lose.
 */
const CONTESTS: Record<'hardware' | 'software', Record<ShapeClass, Contest>> = {
  hardware: {
    fewRows: { shape: [4, 2048, 1024], variants: ['lanes', 'subgroupLanes', 'register4'] },
    fewTiles: { shape: [32, 1024, 1024], variants: ['lanes', 'subgroupLanes', 'workgroup4', 'register4'] },
    manyTiles: {
      shape: [1024, 1024, 512],
      variants: ['workgroup8', 'workgroup4', 'subgroup8', 'register8', 'register4'],
      gradients: true,
    },
  },
  software: {
    fewRows: { shape: [4, 1024, 256], variants: ['register4', 'register8'] },
    fewTiles: { shape: [32, 512, 256], variants: ['register8', 'register16'] },
    manyTiles: { shape: [128, 128, 256], variants: ['register8', 'register16'], gradients: true },
  },
};

/** Long beside the wait for a readback. */
const SAMPLE_MS = 10;
const SAMPLES = 3;
const MOST_REPEATS = 512;

export interface Track {
  launcher: Launcher;
  watch: Stopwatch;
  software: boolean;
  subgroups: boolean;
}

/** Gives `use` a run of the contest's products for each variant, once all are compiled. */
async function withRuns<Result>(
  { launcher, watch }: Track,
  { shape, variants, gradients }: Contest,
  use: (runs: (() => void)[]) => Promise<Result>,
): Promise<Result> {
  const [m, n, k] = shape;
  // Made on the host, so that no stock kernel has to be compiled for them.
  const [a, b, wide] = [m * k, (n * k) / 2, gradients ? k * n : 1].map((size) =>
    tf.tensor1d(new Float32Array(size).fill(1)),
  );
  const c = launcher.empty([m, n]);
  const product = {
    a: { tensor: a, offset: 0, stride: k },
    b: { tensor: b, offset: 0, stride: k, transposed: true, format: 'bf16' as const },
    c: { tensor: c, offset: 0, stride: n },
  };
  const gradient = {
    ...product,
    a: { tensor: a, offset: 0, stride: m, transposed: true },
    b: { tensor: wide, offset: 0, stride: n },
  };
  const runs = variants.map((variant) => () => {
    for (const operands of gradients ? [product, gradient] : [product])
      launchProduct(launcher, variant, { ...operands, m, n, k });
  });
  try {
    await watch.time(() => {
      for (const run of runs) run();
    }, 1);
    return await use(runs);
  } finally {
    tf.dispose([a, b, c, wide]);
  }
}

function contestOf({ software, subgroups }: Track, shapeClass: ShapeClass): Contest {
  const contest = CONTESTS[software ? 'software' : 'hardware'][shapeClass];
  return { ...contest, variants: contest.variants.filter((name) => subgroups || !VARIANTS[name].subgroups) };
}

function fastest(track: Track, shapeClass: ShapeClass): Promise<VariantName> {
  const contest = contestOf(track, shapeClass);
  const { time } = track.watch;
  return withRuns(track, contest, async (runs) => {
    const idle = await time(runs[0], 0);
    let repeats = 1;
    while (repeats < MOST_REPEATS && (await time(runs[0], repeats)) < idle + SAMPLE_MS) repeats *= 2;
    const best = runs.map(() => Number.POSITIVE_INFINITY);
    for (let sample = 0; sample < SAMPLES; sample++) {
      for (const [i, run] of runs.entries()) best[i] = Math.min(best[i], await time(run, repeats));
    }
    return contest.variants[best.indexOf(Math.min(...best))];
  });
}

export async function chooseByTiming(track: Track): Promise<KernelChoice> {
  return {
    version: 1,
    fewRows: await fastest(track, 'fewRows'),
    fewTiles: await fastest(track, 'fewTiles'),
    manyTiles: await fastest(track, 'manyTiles'),
    cacheTeams: track.software ? 1 : 8,
  };
}

/** Measured at every opening, since a stored choice may come from a faster GPU. */
export function measurePace(track: Track, { manyTiles }: KernelChoice): Promise<number> {
  const { shape } = contestOf(track, 'manyTiles');
  const cost = 2 * shape[0] * shape[1] * shape[2];
  return withRuns(track, { shape, variants: [manyTiles] }, ([run]) => costPerSubmission(track.watch, run, cost));
}
