/**
 * Bytes to text, for the encodings that editors and shells save in. No one library call reads them all: `TextDecoder` must be
 * told the encoding, chardet misreads short UTF-8 and unmarked UTF-16, and jschardet misreads joined files of two encodings.
 */
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';
import { errorAt, type Place } from './place';

const REMEDY = 'Save the file as UTF-8.';

/** Bytes 0x80 to 0x9f. Some releases of Node decode Windows-1252 as Latin-1, which has control codes there. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** `undefined` for invalid bytes. A last character that is cut in two becomes U+FFFD: the JSON reader reports the cut. */
function strictly(encoding: string, bytes: Uint8Array): string | undefined {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let text: string | undefined;
  try {
    text = decoder.decode(bytes, { stream: true });
    return text + decoder.decode();
  } catch {
    return text === undefined ? undefined : `${text}\ufffd`;
  }
}

/** JSON starts with an ASCII character, so without a byte order mark the place of the zero byte tells. */
function wideEncoding([first, second]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return 'utf-16be';
  return undefined;
}

function fromWindows1252(bytes: Uint8Array, place: Place): string {
  const asUtf8 = new TextDecoder().decode(bytes);
  let [valid, invalid] = [0, 0];
  for (const character of asUtf8) {
    if (character === '\ufffd') invalid++;
    else if (character >= '\x80') valid += character.length;
  }
  const text = new TextDecoder('windows-1252')
    .decode(bytes)
    .replace(/[\x80-\x9f]/g, (code) => WINDOWS_1252[code.charCodeAt(0) - 0x80]);
  // Any bytes decode as Windows-1252. Damaged UTF-8 and other scripts' code pages would come out as nonsense.
  if (valid >= invalid || /[\x80-\x9f]|[\xa1-\xff]{5}/.test(text)) {
    throw errorAt(place, `the text is damaged, or is not in UTF-8, UTF-16 or Windows-1252. ${REMEDY}`);
  }
  return text;
}

/** Line by line, because files of different encodings get joined. */
function fromMixedLines({ name, bytes }: DataFile): string {
  const lines: string[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
    const line = bytes.subarray(start, end);
    lines.push(strictly('utf-8', line) ?? fromWindows1252(line, { file: name, line: lines.length + 1 }));
    start = end;
  }
  return lines.join('');
}

export function decode(file: DataFile): string {
  const wide = wideEncoding(file.bytes);
  const text = wide ? strictly(wide, file.bytes) : (strictly('utf-8', file.bytes) ?? fromMixedLines(file));
  if (text === undefined || text.slice(0, 4).includes('\0')) {
    throw new InputError(`${file.name}: the file is not text in UTF-8, UTF-16 or Windows-1252. ${REMEDY}`);
  }
  return text;
}
