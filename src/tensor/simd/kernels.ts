/** Cuts each kernel into tasks and passes tensors as addresses. The arithmetic is in `assembly/`. */
import type { Tensor } from '@tensorflow/tfjs';
import type { Device } from '../device';
import { type Heads, type IntegerKernels, type Kernels, type Norm, SQUARES_BLOCK } from '../kernels';
import { projectApart } from '../projection';
import { FORMATS, type Machine } from './machine';
import { matmul as multiply, roundedOperand, roundUp, wideTileRows } from './matmul';

/** About how many numbers a task of a simple kernel should touch to be worth handing to another thread. */
const TASK_SIZE = 16384;
/** As in assembly/attention.ts. */
const ATTENTION_SPAN = 16;
const MAX_CACHED_SPAN = 64;

const headSizes = (heads: Heads): number[] => [heads.query, heads.keyValue, heads.size];

/** Bytes for a span's list of keys, its scores, and five copies of its queries. It serves both directions. */
function attentionScratch(rows: number, { query, keyValue, size }: Heads): number {
  return 4 * (rows + 4 + ATTENTION_SPAN * (query / keyValue) * (rows + 5 * size + 66));
}

/** Bytes for one key head's packed context, and for the scores and sums of one row's queries. */
function cachedScratch(longest: number, { query, keyValue, size }: Heads): number {
  const [positions, numbers] = [roundUp(longest, 16) + 16, roundUp(size, 16)];
  return 4 * (2 * positions * numbers + (query / keyValue) * (positions + numbers + 1));
}

/** `out = a + b` over `count` numbers at these addresses. */
export function addInto(machine: Machine, count: number, a: number, b: number, out: number): void {
  machine.run('addInto', Math.ceil(count / (4 * TASK_SIZE)), [4 * TASK_SIZE, count, a, b, out]);
}

/** Runs a kernel whose task is a span of rows, each of which touches `width` numbers. */
function rowRunner(machine: Machine): (kernel: string, rows: number, width: number, args: readonly number[]) => void {
  return (kernel, rows, width, args) => {
    const span = Math.ceil(TASK_SIZE / width);
    machine.run(kernel, Math.ceil(rows / span), [span, rows, ...args]);
  };
}

export function integerKernels(machine: Machine, empty: Device['empty']): IntegerKernels {
  return {
    roundOperand: roundedOperand(machine, empty),
    roundAsCached(qkv, heads) {
      const [rows] = qkv.shape;
      rowRunner(machine)('roundAsCached', rows, qkv.size / rows, [...headSizes(heads), machine.address(qkv)]);
    },
  };
}

