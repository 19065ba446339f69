/** How the bundled models are made: for each preset that has one, a corpus and a recipe. */
import type { Corpus } from '../core/corpus';
import { InputError } from '../core/errors';
import { assistantCorpus } from '../envs/assistant';
import { encyclopediaCorpus } from '../envs/encyclopedia';
import { changedRecipe, type Recipe } from './recipe';

const COMMON = { seed: 1, width: 64, heads: 4, positions: 1024, vocabulary: 1536, matrixRate: 0.006, otherRate: 0.005 };

const RECIPES: Record<string, { corpus(): Corpus; recipe: Recipe }> = {
  assistant: {
    corpus: assistantCorpus,
    recipe: { ...COMMON, inner: 192, layers: 4, tokenizerSample: 3000, updates: 3000, batchSize: 20 },
  },
  search: {
    corpus: encyclopediaCorpus,
    recipe: { ...COMMON, inner: 128, layers: 3, tokenizerSample: 3000, updates: 1500, batchSize: 24 },
  },
};

/** `changes` replace the recipe's numbers by name. */
export function recipeFor(preset: string, changes: Record<string, unknown>): { corpus: Corpus; recipe: Recipe } {
  if (!Object.hasOwn(RECIPES, preset))
    throw new InputError(`There is no recipe for "${preset}". Choose from: ${Object.keys(RECIPES).join(', ')}.`);
  const { corpus, recipe } = RECIPES[preset];
  return { corpus: corpus(), recipe: changedRecipe(recipe, changes) };
}
