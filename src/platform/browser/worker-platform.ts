/** The platform in a browser's worker, given where its code and its public files lie. */

import { InputError } from '../../core/errors';
import type { WorkerHandle } from '../../rollout/watched-worker';
import type { Platform } from '../../run/platform';
import { importedSource, isImportedName } from '../../store/browser/imported-models';
import { opfsCache } from '../../store/browser/opfs-cache';
import { openRunDatabase } from '../../store/browser/run-database';
import { bundledSource, isBundledName } from '../../store/bundled';
import { jsonEntries } from '../../store/file-cache';
import type { HubAccess } from '../../store/hub/client';
import { hubSource } from '../../store/hub/hub-source';
import type { ThreadSetup } from '../../tensor/simd/board';
import { isHandheld } from './handheld';
import { whyNoThreads } from './threads';
import { onWorkerError } from './worker-errors';

export interface Surroundings {
  spawnSimulator(): Worker;
  spawnThread(): Worker;
  /** A run goes on without a thread that fails to start, only more slowly. */
  onThreadLost(cause: string): void;
  publicUrl(path: string): string | URL;
  hub: HubAccess;
}

export function workerPlatform(surroundings: Surroundings): Platform {
  async function readPublicFile(path: string): Promise<Uint8Array> {
    const response = await fetch(surroundings.publicUrl(path)).catch(() => {
      throw new InputError(
        `The site cannot be reached, and this browser has no copy of ${path} yet. Go online, and try again.`,
      );
    });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  }

  function spawnSimulator(): WorkerHandle {
    const worker = surroundings.spawnSimulator();
    return {
      endpoint: worker,
      onDeath: (listener) => onWorkerError(worker, listener),
      terminate: () => worker.terminate(),
    };
  }

  // A nested worker starts only while its parent's event loop turns. Nothing waits for one: it joins in when it is up.
  function spawnThread(setup: ThreadSetup): void {
    const thread = surroundings.spawnThread();
    onWorkerError(thread, surroundings.onThreadLost);
    thread.postMessage(setup);
  }

  return {
    cores: navigator.hardwareConcurrency || 1,
    handheld: isHandheld(),
    gpu: async () => navigator.gpu,
    choiceCache: jsonEntries(opfsCache()),
    spawnThread: whyNoThreads() ? undefined : spawnThread,
    spawnSimulator,
    openRun: async (id) => (await openRunDatabase()).store(id),
    async openModel(name, revision) {
      if (isBundledName(name)) return bundledSource(name, readPublicFile);
      if (isImportedName(name)) return importedSource(name);
      return hubSource(name, { ...surroundings.hub, revision, cache: opfsCache() });
    },
  };
}
