/** Prepares the operands of integer products. assembly/round.ts says how they are rounded. */
import type { Machine } from './machine';

/** As in assembly/round.ts. */
const BLOCK = 64;
const RECORD = 72;
const STRIP = 16;
const STRIP_BLOCK = 1088;
const SCRATCH = 8192;
/** Blocks that are worth handing to another thread. */
const TASK_BLOCKS = 128;

/** A [k, n] matrix of floats, as a kernel takes it. */
export type Operand = [address: number, stride: number, transposed: number, format: number, n: number, k: number];

const blocksOf = (k: number): number => Math.ceil(k / BLOCK);

/** A rounded [k, n] matrix holds its balance, which has a factor for each k, and then its strips. */
export const balanceBytes = (k: number): number => 4 * BLOCK * blocksOf(k);
export const roundedBytes = (k: number, n: number): number =>
  balanceBytes(k) + Math.ceil(n / STRIP) * blocksOf(k) * STRIP_BLOCK;

/** Each number over the mean of all, and no less than `floor`, so that what was idle in a sample may still wake. */
function relative(squares: Float32Array, floor: number): Float32Array {
  const mean = squares.reduce((a, b) => a + b) / squares.length;
  return squares.map((square) => (mean > 0 ? square / mean : 1) + floor);
}

/**
 * A few channels of a transformer's activations are far larger than the rest, and would set every block's step. So
 * channel i of the activations is multiplied by `balance[i]`, and of the weights divided by it, until both are as large
 * (SmoothQuant, Xiao et al. 2023, with α = 0.5).
 */
function balanceOf(weightSquares: Float32Array, inputSquares?: Float32Array): Float32Array {
  const inputs = inputSquares && relative(inputSquares, 0.02);
  return relative(weightSquares, 1e-4).map((weight, i) => Math.sqrt(Math.sqrt(weight / (inputs?.[i] ?? 1))));
}

/** Writes `roundedBytes` at `out`. */
export function roundMatrix(machine: Machine, b: Operand, inputSquares: Float32Array | undefined, out: number): void {
  const [n, k] = [b[4], b[5]];
  const bytes = balanceBytes(k);
  const floatsAt = (address: number): Float32Array =>
    new Float32Array(machine.bytes(address, bytes).buffer, address, bytes / 4);
  machine.withTemporary(bytes, (factors) => {
    machine.run('squaresOfRows', Math.ceil(k / 8), [...b, factors], SCRATCH);
    const balance = balanceOf(floatsAt(factors).slice(0, k), inputSquares);
    floatsAt(out).fill(0).set(balance);
    floatsAt(factors)
      .fill(0)
      .set(balance.map((factor) => 1 / factor));
    machine.run('roundWeights', Math.ceil(n / STRIP), [...b, factors, out + bytes], SCRATCH);
  });
}

/** Lends the rounded rows of `a`, which are `stride` numbers apart, for a product with the rounded matrix at `b`. */
export function withRoundedRows(
  machine: Machine,
  { a, stride, b, m, k }: Record<'a' | 'stride' | 'b' | 'm' | 'k', number>,
  use: (address: number) => void,
): void {
  const blocks = blocksOf(k);
  const span = Math.min(m, 8);
  const reach = Math.ceil(TASK_BLOCKS / span);
  machine.withTemporary(RECORD * m * blocks, (records) => {
    const args = [span, reach, m, k, a, stride, b, machine.narrowSums ? 1 : 0, records];
    machine.run('roundActivations', Math.ceil(m / span) * Math.ceil(blocks / reach), args, SCRATCH);
    use(records);
  });
}
