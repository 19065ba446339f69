/** How a bundled model is made: its preset's recipe, and its environment's corpus. */
import type { Corpus } from '../core/corpus';
import { InputError } from '../core/errors';
import { corpusOf } from '../envs';
import { JOBS } from '../settings/presets';
import { changedRecipe, type Recipe } from './recipe';

const COMMON = {
  seed: 1,
  width: 64,
  heads: 4,
  positions: 1024,
  vocabulary: 1536,
  tokenizerSample: 3000,
  matrixRate: 0.006,
  otherRate: 0.005,
};

/** `changes` replace the recipe's numbers by name. */
export function recipeFor(preset: string, changes: Record<string, unknown>): { corpus: Corpus; recipe: Recipe } {
  const names = Object.keys(JOBS).filter((name) => JOBS[name].recipe);
  if (!names.includes(preset))
    throw new InputError(`There is no recipe for "${preset}". Choose from: ${names.join(', ')}.`);
  const { environment, recipe } = JOBS[preset];
  return {
    corpus: corpusOf(environment.name) as Corpus,
    recipe: changedRecipe({ ...COMMON, ...recipe } as Recipe, changes),
  };
}
