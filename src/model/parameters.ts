/** The weights being trained. The optimiser sees one flat array; the model sees matrices copied from it after each update. */
import * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { LearnerState, Update } from '../core/policy';
import type { Backend } from '../tensor/backend';
import { type AdamArrays, adamW, lengthOf } from '../tensor/ops/adam';
import { assign, copy, mutable } from '../tensor/ops/storage';
import { countOf, type WeightSpec } from './layout';

export function checkSize({ length }: Float32Array, size: number): void {
  if (length === size) return;
  throw new InputError(
    `The checkpoint has ${length} weights, but this model trains ${size}. Use the run's own model, tuning and lora.rank.`,
  );
}

export class Parameters {
  readonly variables = new Map<string, tf.Variable>();
  updates = 0;
  private readonly offsets = new Map<tf.Variable, number>();
  private readonly arrays: AdamArrays;

  constructor(
    specs: readonly WeightSpec[],
    weights: Float32Array,
    private readonly settings: RunConfig['optimizer'],
    private readonly backend: Backend,
  ) {
    let offset = 0;
    for (const { key, kind, rows, columns } of specs) {
      const variable = mutable(kind === 'matrix' ? [rows, columns] : [rows]);
      this.variables.set(key, variable);
      this.offsets.set(variable, offset);
      offset += variable.size;
    }
    const flat = (): tf.Variable => mutable([countOf(specs)]);
    this.arrays = { weights: flat(), gradient: flat(), firstMoments: flat(), secondMoments: flat() };
    const zeros = new Float32Array(weights.length);
    this.restore({ weights, firstMoments: zeros, secondMoments: zeros, updates: 0 });
  }

  addGradient(variable: tf.Variable, source: tf.Tensor): void {
    const targetOffset = this.offsets.get(variable) as number;
    copy({ source, sourceOffset: 0, target: this.arrays.gradient, targetOffset, count: source.size, accumulate: true });
  }

  /** The gradient gathered since the last update. */
  gradient(): Promise<Float32Array> {
    return this.read(this.arrays.gradient);
  }

  /** AdamW on the gathered gradient, clipped by its length. */
  async apply(learningRate: number): Promise<Update> {
    const gradNorm = await lengthOf(this.arrays.gradient);
    if (Number.isNaN(gradNorm)) {
      this.clearGradient();
      return { gradNorm, skipped: true };
    }
    const { beta1, beta2, epsilon, weightDecay, maxGradNorm } = this.settings;
    this.updates++;
    adamW({
      ...this.arrays,
      gradientScale: Math.min(1, maxGradNorm / (gradNorm + 1e-6)),
      beta1,
      beta2,
      decay: 1 - learningRate * weightDecay,
      stepSize: learningRate / (1 - beta1 ** this.updates),
      secondCorrection: 1 / (1 - beta2 ** this.updates),
      epsilon,
    });
    this.publish();
    return { gradNorm, skipped: false };
  }

  async snapshot(): Promise<LearnerState> {
    return {
      weights: await this.read(this.arrays.weights),
      firstMoments: await this.read(this.arrays.firstMoments),
      secondMoments: await this.read(this.arrays.secondMoments),
      updates: this.updates,
    };
  }

  restore(state: LearnerState): void {
    const names = ['weights', 'firstMoments', 'secondMoments'] as const;
    const { size } = this.arrays.weights;
    for (const name of names) checkSize(state[name], size);
    for (const name of names) assign(this.arrays[name], state[name]);
    this.updates = state.updates;
    this.clearGradient();
    this.publish();
  }

  dispose(): void {
    tf.dispose([...this.variables.values(), ...Object.values(this.arrays)]);
  }

  private clearGradient(): void {
    assign(this.arrays.gradient, new Float32Array(this.arrays.gradient.size));
  }

  private publish(): void {
    for (const [target, sourceOffset] of this.offsets) {
      copy({
        source: this.arrays.weights,
        sourceOffset,
        target,
        targetOffset: 0,
        count: target.size,
        accumulate: false,
      });
    }
  }

  private async read(tensor: tf.Tensor): Promise<Float32Array> {
    return new Float32Array(await this.backend.read(tensor));
  }
}
