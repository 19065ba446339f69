/** Cuts a matrix product into tasks, in f32 or in integers. */
import type { Tensor } from '@tensorflow/tfjs';
import type { Device } from '../device';
import type { IntegerKernels, Product, View } from '../kernels';
import { balanceBytes, type Operand, roundedBytes, roundMatrix, withRoundedRows } from './integer';
import { FORMATS, type Machine } from './machine';

const SCRATCH = 512 * 1024;
const MAX_BLOCK_ROWS = 180;
/** Up to this many rows, tiles of 2 rows by 16 columns are the faster ones in 128-bit registers too. */
const FEW_ROWS = 32;
const MAX_BLOCK_COLUMNS = 288;
const MIN_TASK_PRODUCTS = 200_000;

export const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/** A tile of 16 columns is as high as the registers allow. */
export const wideTileRows = ({ wideVectors }: Machine): number => (wideVectors ? 6 : 2);
const integerTileRows = ({ wideVectors }: Machine): number => (wideVectors ? 4 : 2);

const addressOf = (machine: Machine, { tensor, offset, format = 'f32' }: View): number =>
  machine.address(tensor) + offset * (format === 'f32' ? 4 : 2);

/** The sides of a block of `c`: as large as the caches like, yet leaving each thread several tasks. */
function blockShape({ a, m, n, k }: Product, threads: number, wideRows: number): [number, number] {
  let down = Math.ceil(m / MAX_BLOCK_ROWS);
  let across = Math.ceil(n / MAX_BLOCK_COLUMNS);
  const wanted = threads === 1 ? 1 : Math.min(8 * threads, (m * n * k) / MIN_TASK_PRODUCTS);
  while (down * across < wanted) {
    // Each block packs its share of `b`, and of `a` only if that is transposed.
    if (a.transposed ? m / down > n / across : n / across < 24) down++;
    else across++;
  }
  return [roundUp(m / down, wideRows || 5), roundUp(n / across, wideRows ? 16 : 8)];
}

export function matmul(machine: Machine, product: Product): void {
  const { a, b, c, m, n, k, scale = 1, accumulate, bias, residual, lora } = product;
  const at = (tensor: Tensor | undefined): number => (tensor ? machine.address(tensor) : 0);
  const [aAt, bAt, cAt] = [a, b, c].map((view) => addressOf(machine, view));
  const rounded = b.format === 'rounded';
  const wideRows = machine.wideVectors || m <= FEW_ROWS ? wideTileRows(machine) : 0;
  const integerRows = rounded ? integerTileRows(machine) : 0;
  const [blockRows, blockColumns] = blockShape(product, machine.threads, integerRows || wideRows);
  const parts = lora?.parts ?? [];
  const [first = n, second = 0] = parts;
  const tasks = Math.ceil(m / blockRows) * Math.ceil(n / blockColumns);
  const multiply = (rows: number): void => {
    // biome-ignore format: a line for each group of the kernel's parameters
    const args = [
      rows, a.stride, a.transposed ? 1 : 0,
      rounded ? bAt + balanceBytes(k) : bAt, b.stride, b.transposed ? 1 : 0, FORMATS[b.format ?? 'f32'],
      cAt, c.stride, m, n, k, blockRows, blockColumns, scale, accumulate ? 1 : 0, at(bias), at(residual),
      at(lora?.low), at(lora?.up), lora?.rank ?? 0, parts.length, first, first + second,
      wideRows, integerRows, machine.narrowSums ? 1 : 0,
    ];
    machine.run('matmul', tasks, args, SCRATCH);
  };
  if (rounded) withRoundedRows(machine, { a: aAt, stride: a.stride, b: bAt, m, k }, multiply);
  else multiply(aAt);
}

export function roundedOperand(machine: Machine, empty: Device['empty']): IntegerKernels['roundOperand'] {
  return ({ b, n, k }, inputSquares) => {
    const out = empty([roundedBytes(k, n) / 4], 'int32');
    const operand: Operand = [addressOf(machine, b), b.stride, b.transposed ? 1 : 0, FORMATS[b.format ?? 'f32'], n, k];
    roundMatrix(machine, operand, inputSquares, machine.address(out));
    return out;
  };
}
