/**
 * Trains a byte-level BPE tokenizer. As in Llama 3, a piece of text that is a token is taken whole, without merging. So
 * the corpus's words need no tokens for their beginnings, which would be most of a tiny model's embedding.
 */
import type { JsonObject } from '../core/json';

export const END_OF_TURN = '<|end|>';
const CONTROLS = [END_OF_TURN, '<|system|>', '<|user|>', '<|assistant|>'];
const MERGES = 64;

/**
 * A word or a dotted chain; a capitalised word; a number; a run of anything else. Only lower-case words take the space
 * before them, so a name or a number is the same token in an instruction as in code, and can be copied.
 */
const PIECES = String.raw` ?[a-z_][A-Za-z0-9_]*(?:\.[a-z_][A-Za-z0-9_]*)*|[A-Z][A-Za-z0-9_]*|[0-9]+|[^A-Za-z0-9_]+`;

/** The printable character that byte-level tokenizers write for each byte. */
const BYTE_CHARACTERS: string[] = [];
for (let byte = 0, spare = 256; byte < 256; byte++) {
  const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  BYTE_CHARACTERS.push(String.fromCharCode(printable ? byte : spare++));
}

type Counts = Map<string, number>;

function count(counts: Counts, key: string, times: number): void {
  counts.set(key, (counts.get(key) ?? 0) + times);
}

/** Ties keep the order of first appearance. */
function commonest(counts: Counts): string[] {
  return [...counts].sort(([, a], [, b]) => b - a).map(([key]) => key);
}

function countPieces(texts: Iterable<string>): Counts {
  const [pattern, encoder] = [new RegExp(PIECES, 'g'), new TextEncoder()];
  const counts: Counts = new Map();
  for (const text of texts) {
    for (const [piece] of text.matchAll(pattern))
      count(counts, Array.from(encoder.encode(piece), (byte) => BYTE_CHARACTERS[byte]).join(''), 1);
  }
  return counts;
}

/** Merges serve only text that the corpus lacks, so each distinct piece counts once. */
function learnMerges(pieces: readonly string[]): string[][] {
  const spellings = pieces.map((piece) => [...piece]);
  const merges: string[][] = [];
  while (merges.length < MERGES) {
    const pairs: Counts = new Map();
    for (const parts of spellings)
      for (let i = 1; i < parts.length; i++) count(pairs, `${parts[i - 1]} ${parts[i]}`, 1);
    if (pairs.size === 0) break;
    const [left, right] = commonest(pairs)[0].split(' ');
    merges.push([left, right]);
    for (const parts of spellings) {
      for (let i = 1; i < parts.length; i++)
        if (parts[i - 1] === left && parts[i] === right) parts.splice(i - 1, 2, left + right);
    }
  }
  return merges;
}

export interface TrainedTokenizer {
  /** `tokenizer.json` */
  json: JsonObject;
  size: number;
  endOfTurn: number;
}

export function trainTokenizer(texts: Iterable<string>, maxSize: number): TrainedTokenizer {
  const pieces = commonest(countPieces(texts));
  const merges = learnMerges(pieces);
  const needed = new Set([...CONTROLS, ...BYTE_CHARACTERS, ...merges.map((pair) => pair.join(''))]);
  const tokens = [...new Set([...needed, ...pieces])].slice(0, Math.max(needed.size, maxSize));
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: false };
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  const split = { type: 'Split', pattern: { Regex: PIECES }, behavior: 'Isolated', invert: false };
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  const json = {
    version: '1.0',
    added_tokens: CONTROLS.map((content, id) => ({ id, content, ...flags })),
    normalizer: null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: [split, byteLevel] },
    post_processor: null,
    decoder: byteLevel,
    model: { type: 'BPE', ignore_merges: true, vocab, merges },
  };
  return { json, size: tokens.length, endOfTurn: CONTROLS.indexOf(END_OF_TURN) };
}
