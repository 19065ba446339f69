/** The platform in a browser, as seen from the trainer worker. */
import { importedSource, isImportedName } from '../../store/browser/imported-models';
import { opfsCache } from '../../store/browser/opfs-cache';
import { openRunDatabase } from '../../store/browser/run-database';
import { bundledSource, isBundledName } from '../../store/bundled';
import { hubSource } from '../../store/hub/hub-source';
import type { ThreadSetup } from '../../tensor/simd/board';
import type { Platform, WorkerHandle } from '../platform';
import { onWorkerError } from './worker-errors';

/** Fixed when the page is built, so that no link can choose where weights come from. */
const HUB_ENDPOINT: string | undefined = import.meta.env.VITE_HF_ENDPOINT;

/** A built worker lies in `assets/`, one folder below the page. */
async function readPublicFile(path: string): Promise<Uint8Array> {
  const response = await fetch(new URL(`${import.meta.env.DEV ? '/' : '../'}${path}`, location.href));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

function spawnSimulator(): WorkerHandle {
  const worker = new Worker(new URL('./simulator-worker.ts', import.meta.url), { type: 'module', name: 'simulator' });
  return {
    endpoint: worker,
    onDeath: (listener) => onWorkerError(worker, listener),
    terminate: () => worker.terminate(),
  };
}

/** A run goes on without a thread that fails to start, only more slowly. */
export function browserPlatform(onThreadLost: (cause: string) => void): Platform {
  // A nested worker starts only while its parent's event loop turns. Nothing waits for one: it joins in when it is up.
  const spawnThread = (setup: ThreadSetup): void => {
    const thread = new Worker(new URL('./simd-worker.ts', import.meta.url), { type: 'module', name: 'simd' });
    onWorkerError(thread, onThreadLost);
    thread.postMessage(setup);
  };
  return {
    cores: navigator.hardwareConcurrency || 1,
    gpu: async () => navigator.gpu,
    spawnThread: crossOriginIsolated ? spawnThread : undefined,
    spawnSimulator,
    openRun: async (id) => (await openRunDatabase()).store(id),
    async openModel(name, revision) {
      if (isBundledName(name)) return bundledSource(name, readPublicFile);
      if (isImportedName(name)) return importedSource(name);
      return hubSource(name, { revision, cache: opfsCache(), endpoint: HUB_ENDPOINT });
    },
  };
}
