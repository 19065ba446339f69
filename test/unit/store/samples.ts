/** Small runs and files for the storage tests. A page imports this too. */
import type { RunEvent } from '../../../src/core/events';
import type { Checkpoint, RunHeader, RunStore } from '../../../src/core/run-store';
import { mix } from '../../../src/core/seed';
import { runConfigSchema } from '../../../src/settings/schema';

export const HEADER: RunHeader = { config: runConfigSchema.parse({ model: 'acme/tiny' }), dataSha256: 'abc' };

export function checkpointAt(step: number, length = 5): Checkpoint {
  const array = (sign: number) => new Float32Array(length).map((_, i) => sign * (step + i / 4));
  return {
    step,
    learner: { weights: array(1), firstMoments: array(-1), secondMoments: array(2), updates: 2 * step },
    loop: { best: step, note: 'piña' },
  };
}

export const stepEvent = (step: number): RunEvent => ({ event: 'step', step, seconds: 1, metrics: { reward: step } });

/** Commits a step with its event, keeping step 0. */
export const commitStep = (store: RunStore, step: number, length?: number) =>
  store.commit(checkpointAt(step, length), [stepEvent(step)], [0]);

/** Bytes that do not compress or repeat. */
export function noise(length: number, seed = 1): Uint8Array<ArrayBuffer> {
  return new Uint8Array(length).map((_, i) => mix(i + mix(seed)));
}

/** What `operation` was refused with, as plain data. */
export const refusal = (operation: Promise<unknown>) =>
  operation.then(
    () => 'not refused',
    (error: Error) => `${error.name}: ${error.message}`,
  );

export async function contentsOf(store: RunStore) {
  const steps = await store.steps();
  const checkpoints = await Promise.all(steps.map((step) => store.checkpoint(step)));
  return { header: await store.header(), events: await store.events(), checkpoints };
}

export const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 1000000\n`;
