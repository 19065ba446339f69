/** Unpacks a zip archive into memory with zip.js, which stops a part at its stated size. fflate's reader does not. */
import {
  ERR_INVALID_CRC32,
  ERR_INVALID_UNCOMPRESSED_SIZE,
  type FileEntry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  WARNING_TRAILING_CENTRAL_DIRECTORY_DATA,
  ZipReader,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import { messageOf } from '../core/errors';

const STORED = 0;

const pathOf = (name?: Uint8Array): string => new TextDecoder().decode(name).replaceAll('\\', '/');

async function contentOf(entry: FileEntry): Promise<Uint8Array<ArrayBuffer>> {
  const { compressionMethod, compressedSize, uncompressedSize } = entry;
  if (compressedSize === 0 && uncompressedSize === 0 && entry.crc32 === 0) return new Uint8Array();
  try {
    return await entry.getData(new Uint8ArrayWriter(), { checkCrc32: true });
  } catch (error) {
    const wrongSize = (smaller: boolean): Error =>
      new Error(`a part is ${smaller ? 'smaller' : 'larger'} than it says`);
    if (messageOf(error) === ERR_INVALID_UNCOMPRESSED_SIZE)
      throw wrongSize(compressionMethod === STORED && compressedSize < uncompressedSize);
    if (messageOf(error) !== ERR_INVALID_CRC32) throw error;
    // The library also blames the checksum for deflated data that ends early.
    await entry.getData(new WritableStream()).catch(() => Promise.reject(wrongSize(true)));
    throw new Error(`${pathOf(entry.rawFilename).slice(0, 100)} fails its checksum`);
  }
}

/**
 * The `wanted` parts by their paths, which are only names here. `spend` hears the size of each before any is unpacked, and
 * may throw. Damage is a plain `Error`, for the caller to word.
 */
export async function unzip(
  bytes: Uint8Array,
  wanted: (path: string) => boolean,
  spend: (size: number) => void,
): Promise<Map<string, Uint8Array<ArrayBuffer>>> {
  const options = { useWebWorkers: false, strictness: 'tolerant', checkLocalFilename: true } as const;
  const reader = new ZipReader(new Uint8ArrayReader(bytes), options);
  const listed = (await reader.getEntries()) as FileEntry[]; // a folder reads as an empty file
  if (reader.warnings?.some(({ reason }) => reason === WARNING_TRAILING_CENTRAL_DIRECTORY_DATA))
    throw new Error('a part is missing');
  const entries = listed.filter((entry) => wanted(pathOf(entry.rawFilename)));
  if (entries.reduce((sum, entry) => sum + entry.compressedSize, 0) > bytes.length)
    throw new Error('its parts overlap');
  for (const entry of entries) spend(Math.max(entry.uncompressedSize, entry.compressedSize));
  // Names have no checksum, so a damaged one shows only against its second copy.
  for (const entry of listed) {
    await entry.getData(new Uint8ArrayWriter(), { checkOverlappingEntryOnly: true, passThrough: true });
    if (pathOf(entry.localDirectory?.rawFilename) !== pathOf(entry.rawFilename)) throw new Error('a part is misplaced');
  }
  const parts = new Map<string, Uint8Array<ArrayBuffer>>();
  for (const entry of entries) parts.set(pathOf(entry.rawFilename), await contentOf(entry));
  return parts;
}
