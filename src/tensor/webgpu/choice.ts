/** Which kernel variants a run uses, and what becomes of a stored choice on another adapter. */
import { InputError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import type { Choice } from './kernels';
import { SHAPE_CLASSES } from './kernels/matmul';
import { VARIANTS, type VariantName } from './kernels/matmul-variants';

/** It is stored with a run, so a variant keeps its name and its order of sums. */
export type KernelChoice = { version: 1 } & Choice;

/** The same way of sharing the work, without subgroups. */
const STAND_INS: Partial<Record<VariantName, VariantName>> = { subgroupLanes: 'lanes', subgroup8: 'register8' };

export function needsSubgroups(choice: KernelChoice): boolean {
  return SHAPE_CLASSES.some((shapeClass) => VARIANTS[choice[shapeClass]].subgroups);
}

export function withoutSubgroups(choice: KernelChoice): KernelChoice {
  const plain = { ...choice };
  for (const shapeClass of SHAPE_CLASSES) plain[shapeClass] = STAND_INS[choice[shapeClass]] ?? choice[shapeClass];
  return plain;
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
