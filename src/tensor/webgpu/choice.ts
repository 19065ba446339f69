/** Which kernel variants a run uses, and what becomes of a stored choice on another adapter. */
import { z } from 'zod';
import { InputError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { DEFAULT_TENSOR_MIB, MOST_TENSOR_MIB } from './adapter';
import { type Choice, KERNEL_VARIANTS, PLAIN_VARIANTS } from './kernels';
import { SHAPE_CLASSES } from './kernels/matmul';
import { VARIANTS, type VariantName } from './kernels/matmul-variants';

const variant = z.enum(Object.keys(VARIANTS) as VariantName[]);
const firstVersion = z.object({
  version: z.literal(1),
  fewRows: variant,
  fewTiles: variant,
  manyTiles: variant,
  cacheTeams: z.literal([1, 8]),
});
const secondVersion = firstVersion.extend({
  version: z.literal(2),
  batchRows: variant,
  midSize: variant,
  attention: z.enum(KERNEL_VARIANTS.attention),
  attentionGrad: z.enum(KERNEL_VARIANTS.attentionGrad),
  prefill: z.enum(KERNEL_VARIANTS.prefill),
  draw: z.enum(KERNEL_VARIANTS.draw),
  /** The largest tensor. It decides where the embedding and the batches are cut, and so the order of sums. */
  tensorMiB: z.int().min(DEFAULT_TENSOR_MIB).max(MOST_TENSOR_MIB),
});
export const choiceSchema = z.discriminatedUnion('version', [firstVersion, secondVersion]);

/** It is stored with a run, so a variant keeps its name and its order of sums, and a run keeps its version. */
export type KernelChoice = z.infer<typeof choiceSchema>;

/** Version 1 has three classes of products, and one variant of every other kernel. */
export function variantsOf(choice: KernelChoice): Choice {
  if (choice.version === 2) return choice;
  return { ...choice, batchRows: choice.fewTiles, midSize: choice.fewTiles, ...PLAIN_VARIANTS };
}

export function tensorMiBOf(choice: KernelChoice): number {
  return choice.version === 2 ? choice.tensorMiB : DEFAULT_TENSOR_MIB;
}

/** The same way of sharing the work, without subgroups. */
const STAND_INS: Record<string, VariantName | undefined> = { subgroupLanes: 'lanes', subgroup8: 'register8' };

export function needsSubgroups(choice: KernelChoice): boolean {
  return SHAPE_CLASSES.some((shapeClass) => VARIANTS[variantsOf(choice)[shapeClass]].subgroups);
}

export function withoutSubgroups(choice: KernelChoice): KernelChoice {
  const entries = Object.entries(choice).map(([key, value]) => [key, STAND_INS[value] ?? value]);
  return Object.fromEntries(entries) as KernelChoice;
}

export function parseChoice(stored: JsonObject): KernelChoice {
  const { data } = choiceSchema.safeParse(stored);
  if (data) return data;
  throw new InputError(
    `The run's kernelChoice, ${JSON.stringify(stored)}, names GPU kernels that this version does not have. ` +
      'Update Rehearse, or choose the simd backend.',
  );
}
