/** Some drivers compute wrong numbers and report nothing. A few sums with known answers catch that before a run. */
import * as tf from '@tensorflow/tfjs';
import type { Device } from '../device';
import { launchProduct, type MatmulChoice, SHAPE_CLASSES } from './kernels/matmul';
import type { VariantName } from './kernels/matmul-variants';
import type { Launcher } from './launch';

interface Question {
  what: string;
  answer: tf.Tensor;
  expected: number[];
}

const TOLERANCE = 1e-4;

function smallIntegers(length: number): number[] {
  return Array.from({ length }, (_, i) => ((i * i + 3 * i) % 17) - 8);
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** In the layout that was timed, so that nothing more is compiled. */
function productQuestion(launcher: Launcher, variant: VariantName): Question {
  const [m, n, k] = [19, 40, 72]; // Every lane of every variant has work.
  const [a, b] = [smallIntegers(m * k), smallIntegers(n * k).reverse()];
  const bf16 = Uint16Array.from(new Uint32Array(Float32Array.from(b).buffer), (bits) => bits >>> 16);
  const answer = launcher.empty([m, n]);
  launchProduct(launcher, variant, {
    a: { tensor: tf.tensor(a), offset: 0, stride: k },
    b: { tensor: tf.tensor(new Int32Array(bf16.buffer)), offset: 0, stride: k, transposed: true, format: 'bf16' },
    c: { tensor: answer, offset: 0, stride: n },
    m,
    n,
    k,
  });
  const dot = (i: number, j: number): number => sum(a.slice(i * k, (i + 1) * k).map((x, d) => x * b[j * k + d]));
  const expected = Array.from({ length: m * n }, (_, index) => dot(Math.floor(index / n), index % n));
  return { what: `a matrix product (${variant})`, answer, expected };
}

/** Takes in exp, log, sums across a workgroup, and a stock op after one of ours. */
function softmaxQuestion(device: Device): Question {
  const logits = smallIntegers(1000);
  const [logprobs, entropies, logSums] = [0, 1, 2].map(() => device.empty([1]));
  const chunk = { logits: tf.tensor([logits]), tokens: tf.tensor(Int32Array.of(5)), first: 0, count: 1 };
  device.kernels.tokenScores({ ...chunk, temperature: 1, logprobs, entropies, logSums });
  const expected = [Math.log(sum(logits.map(Math.exp))) - logits[5]];
  return { what: 'a log-probability', answer: tf.neg(logprobs), expected };
}

/** Says what came out wrong, if anything did. */
export async function firstWrongAnswer(
  device: Device,
  launcher: Launcher,
  choice: MatmulChoice,
): Promise<string | undefined> {
  const questions: Question[] = [];
  const answers = tf.tidy(() => {
    const variants = new Set(SHAPE_CLASSES.map((shapeClass) => choice[shapeClass]));
    questions.push(...[...variants].map((variant) => productQuestion(launcher, variant)), softmaxQuestion(device));
    return questions.map(({ answer }) => answer);
  });
  try {
    for (const { what, answer, expected } of questions) {
      const actual = new Float32Array(await device.read(answer));
      const wrong = expected.findIndex((value, i) => !(Math.abs(actual[i] - value) <= TOLERANCE));
      if (wrong >= 0) return `${what} gave ${actual[wrong]} in place of ${expected[wrong]}`;
    }
    return undefined;
  } finally {
    tf.dispose(answers);
  }
}
