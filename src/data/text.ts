/** A file's text. The content decides what a file is, since names often mislead. */
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';
import { decode } from './encoding';
import { gunzip, isGzip } from './gzip';
import { checkParts, countOf, MAX_BYTES, MAX_PARTS, tooLarge } from './limits';

const CONVERT = 'Convert it to JSON Lines, with a row for each question or passage.';
const SAVE_AS = 'Save it as xlsx or CSV if it is a table, and else as PDF or plain text.';
const UNPACK = 'Unpack it, and give the files inside.';

const BINARY_FORMATS = [
  { signature: /^PAR1/, kind: 'a Parquet file', remedy: CONVERT },
  { signature: /^%PDF/, kind: 'a PDF file', remedy: CONVERT },
  {
    signature: /^PK.*(\[Content_Types\]|_rels\/|xl\/|docProps\/|opendocument)/s,
    kind: 'an Office file',
    remedy: SAVE_AS,
  },
  { signature: /^\xd0\xcf.\xe0/, kind: 'an Office file (xls, doc, or one with a password)', remedy: SAVE_AS },
  { signature: /^PK[^ -~]/, kind: 'a zip archive', remedy: UNPACK },
  { signature: /^.{257}ustar *\0/s, kind: 'a tar archive', remedy: UNPACK },
  {
    signature: /^(BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf)/,
    kind: 'a bzip2, xz, zstd or 7z archive',
    remedy: UNPACK,
  },
];

function refuse(name: string, kind: string, remedy: string): never {
  throw new InputError(`${name}: this is ${kind}, which cannot be read here. ${remedy}`);
}

/** What a download gives in place of the file. Only a document may open with a tag. */
export function refuseStandIn(name: string, text: string, isDocument = false): void {
  const start = text.trimStart().slice(0, 200);
  if ((isDocument ? /^<(!doctype html|html)/i : /^</).test(start))
    refuse(name, 'a web page or XML', 'If it is a download, fetch the raw file.');
  if (start.startsWith('version https://git-lfs'))
    refuse(name, 'a Git LFS pointer', 'Fetch the data with `git lfs pull`.');
}

/** Rows copied from a chat or a README come in a code fence. Its lines are left blank, so line numbers stay true. */
export function withoutFence(text: string): string {
  return /^\s*```/.test(text) ? text.replace(/^[ \t]*```\w*[ \t]*$/gm, '') : text;
}

export function unpacked({ name, bytes: packed }: DataFile, maxBytes: number = MAX_BYTES): DataFile {
  let bytes = packed;
  // A server may pack a packed file again.
  for (let layers = 0; layers < 2 && isGzip(bytes); layers++) bytes = gunzip({ name, bytes }, maxBytes);
  if (bytes.length > maxBytes) throw tooLarge(name, maxBytes);
  return { name, bytes };
}

/** The first bytes, one character each. */
export function headOf({ bytes }: DataFile): string {
  return String.fromCharCode(...bytes.subarray(0, 512));
}

/** Of a file that is not packed, with `\n` for line ends. */
export function plainText(file: DataFile): string {
  const head = headOf(file);
  const binary = BINARY_FORMATS.find(({ signature }) => signature.test(head));
  if (binary) refuse(file.name, binary.kind, binary.remedy);
  if (file.bytes.length > MAX_PARTS)
    checkParts(file.name, Math.max(countOf(file.bytes, 0x0a), countOf(file.bytes, 0x0d)), 'lines');
  return decode(file).replace(/\r\n?/g, '\n');
}

/** Of a file that should hold JSON. */
export function readText(file: DataFile, maxBytes: number = MAX_BYTES): string {
  const text = withoutFence(plainText(unpacked(file, maxBytes)));
  refuseStandIn(file.name, text);
  return text;
}
