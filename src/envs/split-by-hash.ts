/** Splits questions by a hash of their wording, so that no seed, file order or added file moves one. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Split } from '../core/environment';

export function hash(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

/** Takes other digits than a task's id does, so that the order within a split is independent of the split. */
export function splitOf(questionHash: string): Split {
  const share = Number.parseInt(questionHash.slice(-8), 16) / 2 ** 32;
  if (share < 0.65) return 'train';
  return share < 0.75 ? 'dev' : 'test';
}
