/** Damage to a valid file, as a short list of edits that a counterexample can show. */
import fc from 'fast-check';
import { nested } from './property';

export interface Edit {
  /** Taken modulo the length. */
  at: number;
  /** Bytes that go. */
  drop?: number;
  /** What comes in their place, one character a byte. */
  put?: string;
  /** So many times, which shows work that grows faster than the input. */
  times?: number;
  flip?: number;
  /** Replaces the next number. */
  number?: string;
  /** Replaces the next number with lists that are nested so deep. */
  depth?: number;
}

const EDGES = [
  '\0',
  '\xff',
  '\x7f',
  '\x80',
  '\0\0\0\0',
  '\xff\xff\xff\x7f',
  '\xff\xff\xff\xff',
  '\xfe\xff\xff\xff\x07',
];
const NUMBERS = ['0', '-1', '1', '3', '0.5', '1e999', '4294967296', '999999999', 'null', '"a"', '{}', '[]'];

const at = fc.noBias(fc.nat(2 ** 20));
const bytes = fc.uint8Array({ minLength: 1, maxLength: 4 }).map((codes) => String.fromCharCode(...codes));

/** `words` mean something in the format. */
export function edits(words: readonly string[] = []): fc.Arbitrary<Edit[]> {
  const put = fc.oneof(
    bytes,
    fc.constantFrom(...EDGES),
    fc.constantFrom('\n', ...words),
    fc.constantFrom(' ', ...words),
  );
  const edit = fc.oneof(
    { weight: 20, arbitrary: fc.record({ at, flip: fc.constantFrom(1, 2, 4, 8, 16, 32, 64, 128) }) },
    { weight: 20, arbitrary: fc.tuple(at, put).map(([at, put]) => ({ at, put, drop: put.length })) },
    { weight: 12, arbitrary: fc.record({ at, put, drop: fc.nat(12) }) },
    { weight: 8, arbitrary: fc.record({ at, number: fc.constantFrom(...NUMBERS) }) },
    { weight: 2, arbitrary: fc.record({ at, drop: fc.constant(2 ** 30) }) },
    { weight: 1, arbitrary: fc.record({ at, depth: fc.constantFrom(99, 150, 20_000) }) },
    { weight: 1, arbitrary: fc.record({ at, put, times: fc.constantFrom(100, 150_000) }) },
  );
  return fc.array(edit, { minLength: 1, maxLength: 3 });
}

function edited(text: string, { at, drop = 0, put = '', times = 1, flip, number, depth }: Edit): string {
  const start = at % (text.length + 1);
  const [before, after] = [text.slice(0, start), text.slice(start)];
  if (flip) return before + String.fromCharCode(after.charCodeAt(0) ^ flip) + after.slice(1);
  if (number ?? depth) return before + after.replace(/\d+/, number ?? nested(depth));
  return before + put.repeat(times) + after.slice(drop);
}

export const editedText = (text: string, changes: readonly Edit[]) => changes.reduce(edited, text);

export const editedBytes = (file: Uint8Array, changes: readonly Edit[]) =>
  new Uint8Array(Buffer.from(editedText(Buffer.from(file).toString('latin1'), changes), 'latin1'));
