/** Measures what a PDF file's deflated streams unpack to, since PDF.js unpacks them without a limit. */
import { Inflate, Z_SYNC_FLUSH } from 'pako';
import type { DataFile } from '../core/dataset';
import { unpackedMeter } from './limits';

const KEYWORD = /(end)?stream(?:\r\n?|\n)/g;
/** How far before a stream its dictionary is looked at. */
const DICTIONARY_CHARACTERS = 512;
const MAX_LAYERS = 4;

const isDeflated = ([method, flags]: Uint8Array): boolean => (method & 15) === 8 && (256 * method + flags) % 31 === 0;

/** Takes a stream in parts, up to any damage. What it unpacks to may be deflated again. */
function measurer(spend: (size: number) => void, layers: number): (part: Uint8Array) => void {
  let stream: Inflate | false | undefined;
  return (part) => {
    const isFirst = stream === undefined;
    // Raw, and past the two bytes of the header, since PDF.js ignores the checksum at the end.
    stream ??= isDeflated(part) && new Inflate({ raw: true });
    if (!stream) return;
    if (isFirst) {
      const inner = layers > 1 ? measurer(spend, layers - 1) : undefined;
      stream.onData = (chunk) => {
        spend(chunk.length);
        inner?.(chunk);
      };
    }
    stream.push(part.subarray(isFirst ? 2 : 0), Z_SYNC_FLUSH);
  };
}

/** Images are left out, since they are not unpacked for the text. */
export function checkStreams({ name, bytes }: DataFile): void {
  const text = new TextDecoder('latin1').decode(bytes);
  const spend = unpackedMeter(name);
  let start: number | undefined;
  let previous = 0;
  for (const { 0: keyword, 1: isEnd, index } of text.matchAll(KEYWORD)) {
    if (start !== undefined) measurer(spend, MAX_LAYERS)(bytes.subarray(start, index));
    const dictionary = text.slice(Math.max(previous, index - DICTIONARY_CHARACTERS), index);
    previous = index + keyword.length;
    start = isEnd || /\/Subtype\s*\/Image/.test(dictionary) ? undefined : previous;
  }
  if (start !== undefined) measurer(spend, MAX_LAYERS)(bytes.subarray(start));
}
