/** The platform under Node: `worker_threads`, folders and Dawn. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { isAbsolute } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { WorkerHandle } from '../../rollout/watched-worker';
import type { Platform } from '../../run/platform';
import { bundledSource, isBundledName } from '../../store/bundled';
import { jsonEntries } from '../../store/file-cache';
import { hubSource } from '../../store/hub/hub-source';
import { folderCache } from '../../store/node/folder-cache';
import { folderSource } from '../../store/node/folder-source';
import { folderStore } from '../../store/node/folder-store';
import { endpointOf } from './endpoint';
import { checkAddressGiven } from './given-addresses';
import { nodeServerAccess } from './server-access';
import { setV8Flags } from './v8-flags';

/** Kept for the life of the process: Dawn frees its devices when this is collected. */
let dawn: GPU | undefined;

/** Only the first call's `flags` count. */
export async function loadDawn(flags: string[] = []): Promise<GPU | undefined> {
  if (dawn) return dawn;
  const binding = await import('webgpu').catch(() => undefined); // an optional dependency
  if (!binding) return undefined;
  dawn = binding.create(flags);
  Object.assign(globalThis, binding.globals);
  if (typeof navigator === 'undefined') Object.assign(globalThis, { navigator: {} });
  Object.defineProperty(navigator, 'gpu', { value: dawn, configurable: true });
  return dawn;
}

function isFolderName(model: string): boolean {
  return isAbsolute(model) || model.startsWith('.') || existsSync(model);
}

export function workerHandle(worker: Worker): WorkerHandle {
  return {
    endpoint: endpointOf(worker),
    onDeath(listener) {
      worker.on('error', (error) => listener(error.message));
      worker.on('exit', (code) => listener(`it exited with code ${code}`));
    },
    terminate: () => void worker.terminate(),
  };
}

/** `program` is a file of the built program; the workers' entries lie beside it. `trust` is the user's `--trust`. */
export function nodePlatform(program: string | URL, { trust = false } = {}): Platform {
  const { revectorizes } = setV8Flags();
  return {
    cores: availableParallelism(),
    revectorizes,
    gpu: loadDawn,
    choiceCache: jsonEntries(folderCache()),
    spawnThread: (workerData) => new Worker(new URL('simd-worker.js', program), { workerData }).unref(),
    spawnSimulator: () => workerHandle(new Worker(new URL('simulator-worker.js', program), { workerData: { trust } })),
    openRun: async (folder) => folderStore(folder),
    endpointKey: process.env.REHEARSE_API_KEY || undefined,
    serverAccess: nodeServerAccess(trust),
    checkAddress: trust ? undefined : checkAddressGiven,
    async openModel(name, revision) {
      if (isBundledName(name))
        return bundledSource(
          name,
          async (path) => new Uint8Array(await readFile(new URL(`../../public/${path}`, program))),
        );
      if (isFolderName(name)) return folderSource(name);
      return hubSource(name, {
        revision,
        cache: folderCache(),
        endpoint: process.env.HF_ENDPOINT || undefined,
        token: process.env.HF_TOKEN || undefined,
      });
    },
  };
}
