import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/;

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? ['untitled'];
  return words.join('-').slice(0, 48);
}

/** A plain name is kept. Any other gets a hash, so that two never share a folder, even where case is ignored. */
export function folderNameOf(variant: string): string {
  const slug = slugOf(variant);
  if (slug === variant && !RESERVED_ON_WINDOWS.test(slug)) return slug;
  return `${slug}_${bytesToHex(sha256(utf8ToBytes(variant))).slice(0, 8)}`;
}
