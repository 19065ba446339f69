/** A file's JSON text. The content decides what a file is, since names often mislead. */
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';
import { decode } from './encoding';
import { gunzip, isGzip } from './gzip';

/** Half of the longest string that V8 can hold. */
export const MAX_BYTES = 256 * 2 ** 20;

const CONVERT = 'Convert it to JSON Lines, with a row for each question or passage.';
const UNPACK = 'Unpack it, and give the JSON or JSON Lines files inside.';

const BINARY_FORMATS = [
  { signature: /^PAR1/, kind: 'a Parquet file', remedy: CONVERT },
  { signature: /^%PDF/, kind: 'a PDF file', remedy: CONVERT },
  {
    signature: /^PK.*(\[Content_Types\]|_rels\/|xl\/|docProps\/)/s,
    kind: 'an Office file (xlsx, docx)',
    remedy: CONVERT,
  },
  { signature: /^\xd0\xcf.\xe0/, kind: 'an Office file (xls, doc)', remedy: CONVERT },
  { signature: /^PK[^ -~]/, kind: 'a zip archive', remedy: UNPACK },
  { signature: /^.{257}ustar *\0/s, kind: 'a tar archive', remedy: UNPACK },
  {
    signature: /^(BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf)/,
    kind: 'a bzip2, xz, zstd or 7z archive',
    remedy: UNPACK,
  },
];

function refuse(name: string, kind: string, remedy: string): never {
  throw new InputError(`${name}: this is ${kind}, and only JSON and JSON Lines can be read. ${remedy}`);
}

function refuseOtherText(name: string, text: string): void {
  const start = text.trimStart().slice(0, 200);
  if (/^([[{]|\/[/*]|$)/.test(start)) return;
  const table = /\.(csv|tsv)(\.gz)?$/i.exec(name);
  if (table) refuse(name, `a ${table[1].toUpperCase()} file`, CONVERT);
  if (start.startsWith('<')) refuse(name, 'a web page or XML', 'If it is a download, fetch the raw file.');
  if (start.startsWith('version https://git-lfs'))
    refuse(name, 'a Git LFS pointer', 'Fetch the data with `git lfs pull`.');
}

/** Rows copied from a chat or a README come in a code fence. Its lines are left blank, so line numbers stay true. */
function withoutFence(text: string): string {
  return /^\s*```/.test(text) ? text.replace(/^[ \t]*```\w*[ \t]*$/gm, '') : text;
}

export function readText(file: DataFile, maxBytes: number = MAX_BYTES): string {
  const { name } = file;
  let { bytes } = file;
  // A server may pack a packed file again.
  for (let layers = 0; layers < 2 && isGzip(bytes); layers++) bytes = gunzip({ name, bytes }, maxBytes);
  if (bytes.length > maxBytes) {
    throw new InputError(`${name}: it is larger than ${maxBytes / 2 ** 20} MiB. Use a part of the file.`);
  }

  const head = String.fromCharCode(...bytes.subarray(0, 512));
  const binary = BINARY_FORMATS.find(({ signature }) => signature.test(head));
  if (binary) refuse(name, binary.kind, binary.remedy);

  const text = withoutFence(decode({ name, bytes }).replace(/\r\n?/g, '\n'));
  refuseOtherText(name, text);
  return text;
}
