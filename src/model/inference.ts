/** Loads a model only to sample from it: no optimiser, no gradients and no room for activations. */
import type { RunConfig } from '../core/config';
import type { ModelSource } from '../core/model-source';
import type { Backend } from '../tensor/backend';
import { bytesOf } from '../tensor/formats';
import { adapted, assemble, disposeWeights, freeze, type Weights } from './assemble';
import { untied } from './head';
import { roundFrozenWeights } from './integer';
import { countOf } from './layout';
import { loadWeights } from './load';
import { checkSize } from './parameters';
import { type Plan, type PlanSettings, planMemory } from './plan';
import { checkedShape, type PolicyOptions } from './policy';
import { CachedSampler } from './sampler';
import type { Transformer } from './transformer';

export interface InferenceOptions extends PolicyOptions {
  /** A checkpoint's. Without them, it is the model as it was shipped. */
  weights?: Float32Array;
  /** Sample from the base as well. Under an adapter, the two share its weights. */
  untrained?: boolean;
}

export interface Samplers {
  sampler: CachedSampler;
  untrained?: CachedSampler;
  plan: Plan;
  dispose(): void;
}

function unflattened(flat: Float32Array, { trained }: Plan, into: Weights): void {
  let offset = 0;
  for (const spec of trained) {
    const values = flat.subarray(offset, offset + countOf([spec]));
    into.set(spec.key, freeze(spec, [{ bytes: bytesOf(values), format: 'f32' }]));
    offset += values.length;
  }
}

export async function loadSamplers(
  source: ModelSource,
  given: PlanSettings & Pick<RunConfig, 'baseWeights'>,
  backend: Backend,
  options: InferenceOptions,
): Promise<Samplers> {
  const { weights: flat, episodes, signal } = options;
  const settings = { ...given, inference: { untrained: Boolean(flat && options.untrained) } };
  const isFull = settings.tuning === 'full';
  const needsBase = !flat || !isFull || options.untrained;
  const shape = await checkedShape(source, settings, backend, episodes);
  const [frozen, trained]: Weights[] = [new Map(), new Map()];
  const models: Transformer[] = [];
  const samplers: CachedSampler[] = [];
  let plan!: Plan;

  function dispose(): void {
    for (const sampler of samplers) sampler.dispose();
    for (const { angles } of models) angles.dispose();
    for (const weights of [frozen, trained]) disposeWeights(weights);
    backend.trim();
  }

  function assembled(weights: Weights): Transformer {
    models.push(assemble(shape, weights, plan.maxTokens + backend.decodeSteps));
    return models[models.length - 1];
  }

  function samplerOf(model: Transformer): CachedSampler {
    // Somebody waits for each request, so it joins the batch as soon as there is a row.
    samplers.push(new CachedSampler(model, plan, backend, () => 0, 0));
    return samplers[samplers.length - 1];
  }

  try {
    const { ownHead } = await loadWeights(source, {
      baseWeights: settings.baseWeights,
      onProgress: options.onProgress,
      plan(format) {
        plan = planMemory(shape, format, settings, episodes, backend);
        return plan.base;
      },
      async receive(spec, pieces) {
        if (needsBase) frozen.set(spec.key, freeze(spec, pieces));
        await backend.settle();
        signal?.throwIfAborted();
      },
    });
    if (ownHead) {
      dispose();
      return loadSamplers(untied(source), given, backend, options);
    }
    const base = needsBase ? assembled(frozen) : undefined;
    if (base && plan.arithmetic === 'int8')
      await roundFrozenWeights(base, backend, (matrix) => frozen.set(`rounded.${frozen.size}`, matrix), signal);
    const untrained = base && samplerOf(base);
    if (!flat) return { sampler: untrained as CachedSampler, untrained, plan, dispose };
    checkSize(flat, countOf(plan.trained));
    unflattened(flat, plan, trained);
    const sampler = samplerOf(base && !isFull ? adapted(base, trained, settings.lora) : assembled(trained));
    return { sampler, untrained: options.untrained ? untrained : undefined, plan, dispose };
  } catch (error) {
    dispose();
    throw error;
  }
}
