/** The worker that works for `rehearse/browser`. Runs are found by name in the same database as the page's. */

import type { Bytes } from '../core/bytes';
import type { DataFile, Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import { readDataset } from '../data';
import { exposeToPage } from '../platform/browser/connection';
import { storedInputs } from '../platform/browser/own-data';
import { BROWSER_ACCESS } from '../platform/browser/server-access';
import { workerPlatform } from '../platform/browser/worker-platform';
import { givenAddresses } from '../platform/given-addresses';
import { checkAllUsed, checkDataGiven } from '../settings/data-needs';
import { datasetOfRun, datasetSha256 } from '../settings/resume';
import { opfsCache } from '../store/browser/opfs-cache';
import { openRunDatabase, type RunDatabase, type RunSummary } from '../store/browser/run-database';
import type { Access, Report, Reported } from './protocol';
import { type Home, service } from './service';

const report = (reported: Reported): void => self.postMessage({ reported } satisfies Report);

let opened: Promise<RunDatabase> | undefined;
const database = (): Promise<RunDatabase> => (opened ??= openRunDatabase());

async function named(run: string): Promise<RunSummary | undefined> {
  const found = (await (await database()).list()).find(({ name }) => name === run);
  if (found?.problem) throw new InputError(found.problem);
  return found;
}

async function savedFiles(run?: string): Promise<File[]> {
  const found = run === undefined ? undefined : await named(run);
  const inputs = found ? await (await database()).inputs(found.id) : [];
  return inputs.map(({ name, bytes }) => new File([bytes as Bytes], name));
}

async function find(run: string): ReturnType<Home<File>['find']> {
  const found = await named(run);
  return found?.checkpoints.length ? (await database()).store(found.id) : undefined;
}

function homeWith({ hubToken, hubEndpoint, endpointKey }: Access, bundledFiles: Record<string, string>): Home<File> {
  const spawn = (name: string): Worker => new Worker(location.href, { type: 'module', name });
  const platform = workerPlatform({
    spawnSimulator: () => spawn('simulator'),
    spawnThread: () => spawn('simd'),
    onThreadLost(cause) {
      const message = `A simd thread failed (${cause}), so the work is slower.`;
      report({ event: 'warning', step: 0, code: 'thread-lost', message });
    },
    publicUrl: (path) => bundledFiles[path],
    hub: { token: hubToken, endpoint: hubEndpoint },
  });
  const { rememberAddresses, checkAddressGiven } = givenAddresses(opfsCache, 'on this site');
  return {
    rememberAddresses,
    platform: {
      ...platform,
      endpointKey,
      serverAccess: BROWSER_ACCESS,
      checkAddress: checkAddressGiven,
      openRun: async (run) => (await find(run)) ?? Promise.reject(new InputError(`There is no trained run "${run}".`)),
    },
    find,
    lock: async (run) => (await database()).lock(`named ${run}`),
    async read(given, data, run) {
      const files = data ?? (await savedFiles(run));
      if (!Array.isArray(files) || !files.every((file) => file instanceof File))
        throw new InputError('In a browser, the option data is a list of File objects.');
      const config = { ...given, data: files.map(({ name }) => name) };
      checkDataGiven(config, (wanted) => `Pass a file of ${wanted} in the option data.`);
      let inputs: DataFile[] = [];
      const read = async (legacy: boolean): Promise<Dataset> => {
        const converted = await storedInputs(files, config, legacy);
        if (!legacy) inputs = converted;
        return readDataset(converted, legacy);
      };
      const dataset = await datasetOfRun(read, run === undefined ? undefined : await find(run));
      checkAllUsed(config, dataset);
      return {
        config,
        dataset,
        async create(name) {
          const [runs, unstarted] = [await database(), await named(name)];
          if (unstarted) await runs.delete(unstarted.id); // it failed before its first checkpoint
          return runs.store(await runs.create(inputs, { config, dataSha256: datasetSha256(dataset) }, name));
        },
      };
    },
  };
}

const api = {
  admit(access: Access, bundledFiles: Record<string, string>): void {
    Object.assign(api, service(homeWith(access, bundledFiles), report));
  },
};
exposeToPage(api);
