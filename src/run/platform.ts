import type { RunConfig } from '../core/config';
import type { ModelSource } from '../core/model-source';
import type { ServerAccess } from '../core/outside';
import type { RunStore } from '../core/run-store';
import type { WorkerHandle } from '../rollout/watched-worker';
import type { JsonCache } from '../tensor/device';
import type { ThreadSetup } from '../tensor/simd/board';

/** The groups of settings that have a `url`. */
export type AddressSetting = 'env' | 'endpoint';

/** All that differs between a browser and Node. */
export interface Platform {
  cores: number;
  /** A phone or a tablet. */
  handheld?: boolean;
  gpu(): Promise<GPU | undefined>;
  /** Keeps the kernels that timing chose for each GPU. */
  choiceCache?: JsonCache;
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
  /** Refuses an address that a user's environment would contact, unless she gave or confirmed it. */
  checkAddress?(config: RunConfig, group: AddressSetting): Promise<void>;
}
