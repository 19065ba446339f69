import type { Endpoint } from 'comlink';
import type { ModelSource } from '../core/model-source';
import type { ServerAccess } from '../core/outside';
import type { RunStore } from '../core/run-store';
import type { ThreadSetup } from '../tensor/simd/board';

export interface WorkerHandle {
  endpoint: Endpoint;
  /** Comlink's calls hang when a worker dies, so its death must be heard. */
  onDeath(listener: (cause: string) => void): void;
  terminate(): void;
}

/** All that differs between a browser and Node. */
export interface Platform {
  cores: number;
  gpu(): Promise<GPU | undefined>;
  /** Absent where threads cannot share memory. */
  spawnThread?(setup: ThreadSetup): void;
  /** The engine joins pairs of WebAssembly's 128-bit operations into 256-bit ones. */
  revectorizes?: boolean;
  spawnSimulator(): WorkerHandle;
  openModel(name: string, revision?: string): Promise<ModelSource>;
  /** Another run, to read a teacher from. */
  openRun(name: string): Promise<RunStore>;
  /** For `endpoint.url`. It is kept out of the config, so that no run, link or export has it. */
  endpointKey?: string;
  /** For `env.url`. The page grants it only once the user has seen the address. */
  serverAccess?: ServerAccess;
}
