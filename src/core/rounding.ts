/** Which ways of rounding the frozen weights go together. */
import type { RunConfig } from './config';
import { InputError } from './errors';

/** The same on every backend, so that a run can go on wherever it is resumed. */
export function checkRounding({
  tuning,
  baseWeights,
  engine,
}: Pick<RunConfig, 'tuning' | 'baseWeights' | 'engine'>): void {
  if (tuning === 'full' && baseWeights !== 'original') {
    throw new InputError(
      `baseWeights=${baseWeights} rounds frozen weights, and tuning=full freezes none. Set tuning=lora or baseWeights=original.`,
    );
  }
  if (engine.arithmetic !== 'int8') return;
  if (tuning === 'full') {
    throw new InputError(
      'engine.arithmetic=int8 rounds frozen weights, and tuning=full freezes none. Set tuning=lora or engine.arithmetic=f32.',
    );
  }
  if (baseWeights !== 'original') {
    throw new InputError(
      `engine.arithmetic=int8 holds 17 bits a weight, so baseWeights=${baseWeights} would save no memory. Set baseWeights=original or engine.arithmetic=f32.`,
    );
  }
}
