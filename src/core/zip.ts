/** Unpacks a zip archive into memory. fflate's reader trusts the sizes that an archive states, and no checksum is read. */
import { Inflate } from 'fflate';
import { crc32, pushInSteps } from './deflate';

const [LOCAL, ENTRY, END, END_64] = [0x04034b50, 0x02014b50, 0x06054b50, 0x07064b50];
const IN_ZIP_64 = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];

interface Entry {
  path: string;
  method: number;
  crc: number;
  size: number;
  length: number;
  packed: Uint8Array;
}

function* entriesOf(bytes: Uint8Array): Generator<Entry> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));
  const pathAt = (at: number, length: number): string =>
    new TextDecoder().decode(bytes.subarray(at, at + length)).replaceAll('\\', '/');

  let end = bytes.length - 22;
  while (end >= 20 && u32(end) !== END) end--;
  if (end < 20) throw new Error('the zip has no directory');
  const long = u32(end - 20) === END_64 ? u64(end - 12) : undefined;
  const count = long === undefined ? u16(end + 10) : u64(long + 32);
  let at = long === undefined ? u32(end + 16) : u64(long + 48);
  let listed = 0;
  for (; u32(at) === ENTRY; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32), listed++) {
    const path = pathAt(at + 46, u16(at + 28));
    let extra = at + 46 + u16(at + 28);
    const extrasEnd = extra + u16(at + 30);
    while (extra < extrasEnd && u16(extra) !== 1) extra += 4 + u16(extra + 2);
    let taken = 0;
    const [size, length, local] = [24, 20, 42].map((field) =>
      u32(at + field) === IN_ZIP_64 ? u64(extra + 4 + 8 * taken++) : u32(at + field),
    );
    if (u32(local) !== LOCAL || pathAt(local + 30, u16(local + 26)) !== path) throw new Error('a part is misplaced');
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    yield {
      path,
      method: u16(at + 10),
      crc: u32(at + 16),
      size,
      length,
      packed: bytes.subarray(start, start + length),
    };
  }
  if (listed !== count) throw new Error('a part is missing');
}

function contentOf({ method, size, packed }: Entry): Uint8Array<ArrayBuffer> {
  if (method === STORED) return new Uint8Array(packed);
  if (method !== DEFLATED) throw new Error('a part is packed in an unknown way');
  // Room follows what really comes out, since one damaged byte can make the stated size a gigabyte.
  let content = new Uint8Array(Math.min(size, 2 * packed.length));
  let filled = 0;
  const stream = new Inflate((chunk) => {
    const needed = filled + chunk.length;
    if (needed > size) throw new Error('a part is larger than it says');
    if (needed > content.length) {
      const larger = new Uint8Array(Math.min(size, 2 * needed));
      larger.set(content);
      content = larger;
    }
    content.set(chunk, filled);
    filled = needed;
  });
  pushInSteps(stream, packed, () => filled);
  if (filled < size) throw new Error('a part is smaller than it says');
  return content;
}

/**
 * The `wanted` parts by their paths, which are only names here. `spend` hears the size of each before any is unpacked, and
 * may throw. Damage is a plain `Error`, for the caller to word.
 */
export function unzip(
  bytes: Uint8Array,
  wanted: (path: string) => boolean,
  spend: (size: number) => void,
): Map<string, Uint8Array<ArrayBuffer>> {
  const entries = [...entriesOf(bytes)].filter(({ path }) => wanted(path));
  if (entries.reduce((sum, { length }) => sum + length, 0) > bytes.length) throw new Error('its parts overlap');
  for (const { size, length } of entries) spend(Math.max(size, length));
  return new Map(
    entries.map((entry) => {
      const content = contentOf(entry);
      if (crc32(content) !== entry.crc) throw new Error(`${entry.path.slice(0, 100)} fails its checksum`);
      return [entry.path, content];
    }),
  );
}
