/** GeoQuery is fetched from the repository that publishes it, since we do not redistribute it. */
import { type Bytes, joinBytes, sha256Hex } from '../../core/bytes';
import { InputError } from '../../core/errors';
import { download } from '../../data/download';
import { opfsCache } from '../../store/browser/opfs-cache';
import { writeEntry } from '../../store/file-cache';
import type { Added } from './data-sources';

export const GEOQUERY_DATABASE = 'geography-db.added-in-2020.sqlite';
const DATABASE_SHA256 = '98955372123cd9a8e761b00c2c67fbf221f1b8699927add538b53154c702dd3c';
const DATABASE_KEY = ['data', DATABASE_SHA256];

export const GEOQUERY = {
  repository: 'jkkummerfeld/text2sql-data',
  host: 'raw.githubusercontent.com',
  commit: '5050bad2309a93636ea4788d3660c9202bf11e0e',
  files: [GEOQUERY_DATABASE, 'geography.json'],
};

export function geoQueryAddress(name: string): string {
  const { repository, host, commit } = GEOQUERY;
  return `https://${host}/${repository}/${commit}/data/${name}`;
}

export async function fetchGeoQueryFile(name: string): Promise<File> {
  return new File([(await download(geoQueryAddress(name))).blob], name);
}

/** Gives both files or neither. */
export async function fetchGeoQuery(): Promise<Added> {
  return { files: await Promise.all(GEOQUERY.files.map(fetchGeoQueryFile)) };
}

const isDatabase = async (bytes: Bytes): Promise<boolean> => (await sha256Hex(bytes)) === DATABASE_SHA256;

/** Refuses any file but the database that the shipped agent was trained on. The browser keeps it, if it has room. */
export async function keepGeoQueryDatabase(file: File): Promise<Bytes> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!(await isDatabase(bytes)))
    throw new InputError(`${file.name} is not GeoQuery’s database: its SHA-256 should be ${DATABASE_SHA256}.`);
  await writeEntry(opfsCache(), DATABASE_KEY, [bytes]).catch(() => {});
  return bytes;
}

export async function keptGeoQueryDatabase(): Promise<Bytes | undefined> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of (await opfsCache().read(DATABASE_KEY))?.chunks ?? []) chunks.push(chunk);
  const bytes = joinBytes(chunks);
  return (await isDatabase(bytes)) ? bytes : undefined;
}
