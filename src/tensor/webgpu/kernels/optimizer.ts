/** The gradient's norm, and AdamW. */
import { SQUARES_BLOCK } from '../../kernels';
import type { Launcher } from '../launch';
import { type ArgsOf, acrossLanes, ELEMENT_COST, launchElements } from './wgsl';

export function sumSquares(launcher: Launcher, { x, out }: ArgsOf<'sumSquares'>): void {
  const threads = 64;
  launcher.launch({
    name: 'sumSquares',
    threads,
    groups: Math.ceil(x.size / SQUARES_BLOCK),
    cost: x.size * ELEMENT_COST,
    reads: { bits: [x, 'u32'] }, // A shader compiler may assume that a float is never NaN or infinite.
    writes: { out: [out, 'f32'] },
    integers: { count: x.size },
    code: () => `
      ${acrossLanes('sum', 'vec2f', threads, 'x + y')}
      fn run(group: u32, thread: u32) {
        let end = min((group + 1u) * ${SQUARES_BLOCK}u, u.count);
        var squares = 0.0;
        var faults = 0.0;
        for (var i = group * ${SQUARES_BLOCK}u + thread; i < end; i += THREADS) {
          let finite = (bits[i] & 0x7f800000u) != 0x7f800000u;
          let value = bitcast<f32>(select(0u, bits[i], finite));
          squares += value * value;
          faults += f32(!finite);
        }
        let totals = sum(vec2f(squares, faults), thread);
        if (thread == 0u) { out[group] = select(totals.x, -1.0, totals.y > 0.0); }
      }`,
  });
}

export function adamW(launcher: Launcher, step: ArgsOf<'adamW'>): void {
  const { gradientScale, beta1, beta2, decay, stepSize, secondCorrection, epsilon } = step;
  const [rest1, rest2] = [1 - beta1, 1 - beta2]; // In 32 bits, 1 − 0.999 is right to only four digits.
  launchElements(launcher, {
    name: 'adamW',
    count: step.weights.size,
    reads: {},
    writes: {
      weights: [step.weights, 'f32'],
      gradient: [step.gradient, 'f32'],
      firstMoments: [step.firstMoments, 'f32'],
      secondMoments: [step.secondMoments, 'f32'],
    },
    integers: {},
    floats: { gradientScale, beta1, beta2, rest1, rest2, decay, stepSize, secondCorrection, epsilon },
    body: `
      let g = gradient[i] * u.gradientScale;
      let m = u.beta1 * firstMoments[i] + u.rest1 * g;
      let v = u.beta2 * secondMoments[i] + u.rest2 * g * g;
      weights[i] = weights[i] * u.decay - u.stepSize * m / (sqrt(v * u.secondCorrection) + u.epsilon);
      firstMoments[i] = m;
      secondMoments[i] = v;
      gradient[i] = 0.0;`,
  });
}
