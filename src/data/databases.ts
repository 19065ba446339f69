/** Tells a SQLite file from other data, and refuses one that is visibly not whole. SQLite itself checks the rest. */
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';

const DATABASE_NAME = /\.(sqlite3?|db3?|s3db|sl3)$/i;
/** What SQLite keeps beside a database while changes are under way. */
export const LOG_SUFFIXES = ['-wal', '-journal'];

const MAGIC = 'SQLite format 3\0';
const LOG_MAGIC = /^(\x37\x7f.[\x82\x83]|\xd9\xd5.\xf9\x20\xa1\x63\xd7)/s;
const HEADER_BYTES = 100;
/** Places in the header. */
const [PAGE_SIZE, WRITE_VERSION, CHANGE_COUNTER, PAGE_COUNT, VALID_FOR] = [16, 18, 24, 28, 92];
const WRITE_AHEAD = 2;

const startOf = ({ bytes }: DataFile): string => String.fromCharCode(...bytes.subarray(0, MAGIC.length));

export function isDatabaseName(name: string): boolean {
  return DATABASE_NAME.test(name);
}

export function isLogName(name: string): boolean {
  return LOG_SUFFIXES.some((suffix) => name.endsWith(suffix));
}

/** An encrypted file has no header, and so only its name tells. A file of text is read as text, whatever its name. */
export function isDatabase(file: DataFile): boolean {
  if (startOf(file) === MAGIC) return true;
  return isDatabaseName(file.name) && !/^(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"/.test(startOf(file));
}

/** A log that holds changes is refused, since the database beside it lacks them. Any other is empty, and can be left. */
export function checkLog(file: DataFile): void {
  if (!LOG_MAGIC.test(startOf(file))) return;
  throw new InputError(
    `${file.name}: the database has changes that are not in its main file yet. Close the program that uses it, or make a whole copy with the statement VACUUM INTO 'copy.sqlite'.`,
  );
}

/** Returns what the user should know of it. */
export function checkDatabase(file: DataFile): string[] {
  const { name, bytes } = file;
  if (bytes.length === 0) throw new InputError(`${name}: the file is empty. Check that it was saved in full.`);
  if (startOf(file) !== MAGIC) {
    throw new InputError(
      `${name}: this is not a SQLite database, or it is encrypted. Give a plain SQLite file, such as a decrypted copy.`,
    );
  }
  const cutOff = new InputError(`${name}: the database is cut off or damaged. Copy or download it again.`);
  if (bytes.length < HEADER_BYTES) throw cutOff;
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const pageSize = header.getUint16(PAGE_SIZE) === 1 ? 65_536 : header.getUint16(PAGE_SIZE);
  // Versions of SQLite before 3.7 did not keep the count of pages true.
  const counted = header.getUint32(CHANGE_COUNTER) === header.getUint32(VALID_FOR);
  if (counted && bytes.length < pageSize * header.getUint32(PAGE_COUNT)) throw cutOff;
  if (bytes[WRITE_VERSION] !== WRITE_AHEAD) return [];
  return [`${name} uses a write-ahead log. If a program had it open, this copy may lack the latest changes.`];
}
