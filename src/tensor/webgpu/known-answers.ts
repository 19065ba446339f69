/** Some drivers compute wrong numbers and report nothing. A few sums with known answers catch that before a run. */
import * as tf from '@tensorflow/tfjs';
import type { Device } from '../device';
import { truncatedToBf16 } from '../formats';
import type { View } from '../kernels';
import type { KernelVariants } from './kernels';
import { launchProduct, type MatmulChoice, SHAPE_CLASSES } from './kernels/matmul';
import type { VariantName } from './kernels/matmul-variants';
import type { Compiler, Launcher } from './launch';
import { type Question, sum, VARIANT_QUESTIONS } from './variant-questions';

const TOLERANCE = 1e-4;

function smallIntegers(length: number): number[] {
  return Array.from({ length }, (_, i) => ((i * i + 3 * i) % 17) - 8);
}

/** In whole quads, as a model's products are. Every lane of every variant has work, and k is long enough to split. */
const [M, N, K] = [20, 40, 264];

/** A layer's output, its input's gradient and its weight's gradient, by each variant. */
function productQuestions(launcher: Launcher, variants: readonly VariantName[]): Question[] {
  const [a, b] = [smallIntegers(M * K), smallIntegers(N * K).reverse()]; // Each with its lines along k.
  const dot = (i: number, j: number): number => sum(a.slice(i * K, (i + 1) * K).map((x, d) => x * b[j * K + d]));
  const expected = Array.from({ length: M * N }, (_, index) => dot(Math.floor(index / N), index % N));
  const acrossK = (lines: number[], count: number): number[] =>
    lines.map((_, index) => lines[(index % count) * K + Math.floor(index / count)]);
  const f32 = (values: number[], stride: number): View => ({ tensor: tf.tensor(values), offset: 0, stride });
  const bf16 = (values: number[], stride: number): View => {
    const halves = truncatedToBf16(values);
    return { tensor: tf.tensor(new Int32Array(halves.buffer)), offset: 0, stride, format: 'bf16' };
  };
  const rows = f32(a, K);
  const layouts = {
    NT: { a: rows, b: { ...bf16(b, K), transposed: true } },
    NN: { a: rows, b: bf16(acrossK(b, N), N) },
    TN: { a: { ...f32(acrossK(a, M), M), transposed: true }, b: f32(acrossK(b, N), N) },
  };
  return variants.flatMap((variant) =>
    Object.entries(layouts).map(([layout, operands]) => {
      // Not an idle buffer, which might hold an earlier right answer.
      const answer = tf.tensor(new Float32Array(M * N));
      launchProduct(launcher, variant, { ...operands, c: { tensor: answer, offset: 0, stride: N }, m: M, n: N, k: K });
      return { what: `a matrix product (${variant}, ${layout})`, answer, expected };
    }),
  );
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
  launcher: Launcher & Compiler,
  choice: MatmulChoice,
): Promise<string | undefined> {
  const variants = [...new Set(SHAPE_CLASSES.map((shapeClass) => choice[shapeClass]))];
  await launcher.precompile(() => productQuestions(launcher, variants));
  return firstWrong(device, () => [...productQuestions(launcher, variants), softmaxQuestion(device)]);
}

/** The same for the variant that the device has of one of the other kernels. */
export async function wrongAnswerOf(
  kernel: keyof KernelVariants,
  device: Device,
  compiler: Compiler,
): Promise<string | undefined> {
  const ask = (): Question[] => VARIANT_QUESTIONS[kernel](device.kernels);
  await compiler.precompile(ask);
  return firstWrong(device, ask);
}

async function firstWrong(device: Device, ask: () => Question[]): Promise<string | undefined> {
  const questions: Question[] = [];
  const answers = tf.tidy(() => {
    questions.push(...ask());
    return questions.map(({ answer }) => answer);
  });
  try {
    const results = await Promise.all(answers.map((answer) => device.read(answer)));
    for (const [index, { what, expected }] of questions.entries()) {
      const actual = new Float32Array(results[index]);
      const wrong = expected.findIndex((value, i) => !(Math.abs(actual[i] - value) <= TOLERANCE));
      if (wrong >= 0) return `${what} gave ${actual[wrong]} in place of ${expected[wrong]}`;
    }
    return undefined;
  } finally {
    tf.dispose(answers);
  }
}
