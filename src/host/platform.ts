import type { Endpoint } from 'comlink';
import type { ModelSource } from '../core/model-source';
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
  spawnSimulator(): WorkerHandle;
  openModel(name: string, revision?: string): Promise<ModelSource>;
}
