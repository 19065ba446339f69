/** Loads a model and builds its sampler and its learner on the same weights. */
import type * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import type { Learner } from '../core/policy';
import { checkRounding } from '../core/rounding';
import { derive, uniformStream } from '../core/seed';
import type { Backend } from '../tensor/backend';
import { widen } from '../tensor/formats';
import type { Matrix } from '../tensor/ops/storage';
import { adapted, assemble, disposeWeights, freeze } from './assemble';
import { untied } from './head';
import { roundFrozenWeights } from './integer';
import { countOf, flatPlaces, type WeightSpec } from './layout';
import { TreeLearner } from './learner';
import { type Loading, loadWeights } from './load';
import { Parameters } from './parameters';
import { type Plan, type PlanSettings, planMemory } from './plan';
import { CachedSampler } from './sampler';
import { parseShape, type Shape } from './shape';

export interface Policy {
  sampler: CachedSampler;
  learner: Learner;
  parameters: Parameters;
  plan: Plan;
  dispose(): void;
}

export interface PolicyOptions {
  /** How many episodes may be alive at once. */
  episodes: number;
  onProgress?: Loading['onProgress'];
  signal?: AbortSignal;
}

type Settings = PlanSettings & Pick<RunConfig, 'seed' | 'optimizer' | 'baseWeights'>;

/** As in PEFT: A is uniform within ±1/√inputs and B is zero, so the adapter starts as no change. */
function freshAdapter(specs: readonly WeightSpec[], seed: number): Float32Array {
  const weights = new Float32Array(countOf(specs));
  for (const [name, { offset, shape }] of flatPlaces(specs)) {
    if (!name.endsWith('lora_A.weight')) continue;
    const random = uniformStream(derive(seed, 'adapter', name));
    for (let i = 0; i < shape[0] * shape[1]; i++) weights[offset + i] = (2 * random() - 1) / Math.sqrt(shape[1]);
  }
  return weights;
}

export async function readShape(source: ModelSource): Promise<Shape> {
  const config = await source.text('config.json');
  if (config === undefined)
    throw new InputError(`${source.name} has no config.json. Give a model as transformers saves it.`);
  return parseShape(config, source.name);
}

export async function checkedShape(
  source: ModelSource,
  settings: PlanSettings & Pick<RunConfig, 'baseWeights'>,
  backend: Backend,
  episodes: number,
): Promise<Shape> {
  checkRounding(settings);
  const shape = await readShape(source);
  // Data may be metered, so a model that cannot fit even in 16 bits is refused before its weights are asked for.
  const smallest = settings.baseWeights === 'original' ? 'bf16' : settings.baseWeights;
  if (backend.handheld) planMemory(shape, smallest, settings, episodes, backend);
  return shape;
}

export async function loadPolicy(
  source: ModelSource,
  settings: Settings,
  backend: Backend,
  options: PolicyOptions,
): Promise<Policy> {
  const shape = await checkedShape(source, settings, backend, options.episodes);
  const weights = new Map<string, Matrix>();
  let plan!: Plan;
  let initial!: Float32Array;
  try {
    const { ownHead } = await loadWeights(source, {
      baseWeights: settings.baseWeights,
      onProgress: options.onProgress,
      plan(format) {
        plan = planMemory(shape, format, settings, options.episodes, backend);
        initial =
          settings.tuning === 'full'
            ? new Float32Array(countOf(plan.trained))
            : freshAdapter(plan.trained, settings.seed);
        return plan.base;
      },
      async receive(spec, pieces) {
        if (settings.tuning === 'full') {
          let offset = countOf(plan.base.slice(0, plan.base.indexOf(spec)));
          for (const values of pieces.map(({ bytes, format }) => widen(bytes, format))) {
            initial.set(values, offset);
            offset += values.length;
          }
        } else weights.set(spec.key, freeze(spec, pieces));
        await backend.settle();
        options.signal?.throwIfAborted();
      },
    });
    if (ownHead) {
      disposeWeights(weights);
      return loadPolicy(untied(source), settings, backend, options);
    }
  } catch (error) {
    disposeWeights(weights);
    throw error;
  }
  const parameters = new Parameters(plan.trained, initial, settings.optimizer, backend);
  for (const { key, rows, columns } of plan.trained) {
    weights.set(key, { tensor: parameters.variables.get(key) as tf.Variable, format: 'f32', rows, columns });
  }
  const model = adapted(assemble(shape, weights, plan.maxTokens + backend.decodeSteps), weights, settings.lora);
  for (const key of parameters.variables.keys()) weights.delete(key);
  const sampler = new CachedSampler(model, plan, backend, () => parameters.updates);
  const policy: Policy = {
    sampler,
    learner: new TreeLearner(model, parameters, plan, backend, () => sampler.release()),
    parameters,
    plan,
    dispose() {
      sampler.dispose();
      parameters.dispose();
      model.angles.dispose();
      disposeWeights(weights);
      backend.trim();
    },
  };
  try {
    const own = (matrix: Matrix): unknown => weights.set(`rounded.${weights.size}`, matrix);
    if (plan.arithmetic === 'int8') await roundFrozenWeights(model, backend, own, options.signal);
  } catch (error) {
    policy.dispose();
    throw error;
  }
  return policy;
}