export function simdKernels(machine: Machine): Kernels {
  const at = (tensor: Tensor | undefined, index = 0): number => (tensor ? machine.address(tensor) + 4 * index : 0);
  const matmul: Kernels['matmul'] = (product) => multiply(machine, product);
  const wide = machine.wideVectors ? 1 : 0;

  const byRows = rowRunner(machine);

  function byNormedRuns(kernel: string, { x, gain, epsilon, heads }: Norm, rest: number[]): void {
    const size = heads?.size ?? gain.size;
    byRows(kernel, x.size / size, size, [
      size,
      heads?.query ?? 0,
      heads?.keyValue ?? 0,
      epsilon,
      at(x),
      at(gain),
      ...rest,
    ]);
  }

  const kernels: Kernels = {
    matmul,
    gatherRows({ table, format, firstRow, tableRows, ids, out }) {
      const width = out.size / ids.size;
      byRows('gatherRows', ids.size, width, [width, at(table), FORMATS[format], firstRow, tableRows, at(ids), at(out)]);
    },
    sumRows({ source, order, starts, out }) {
      const width = out.size / out.shape[0];
      byRows('sumRows', out.shape[0], width, [width, at(source), at(order), at(starts), at(out)]);
    },
    rmsNorm(args) {
      byNormedRuns('rmsNorm', args, [at(args.out)]);
      projectApart(matmul, args.out, args.project);
    },
    rmsNormGrad: (args) => byNormedRuns('rmsNormGrad', args, [at(args.dy), at(args.dx), at(args.gainTerms)]),
    rope({ qkv, heads, positions, angles, inverse, out }) {
      const args = [...headSizes(heads), at(qkv), at(positions), at(angles), inverse ? -1 : 1, at(out)];
      byRows('rope', positions.size, qkv.size / positions.size, args);
    },
    attention({ qkv, heads, subtreeEnd, out, logSums }) {
      const [rows] = qkv.shape;
      const args = [rows, ...headSizes(heads), at(qkv), at(subtreeEnd), at(out), at(logSums), wide];
      machine.run('attention', Math.ceil(rows / ATTENTION_SPAN) * heads.keyValue, args, attentionScratch(rows, heads));
    },
    attentionGrad({ qkv, heads, subtreeEnd, out, logSums, dOut, dQkv }) {
      const [rows] = qkv.shape;
      // Enough tasks for several threads. It may not depend on how many there are, since it decides the order of a sum.
      const parts = 2 ** Math.max(0, Math.ceil(Math.log2(8 / heads.keyValue)));
      const shareWidth = parts * heads.keyValue * 2 * heads.size;
      machine.withTemporary(4 * rows * shareWidth, (shares) => {
        const tensors = [qkv, subtreeEnd, out, logSums, dOut, dQkv].map((tensor) => at(tensor));
        const args = [parts, rows, ...headSizes(heads), ...tensors, shares, wide];
        machine.run('attentionGrad', parts * heads.keyValue, args, attentionScratch(rows, heads));
        byRows('joinShares', rows, shareWidth, [parts, ...headSizes(heads), shares, at(dQkv)]);
      });
    },
    cachedAttention(access) {
      const { qkv, heads, cache, format, tables, tableStart, positions, angles, gain, epsilon, turned, out } = access;
      if (gain) kernels.rmsNorm({ x: qkv, gain, epsilon, heads, out: turned });
      // This `rope` reads each pair before it writes it, and so works in place.
      kernels.rope({ qkv: gain ? turned : qkv, heads, positions, angles, inverse: false, out: turned });
      const args = [at(turned), at(cache), FORMATS[format], at(tables), at(tableStart), at(positions)];
      byRows('cacheStore', positions.size, 2 * heads.keyValue * heads.size, [...headSizes(heads), ...args]);
      const longest = 1 + machine.integers(positions).reduce((a, b) => Math.max(a, b));
      const [rows] = qkv.shape;
      // Each task packs the context that its rows share, so there are only enough of them to keep the threads busy.
      const span = Math.min(MAX_CACHED_SPAN, Math.ceil(rows / Math.ceil((2 * machine.threads) / heads.keyValue)));
      const attending = [span, rows, ...headSizes(heads), ...args, at(out), longest, wideTileRows(machine)];
      machine.run('cacheAttend', Math.ceil(rows / span) * heads.keyValue, attending, cachedScratch(longest, heads));
      projectApart(matmul, out, access.project);
    },
    swiglu({ x, out, project }) {
      const inner = out.size / out.shape[0];
      byRows('swiglu', out.shape[0], 2 * inner, [inner, at(x), at(out)]);
      projectApart(matmul, out, project);
    },
    swigluGrad({ x, dy, dx }) {
      const inner = dy.size / dy.shape[0];
      byRows('swigluGrad', dy.shape[0], 2 * inner, [inner, at(x), at(dy), at(dx)]);
    },
    tokenScores({ logits, tokens, first, count, temperature, logprobs, entropies, logSums }) {
      const vocabulary = logits.size / logits.shape[0];
      const targets = [tokens, logprobs, entropies, logSums].map((tensor) => at(tensor, first));
      byRows('tokenScores', count, vocabulary, [vocabulary, temperature, at(logits), ...targets]);
    },
    logitGrad({ logits, tokens, first, count, temperature, logSums, dLogprobs }) {
      const vocabulary = logits.size / logits.shape[0];
      const targets = [tokens, logSums, dLogprobs].map((tensor) => at(tensor, first));
      byRows('logitGrad', count, vocabulary, [vocabulary, temperature, at(logits), ...targets]);
    },
    draw({ logits, keys, temperatures, tokens, positions, drawn }) {
      const rows = tokens.size;
      const vocabulary = logits.size / rows;
      const addresses = [logits, keys, temperatures, tokens, positions, drawn].map((tensor) => at(tensor));
      byRows('draw', rows, vocabulary, [vocabulary, drawn.size / (3 * rows), ...addresses]);
    },
    sumSquares: ({ x, out }) => machine.run('sumSquares', out.size, [SQUARES_BLOCK, x.size, at(x), at(out)]),
    adamW(step) {
      const { weights, gradientScale, beta1, beta2, decay, stepSize, secondCorrection, epsilon } = step;
      const arrays = [weights, step.gradient, step.firstMoments, step.secondMoments].map((tensor) => at(tensor));
      const numbers = [gradientScale, beta1, beta2, decay, stepSize, secondCorrection, epsilon];
      machine.run('adamW', Math.ceil(weights.size / TASK_SIZE), [TASK_SIZE, weights.size, ...arrays, ...numbers]);
    },
    copy({ source, sourceOffset, target, targetOffset, count, accumulate }) {
      const from = at(source, sourceOffset);
      const to = at(target, targetOffset);
      if (accumulate) addInto(machine, count, from, to, to);
      else machine.bytes(to, 4 * count).set(machine.bytes(from, 4 * count));
    },
  };
  return kernels;
}
