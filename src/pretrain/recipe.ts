/** All that decides a pretrained model, beside its corpus. */
import { z } from 'zod';
import { InputError } from '../core/errors';

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
const rate = z.number().positive().max(1);

const recipeSchema = z.strictObject({
  seed: count(0, 2 ** 32 - 1),
  width: count(8, 1024).multipleOf(8),
  inner: count(8, 4096).multipleOf(8),
  layers: count(1, 24),
  heads: count(1, 128),
  /** The longest episode, in tokens. */
  positions: count(8, 32768),
  /** At most this many tokens. */
  vocabulary: count(328, 32768),
  /** Conversations that the tokenizer is trained on. */
  tokenizerSample: count(1, 1e6),
  /** The length of the learning rates' schedule. */
  updates: count(1, 1e7),
  /** Conversations in an update. */
  batchSize: count(1, 4096),
  /** Muon's rate, for the blocks' matrices. */
  matrixRate: rate,
  /** Adam's rate, for the embedding and the gains. */
  otherRate: rate,
});

export type Recipe = z.output<typeof recipeSchema>;

export function changedRecipe(recipe: Recipe, changes: Record<string, unknown>): Recipe {
  const { data, error } = recipeSchema.safeParse({ ...recipe, ...changes });
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(
    issue.code === 'unrecognized_keys'
      ? `A recipe has no "${issue.keys[0]}". It has: ${Object.keys(recipe).join(', ')}.`
      : `The recipe's "${issue.path.join('.')}" cannot be ${JSON.stringify(changes[String(issue.path[0])])}. ${issue.message}.`,
  );
}
