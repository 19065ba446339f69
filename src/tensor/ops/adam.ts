import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import { type AdamStep, SQUARES_BLOCK } from '../kernels';

export type AdamArrays = Record<'weights' | 'gradient' | 'firstMoments' | 'secondMoments', tf.Variable>;

/** The length of a vector, or NaN if any of it is not finite. */
export async function lengthOf(x: tf.Tensor): Promise<number> {
  const device = activeDevice();
  const sums = device?.empty([Math.ceil(x.size / SQUARES_BLOCK)]) ?? tf.tidy(() => x.square().sum());
  device?.kernels.sumSquares({ x, out: sums });
  const values = device ? new Float32Array(await device.read(sums)) : await sums.data<'float32'>();
  sums.dispose();
  return values.every((sum) => sum >= 0 && Number.isFinite(sum))
    ? Math.sqrt(values.reduce((a, b) => a + b))
    : Number.NaN;
}

/** One pass of AdamW over the flat arrays, which leaves the gradient at zero. */
export function adamW(step: AdamStep & AdamArrays): void {
  const device = activeDevice();
  if (device) {
    device.kernels.adamW(step);
    return;
  }
  const { weights, gradient, firstMoments, secondMoments, beta1, beta2 } = step;
  tf.tidy(() => {
    const g = gradient.mul(step.gradientScale);
    firstMoments.assign(firstMoments.mul(beta1).add(g.mul(1 - beta1)));
    secondMoments.assign(secondMoments.mul(beta2).add(g.square().mul(1 - beta2)));
    const direction = firstMoments.div(secondMoments.mul(step.secondCorrection).sqrt().add(step.epsilon));
    weights.assign(weights.mul(step.decay).sub(direction.mul(step.stepSize)));
    gradient.assign(tf.zerosLike(gradient));
  });
}
