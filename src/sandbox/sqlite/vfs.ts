/** SQLite's whole view of the outside: one file that it can only read, and a clock that stands still. */
import type { SqliteMachine } from './machine';

export interface Outside {
  /** Read in place, a page at a time, so a large database costs SQLite's memory nothing. */
  file: Uint8Array;
  /** Milliseconds since 1970. */
  now: number;
  onRead(bytes: number): void;
}

const [OK, CANNOT_OPEN, NOT_FOUND, SHORT_READ] = [0, 14, 12, 522];
const [OPEN_READ_ONLY, OPEN_MAIN_DATABASE] = [0x1, 0x100];
/** SQLite then takes no lock, and looks for no journal or write-ahead log. */
const IMMUTABLE = 0x2000;
const JULIAN_DAY_OF_1970 = 2440587.5;
const DAY_MS = 86_400_000;

/** Registers an `sqlite3_vfs` as the default. The layouts are those of sqlite3.h, and what is never called stays null. */
export function registerVfs(machine: SqliteMachine, outside: () => Outside): void {
  const { bytes, view, c } = machine;
  const struct = (fields: number[]): number => machine.allocate(new Uint8Array(Int32Array.from(fields).buffer));
  const method = (arity: number, body: (...args: number[]) => number): number =>
    machine.functionPointer(Array(arity).fill('i32'), body);
  /** For a method whose only effect is on memory. */
  const succeeding = (arity: number, effect: (...args: number[]) => unknown): number =>
    method(arity, (...args) => {
      effect(...args);
      return OK;
    });

  function read(_file: number, target: number, length: number, offset: bigint): number {
    const part = outside().file.subarray(Number(offset), Number(offset) + length);
    bytes.set(part, target);
    bytes.fill(0, target + part.length, target + length);
    outside().onRead(length);
    return part.length < length ? SHORT_READ : OK;
  }

  const fileMethods = struct(
    Object.values({
      iVersion: 1,
      xClose: method(1, () => OK),
      xRead: machine.functionPointer(['i32', 'i32', 'i32', 'i64'], read),
      xWrite: 0,
      xTruncate: 0,
      xSync: 0,
      xFileSize: succeeding(2, (_file, size) => view.setBigInt64(size, BigInt(outside().file.length), true)),
      xLock: method(2, () => OK),
      xUnlock: method(2, () => OK),
      xCheckReservedLock: 0,
      xFileControl: method(3, () => NOT_FOUND),
      xSectorSize: 0,
      xDeviceCharacteristics: method(1, () => IMMUTABLE),
    }),
  );

  function open(_vfs: number, _name: number, file: number, flags: number, grantedFlags: number): number {
    if (!(flags & OPEN_MAIN_DATABASE)) return CANNOT_OPEN;
    view.setInt32(file, fileMethods, true);
    if (grantedFlags) view.setInt32(grantedFlags, OPEN_READ_ONLY, true);
    return OK;
  }

  const vfs = struct(
    Object.values({
      iVersion: 1,
      szOsFile: 8,
      mxPathname: 64,
      pNext: 0,
      zName: machine.cString('rehearse'),
      pAppData: 0,
      xOpen: method(5, open),
      xDelete: 0,
      xAccess: succeeding(4, (_vfs, _name, _flags, exists) => view.setInt32(exists, 0, true)),
      xFullPathname: succeeding(4, (_vfs, name, _room, full) =>
        bytes.copyWithin(full, name, bytes.indexOf(0, name) + 1),
      ),
      xDlOpen: 0,
      xDlError: 0,
      xDlSym: 0,
      xDlClose: 0,
      xRandomness: succeeding(3, (_vfs, length, seed) => bytes.fill(0, seed, seed + length)),
      xSleep: 0,
      xCurrentTime: succeeding(2, (_vfs, day) =>
        view.setFloat64(day, JULIAN_DAY_OF_1970 + outside().now / DAY_MS, true),
      ),
      xGetLastError: 0,
    }),
  );
  c.sqlite3_vfs_register(vfs, 1);
}
