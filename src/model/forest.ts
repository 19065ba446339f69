/** Packs sequences into prefix trees, so that what they share is computed once. Pure bookkeeping. */
import type { Sequence } from '../core/policy';

/** One micro-batch, in depth-first order. Row i sees row j when `j <= i < subtreeEnd[j]`. */
export interface Forest {
  /** Which of the batch's sequences it holds. */
  members: number[];
  tokens: Int32Array;
  positions: Int32Array;
  subtreeEnd: Int32Array;
  /** The distinct targets: the row that predicts, and the token predicted. */
  targetRows: Int32Array;
  targetTokens: Int32Array;
  /** For the members' targets, end to end: which distinct target each is. */
  targetOf: Int32Array;
}

/** The model reads a sequence only as far as the token before its last target. */
const inputsOf = ({ tokens, targets }: Sequence): Int32Array => tokens.subarray(0, targets.at(-1) ?? 0);

function sharedLength(a: Int32Array, b: Int32Array): number {
  let length = 0;
  while (length < a.length && length < b.length && a[length] === b[length]) length++;
  return length;
}

function compare(a: Int32Array, b: Int32Array): number {
  const shared = sharedLength(a, b);
  return (a[shared] ?? -1) - (b[shared] ?? -1);
}

function padded(values: readonly number[], length: number): Int32Array {
  const result = new Int32Array(length);
  result.set(values);
  return result;
}

/** In sorted order, each sequence branches off the one before it. Padding rows are trees of their own. */
function plant(batch: readonly Sequence[], members: number[], bucket: (rows: number) => number): Forest {
  const [tokens, positions, ends, targetRows, targetTokens, targetOf]: number[][] = [[], [], [], [], [], []];
  const distinct = new Map<string, number>();
  const path: number[] = [];
  let previous: Int32Array = new Int32Array();
  for (const member of members) {
    const sequence = batch[member];
    const inputs = inputsOf(sequence);
    path.length = sharedLength(previous, inputs);
    for (let position = path.length; position < inputs.length; position++) {
      path.push(tokens.length);
      tokens.push(inputs[position]);
      positions.push(position);
      ends.push(0);
    }
    for (const row of path) ends[row] = tokens.length;
    for (const target of sequence.targets) {
      const [row, token] = [path[target - 1], sequence.tokens[target]];
      const key = `${row} ${token}`;
      if (!distinct.has(key)) {
        distinct.set(key, targetRows.length);
        targetRows.push(row);
        targetTokens.push(token);
      }
      targetOf.push(distinct.get(key) as number);
    }
    previous = inputs;
  }
  const [rows, targets] = [bucket(tokens.length), bucket(targetRows.length)];
  return {
    members,
    tokens: padded(tokens, rows),
    positions: padded(positions, rows),
    subtreeEnd: Int32Array.from({ length: rows }, (_, row) => ends[row] ?? row + 1),
    targetRows: padded(targetRows, targets),
    targetTokens: padded(targetTokens, targets),
    targetOf: Int32Array.from(targetOf),
  };
}

/**
 * Micro-batches of at most `maxRows`, split only between sequences. What two sequences share is computed again after a
 * split, so each batch ends where least is shared, once it is half full. Sequences without targets are left out.
 */
export function packForests(batch: readonly Sequence[], maxRows: number, bucket: (rows: number) => number): Forest[] {
  const inputs = batch.map(inputsOf);
  const order = [...batch.keys()].filter((i) => inputs[i].length > 0).sort((a, b) => compare(inputs[a], inputs[b]));
  const shared = order.map((member, place) =>
    place === 0 ? 0 : sharedLength(inputs[order[place - 1]], inputs[member]),
  );
  const forests: Forest[] = [];
  for (let first = 0; first < order.length; ) {
    let rows = inputs[order[first]].length;
    let end = first + 1;
    for (let next = end; next < order.length; next++) {
      const added = inputs[order[next]].length - shared[next];
      if (added > 0 && rows + added > maxRows) break;
      const halfFull = 2 * rows >= maxRows;
      rows += added;
      if (!halfFull || (shared[next + 1] ?? 0) <= shared[end]) end = next + 1;
    }
    forests.push(plant(batch, order.slice(first, end), bucket));
    first = end;
  }
  return forests;
}
