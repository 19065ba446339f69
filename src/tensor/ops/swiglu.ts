import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { Projection } from '../kernels';
import { fused } from './fused';

/** `silu(gate) · up`, where each row of `x` is gate then up. */
export function swiglu(x: tf.Tensor2D, project?: Projection): tf.Tensor2D {
  const device = activeDevice();
  if (!device) {
    const [gate, up] = tf.split(x, 2, 1);
    return gate.mul(gate.sigmoid()).mul(up);
  }
  return fused(
    [x],
    () => {
      const out = device.empty([x.shape[0], x.shape[1] / 2]);
      device.kernels.swiglu({ x, out, project });
      return [out, x];
    },
    (dy, [input]) => {
      const dx = device.empty(x.shape);
      device.kernels.swigluGrad({ x: input, dy, dx });
      return [dx];
    },
  );
}
