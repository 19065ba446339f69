import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { Device } from '../device';
import type { Heads, Projection } from '../kernels';
import { fused, trained } from './fused';
import { joinHeads, splitHeads } from './heads';
import { view } from './storage';

/** RMS norm of each row; or, with `heads`, of each query and key head, `gain` holding one gain for each kind. */
export function rmsNorm(
  x: tf.Tensor2D,
  gain: tf.Tensor,
  epsilon: number,
  { heads, project }: { heads?: Heads; project?: Projection } = {},
): tf.Tensor2D {
  const device = activeDevice();
  if (!device) return reference(x, gain, epsilon, heads);
  return fused(
    [x, trained(gain)],
    () => {
      const out = device.empty(x.shape);
      device.kernels.rmsNorm({ x, gain, epsilon, heads, out, project });
      return [out, x];
    },
    (dy, [input]) => {
      const dx = device.empty(x.shape);
      const gainTerms = trained(gain) && device.empty(x.shape);
      device.kernels.rmsNormGrad({ x: input, gain, epsilon, heads, dy, dx, gainTerms });
      return [dx, gainTerms && sumGainTerms(device, gainTerms, gain, heads)];
    },
  );
}

/** A product with a matrix of ones and zeros adds each run's terms to the gain that it used. */
function sumGainTerms(device: Device, terms: tf.Tensor, gain: tf.Tensor, heads?: Heads): tf.Tensor {
  const size = heads?.size ?? gain.size;
  const [gains, runs] = [gain.size / size, terms.size / size];
  const uses = new Float32Array(gains * runs);
  for (let run = 0; run < runs; run++) {
    const isKeyOrValue = heads && run % (heads.query + 2 * heads.keyValue) >= heads.query;
    uses[(isKeyOrValue ? runs : 0) + run] = 1;
  }
  const sums = device.empty(gain.shape);
  const [b, c] = [terms, sums].map((tensor) => ({ tensor, offset: 0, stride: size }));
  device.kernels.matmul({ a: view(tf.tensor2d(uses, [gains, runs])), b, c, m: gains, n: size, k: runs });
  return sums;
}

function reference(x: tf.Tensor2D, gain: tf.Tensor, epsilon: number, heads?: Heads): tf.Tensor2D {
  const norm = <T extends tf.Tensor>(values: T, by: tf.Tensor): T =>
    values.mul(values.square().mean(-1, true).add(epsilon).rsqrt()).mul(by);
  if (!heads) return norm(x, gain);
  const [queries, keys, values] = splitHeads(x, heads);
  const [queryGain, keyGain] = tf.split(gain, 2);
  return joinHeads([norm(queries, queryGain), norm(keys, keyGain), values]);
}
