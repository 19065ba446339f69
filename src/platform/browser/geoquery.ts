/** GeoQuery is fetched from the repository that publishes it, since we do not redistribute it. */
import { download } from '../../data/download';
import type { Added } from './data-sources';

export const GEOQUERY = {
  repository: 'jkkummerfeld/text2sql-data',
  host: 'raw.githubusercontent.com',
  commit: '5050bad2309a93636ea4788d3660c9202bf11e0e',
  files: ['geography-db.added-in-2020.sqlite', 'geography.json'],
};

/** Gives both files or neither. */
export async function fetchGeoQuery(): Promise<Added> {
  const { repository, host, commit, files } = GEOQUERY;
  const fetched = files.map(async (name) => {
    const { blob } = await download(`https://${host}/${repository}/${commit}/data/${name}`);
    return new File([blob], name);
  });
  return { files: await Promise.all(fetched) };
}
