/** Makes a small model from a seed: a tokenizer, then every weight, by imitating a corpus. No conversation is seen twice. */
import { createChatFormat } from '../chat';
import { exampleOf } from '../chat/example';
import type { RunConfig } from '../core/config';
import type { Corpus } from '../core/corpus';
import { InputError } from '../core/errors';
import type { PretrainEvent } from '../core/events';
import { checkBeforeSaving } from '../core/finite';
import type { Sequence } from '../core/policy';
import type { RunStore } from '../core/run-store';
import { derive } from '../core/seed';
import { loadPolicy } from '../model/policy';
import { imitation } from '../rl/losses';
import { mean, sum } from '../rl/statistics';
import { resolveConfig } from '../settings/resolve';
import type { Backend } from '../tensor/backend';
import { tokenizerFor } from './examples';
import { describeModel, initialWeights, type ModelFiles, modelFiles, placesOf, sourceOf } from './model-files';
import { update } from './muon';
import type { Recipe } from './recipe';

export interface Pretraining {
  recipe: Recipe;
  corpus: Corpus;
  /** Holds the checkpoint that an interrupted run goes on from. */
  store: RunStore;
  engine: RunConfig['engine'];
  /** The update to stop after. The schedule is the recipe's all the same. */
  stopAfter: number;
  signal: AbortSignal;
  report(event: PretrainEvent): void;
}

const CHECKPOINT_EVERY = 50;

/** The share of the full rates: up over the first fiftieth, and down to zero over the second half. */
function schedule(step: number, updates: number): number {
  return Math.min(1, (50 * step) / updates, (2 * (updates + 1 - step)) / updates);
}

export async function pretrain(job: Pretraining, backend: Backend): Promise<ModelFiles> {
  const { recipe, corpus, store, signal } = job;
  await store.dropDamaged();
  const last = (await store.steps()).at(-1);
  const saved = last === undefined ? undefined : await store.checkpoint(last);
  if (saved && JSON.stringify(saved.loop.recipe) !== JSON.stringify(recipe)) {
    throw new InputError(
      `This model was begun with another recipe: ${JSON.stringify(saved.loop.recipe)}. Give the same, or name another folder.`,
    );
  }
  const description = describeModel(recipe, await tokenizerFor(corpus, recipe, signal));
  const places = placesOf(description);
  const config = resolveConfig([
    { model: 'The recipe’s model', tuning: 'full', engine: job.engine, rollout: { maxTokens: recipe.positions } },
  ]);
  const chat = createChatFormat(description, config.chat);
  const source = sourceOf(config.model, modelFiles(description, initialWeights(places, recipe.seed)));
  const { learner, parameters, dispose } = await loadPolicy(source, config, backend, { episodes: 1, signal });
  try {
    const state = saved?.learner ?? (await learner.snapshot());
    let tokens = Number(saved?.loop.tokens ?? 0);
    let losses: number[] = [];
    const stop = Math.min(job.stopAfter, recipe.updates);
    for (let step = state.updates + 1; step <= stop; step++) {
      const batch: Sequence[] = [];
      for (let index = 0; index < recipe.batchSize; index++)
        batch.push(exampleOf(await corpus(derive(recipe.seed, 'corpus', step, index)), chat));
      const longest = Math.max(...batch.map((example) => example.tokens.length));
      if (longest > recipe.positions)
        throw new InputError(`A conversation has ${longest} tokens, more than the recipe's positions. Raise that.`);
      const targets = sum(batch.map((example) => example.targets.length));
      learner.restore(state);
      const { loss } = await learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, targets), signal);
      if (!Number.isFinite(loss)) throw new InputError(`Pretraining diverged at update ${step}. Lower the rates.`);
      const share = schedule(step, recipe.updates);
      const rates = { matrixRate: recipe.matrixRate * share, otherRate: recipe.otherRate * share };
      await update(state, await parameters.gradient(), places, rates, backend);
      tokens += sum(batch.map((example) => example.tokens.length));
      losses.push(loss);
      if (step % CHECKPOINT_EVERY !== 0 && step !== stop) continue;
      const checkpoint = { step, learner: state, loop: { recipe: { ...recipe }, tokens } };
      checkBeforeSaving(checkpoint, 'Lower the rates.');
      await store.commit(checkpoint, [], []);
      const { updates } = recipe;
      job.report({ event: 'pretrain', step, updates, parameters: state.weights.length, tokens, loss: mean(losses) });
      losses = [];
    }
    return modelFiles(description, state.weights);
  } finally {
    dispose();
  }
}
