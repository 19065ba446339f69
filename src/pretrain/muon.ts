/**
 * Muon (Jordan et al. 2024) on the blocks' matrices, and Adam on the embedding and the gains. A tiny model learns to
 * copy much sooner this way than with Adam alone. The weights are few, so all but the matrix products is on the host.
 */
import * as tf from '@tensorflow/tfjs';
import type { LearnerState } from '../core/policy';
import type { Backend } from '../tensor/backend';
import { orthogonalise } from '../tensor/ops/orthogonal';
import type { Places } from './model-files';

const MOMENTUM = 0.95;
const [BETA1, BETA2, EPSILON] = [0.9, 0.99, 1e-10];
/** Of the matrices, as a share of the learning rate. */
const WEIGHT_DECAY = 0.1;

type Slices = Record<'weights' | 'firstMoments' | 'secondMoments' | 'gradient', Float32Array>;

function adam({ weights, firstMoments, secondMoments, gradient }: Slices, rate: number, updates: number): void {
  const [first, second] = [1 - BETA1 ** updates, 1 - BETA2 ** updates];
  for (let i = 0; i < weights.length; i++) {
    firstMoments[i] = BETA1 * firstMoments[i] + (1 - BETA1) * gradient[i];
    secondMoments[i] = BETA2 * secondMoments[i] + (1 - BETA2) * gradient[i] * gradient[i];
    weights[i] -= (rate * firstMoments[i]) / first / (Math.sqrt(secondMoments[i] / second) + EPSILON);
  }
}

async function muon(slices: Slices, [rows, columns]: number[], rate: number, backend: Backend): Promise<void> {
  const { weights, firstMoments, gradient } = slices;
  const ahead = new Float32Array(weights.length); // Nesterov's look-ahead
  let squares = 0;
  for (let i = 0; i < weights.length; i++) {
    firstMoments[i] = MOMENTUM * firstMoments[i] + gradient[i];
    ahead[i] = MOMENTUM * firstMoments[i] + gradient[i];
    squares += ahead[i] * ahead[i];
  }
  const shrink = 1 / (Math.sqrt(squares) + EPSILON);
  for (let i = 0; i < ahead.length; i++) ahead[i] *= shrink;
  const result = tf.tidy(() => orthogonalise(tf.tensor2d(ahead, [rows, columns])));
  const direction = new Float32Array(await backend.read(result));
  result.dispose();
  const [decay, stepSize] = [1 - rate * WEIGHT_DECAY, rate * Math.sqrt(Math.max(1, rows / columns))];
  for (let i = 0; i < weights.length; i++) weights[i] = weights[i] * decay - stepSize * direction[i];
}

/** One update of `state`, in place. */
export async function update(
  state: LearnerState,
  gradient: Float32Array,
  places: Places,
  rates: { matrixRate: number; otherRate: number },
  backend: Backend,
): Promise<void> {
  state.updates++;
  for (const [name, { offset, shape }] of places) {
    const slice = (array: Float32Array): Float32Array => array.subarray(offset, offset + shape[0] * (shape[1] ?? 1));
    const slices = {
      weights: slice(state.weights),
      firstMoments: slice(state.firstMoments),
      secondMoments: slice(state.secondMoments),
      gradient: slice(gradient),
    };
    if (name.endsWith('_proj.weight')) await muon(slices, shape, rates.matrixRate, backend);
    else adam(slices, rates.otherRate, state.updates);
  }
}
