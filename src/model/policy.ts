/** Loads a model and builds its sampler and its learner on the same weights. */
import * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import type { Learner } from '../core/policy';
import { checkRounding } from '../core/rounding';
import { derive, uniformStream } from '../core/seed';
import type { Backend } from '../tensor/backend';
import { bytesOf, widen } from '../tensor/formats';
import type { Linear } from '../tensor/ops/linear';
import { frozenMatrix, type Matrix } from '../tensor/ops/storage';
import { foldScalars } from './folding';
import { untied } from './head';
import { roundFrozenWeights } from './integer';
import { countOf, flatPlaces, type LinearSpec, linearSpecs, type WeightSpec } from './layout';
import { TreeLearner } from './learner';
import { type LoadedPiece, type Loading, loadWeights } from './load';
import { Parameters } from './parameters';
import { type Plan, type PlanSettings, planMemory } from './plan';
import { CachedSampler } from './sampler';
import { parseShape, type Shape } from './shape';
import { rotaryAngles, type Transformer } from './transformer';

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

/** Matrices stay as they were read. Vectors, and matrices stacked from mixed formats, become f32. */
function freeze({ kind, rows, columns }: WeightSpec, pieces: LoadedPiece[]): Matrix {
  const [{ format }] = pieces;
  if (kind === 'matrix' && pieces.every((piece) => piece.format === format)) {
    return frozenMatrix(
      pieces.map((piece) => piece.bytes),
      format,
      rows,
      columns,
    );
  }
  const matrix = frozenMatrix(
    pieces.map((piece) => bytesOf(widen(piece.bytes, piece.format))),
    'f32',
    rows,
    columns,
  );
  if (kind === 'matrix') return matrix;
  const tensor = matrix.tensor.flatten();
  matrix.tensor.dispose();
  return { ...matrix, tensor };
}

function assemble(shape: Shape, weights: Map<string, Matrix>, { lora }: Settings, positions: number): Transformer {
  const { streamEpsilon, branchScale, headScale } = foldScalars(shape);
  const optional = (key: string): tf.Tensor | undefined => weights.get(key)?.tensor;
  const matrix = (key: string): Matrix => weights.get(key) as Matrix;
  const table = (name: string): Matrix[] =>
    [...weights.keys()].filter((key) => key.startsWith(`${name}.`)).map((_, shard) => matrix(`${name}.${shard}`));
  const linear = ({ key, parts }: LinearSpec, scale = 1): Linear => {
    const [down, up] = [optional(`${key}.loraDown`), optional(`${key}.loraUp`)];
    const adapter = down &&
      up && {
        down,
        up,
        rank: lora.rank,
        scale: scale * (lora.alpha / lora.rank),
        parts: parts.map((part) => part.outputs),
      };
    return { weight: { ...matrix(key), scale }, bias: optional(`${key}.bias`), lora: adapter };
  };
  return {
    shape,
    streamEpsilon,
    embedding: table('embedding'),
    blocks: Array.from({ length: shape.layers }, (_, layer) => {
      const { qkv, out, gateUp, down } = linearSpecs(shape, layer);
      return {
        attentionNorm: matrix(`${layer}.attentionNorm`).tensor,
        qkv: linear(qkv),
        headNorm: optional(`${layer}.headNorm`),
        out: linear(out, branchScale),
        mlpNorm: matrix(`${layer}.mlpNorm`).tensor,
        gateUp: linear(gateUp),
        down: linear(down, branchScale),
      };
    }),
    finalNorm: matrix('finalNorm').tensor,
    head: table(shape.tied ? 'embedding' : 'head').map((shard) => ({ ...shard, scale: headScale })),
    critic: weights.has('critic') ? { weight: matrix('critic'), bias: optional('critic.bias') } : undefined,
    angles: rotaryAngles(shape, positions),
  };
}

export async function readShape(source: ModelSource): Promise<Shape> {
  const config = await source.text('config.json');
  if (config === undefined)
    throw new InputError(`${source.name} has no config.json. Give a model as transformers saves it.`);
  return parseShape(config, source.name);
}

export async function loadPolicy(
  source: ModelSource,
  settings: Settings,
  backend: Backend,
  options: PolicyOptions,
): Promise<Policy> {
  checkRounding(settings);
  const shape = await readShape(source);
  // Data may be metered, so a model that cannot fit even in 16 bits is refused before its weights are asked for.
  const smallest = settings.baseWeights === 'original' ? 'bf16' : settings.baseWeights;
  if (backend.handheld) planMemory(shape, smallest, settings, options.episodes, backend);
  const weights = new Map<string, Matrix>();
  const disposeWeights = (): void =>
    tf.dispose([...weights.values()].map(({ tensor, backward }) => [tensor, backward]));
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
      disposeWeights();
      return loadPolicy(untied(source), settings, backend, options);
    }
  } catch (error) {
    disposeWeights();
    throw error;
  }
  const parameters = new Parameters(plan.trained, initial, settings.optimizer, backend);
  for (const { key, rows, columns } of plan.trained) {
    weights.set(key, { tensor: parameters.variables.get(key) as tf.Variable, format: 'f32', rows, columns });
  }
  const model = assemble(shape, weights, settings, plan.maxTokens + backend.decodeSteps);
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
      disposeWeights();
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
