/** Chooses a matmul variant for each class of shapes, by timing them on the adapter in use. */
import * as tf from '@tensorflow/tfjs';
import { InputError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import type { Choice } from './kernels';
import { launchProduct, SHAPE_CLASSES, type ShapeClass } from './kernels/matmul';
import { VARIANTS, type VariantName } from './kernels/matmul-variants';
import type { Launcher } from './launch';

/** It is stored with a run, so a variant keeps its name and its order of sums. */
export type KernelChoice = { version: 1 } & Choice;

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
    fewRows: { shape: [4, 2048, 1024], variants: ['lanes', 'register4'] },
    fewTiles: { shape: [32, 1024, 1024], variants: ['lanes', 'workgroup4', 'register4'] },
    manyTiles: {
      shape: [1024, 1024, 512],
      variants: ['workgroup8', 'workgroup4', 'register8', 'register4'],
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

type Settle = () => Promise<void>;

async function elapsed(work: () => void, repeats: number, settle: Settle): Promise<number> {
  const start = performance.now();
  for (let i = 0; i < repeats; i++) work();
  await settle();
  return performance.now() - start;
}

async function fastest(
  launcher: Launcher,
  settle: Settle,
  { shape, variants, gradients }: Contest,
): Promise<VariantName> {
  const [m, n, k] = shape;
  const [a, b, c] = [tf.fill([m, k], 1), tf.fill([n, k / 2], 0, 'int32'), launcher.empty([m, n])];
  const product = {
    a: { tensor: a, offset: 0, stride: k },
    b: { tensor: b, offset: 0, stride: k, transposed: true, format: 'bf16' as const },
    c: { tensor: c, offset: 0, stride: n },
  };
  const wide = tf.fill(gradients ? [k, n] : [1], 1);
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
    for (const run of runs) run(); // Compiles them.
    const idle = await settle().then(() => elapsed(() => {}, 0, settle));
    let repeats = 1;
    while (repeats < MOST_REPEATS && (await elapsed(runs[0], repeats, settle)) < idle + SAMPLE_MS) repeats *= 2;
    const best = runs.map(() => Number.POSITIVE_INFINITY);
    for (let sample = 0; sample < SAMPLES; sample++) {
      for (const [i, run] of runs.entries()) best[i] = Math.min(best[i], await elapsed(run, repeats, settle));
    }
    return variants[best.indexOf(Math.min(...best))];
  } finally {
    tf.dispose([a, b, c, wide]);
  }
}

export async function chooseByTiming(launcher: Launcher, settle: Settle, software: boolean): Promise<KernelChoice> {
  const contests = CONTESTS[software ? 'software' : 'hardware'];
  return {
    version: 1,
    fewRows: await fastest(launcher, settle, contests.fewRows),
    fewTiles: await fastest(launcher, settle, contests.fewTiles),
    manyTiles: await fastest(launcher, settle, contests.manyTiles),
    cacheTeams: software ? 1 : 8,
  };
}

export function parseChoice(stored: JsonObject): KernelChoice {
  const known = SHAPE_CLASSES.every((shapeClass) => Object.keys(VARIANTS).includes(stored[shapeClass] as string));
  if (stored.version === 1 && known && (stored.cacheTeams === 1 || stored.cacheTeams === 8))
    return stored as KernelChoice;
  throw new InputError(
    `The run's kernelChoice, ${JSON.stringify(stored)}, names GPU kernels that this version does not have. ` +
      'Update Rehearse, or choose the simd backend.',
  );
}
