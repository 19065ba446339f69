/** Starts the machinery of a run: the simulator workers, the backend and the model. */

import { readChatFiles } from '../chat/read-files';
import { episodesAtOnce, type RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { RunEvent } from '../core/events';
import type { JsonObject } from '../core/json';
import type { ModelSource } from '../core/model-source';
import type { RunHeader } from '../core/run-store';
import { loadPolicy, type Policy, readShape } from '../model/policy';
import { METHODS } from '../rl/registry';
import { noteText } from '../rollout/dry-run';
import type { SimulatorPool } from '../rollout/pool';
import { checkSameModel } from '../settings/resume';
import { type Backend, openBackend } from '../tensor/backend';
import type { Platform } from './platform';
import { openSimulator } from './simulator';

export interface Job {
  config: RunConfig;
  dataset: Dataset;
  platform: Platform;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

export interface Session {
  backend: Backend;
  policy: Policy;
  simulator: SimulatorPool;
  source: ModelSource;
}

const MAX_THREADS = 8;

/** The model has a critic if its method needs one. */
export function policySettings(config: RunConfig): RunConfig & { critic: boolean } {
  return { ...config, critic: METHODS[config.method].needs === 'values' };
}

export async function startBackend(
  { backend, engine }: { backend: RunConfig['backend']; engine: Pick<RunConfig['engine'], 'threads'> },
  platform: Platform,
  kernelChoice?: JsonObject,
): Promise<Backend> {
  const threads = engine.threads ?? Math.min(MAX_THREADS, platform.cores);
  const { gpu, spawnThread: spawn, revectorizes, choiceCache, handheld } = platform;
  return {
    ...(await openBackend(backend, { gpu, threads, spawn, revectorizes, kernelChoice, choiceCache })),
    handheld,
  };
}

/** For people. It says what became of `engine.arithmetic=int8`, which only `simd` has. */
export function deviceOf({ name, description }: Backend, { engine }: RunConfig): string {
  if (engine.arithmetic === 'f32') return description;
  return `${description}, ${name === 'simd' ? 'int8 arithmetic' : 'f32 arithmetic (only simd has int8)'}`;
}

/** Reports each percent of each file. */
export function loadingProgress(emit: Job['emit']): (file: string, done: number, total: number) => void {
  let shown = '';
  return (file, done, total) => {
    const percent = `${file} ${Math.floor((100 * done) / total)}`;
    if (percent !== shown) emit({ event: 'progress', phase: 'load', detail: file, done, total });
    shown = percent;
  };
}

/** Cheap checks come first, so that bad input is refused before the weights are fetched. */
export async function withSession(
  job: Job,
  stored: RunHeader | undefined,
  use: (session: Session) => Promise<void>,
): Promise<void> {
  const { config, platform, signal, emit } = job;
  const source = await platform.openModel(config.model, config.revision);
  await checkSameModel(stored, source);
  await readShape(source);
  const chatFiles = await readChatFiles(source);
  let backend: Backend | undefined;
  let policy: Policy | undefined;
  const simulator = openSimulator(job, chatFiles, {
    sample: (...args) => (policy as Policy).sampler.sample(...args),
    release: () => policy?.sampler.release(),
  });
  try {
    await simulator.during(signal, () => simulator.tasks('train'));
    for (const note of await simulator.during(signal, () => simulator.reviewData()))
      emit({ event: 'warning', step: 0, code: note.about ?? 'unused-data', message: noteText(note, 3) });
    backend = await startBackend(config, platform, stored?.kernelChoice);
    policy = await loadPolicy(source, policySettings(config), backend, {
      episodes: episodesAtOnce(config),
      onProgress: loadingProgress(emit),
      signal,
    });
    const session = { backend, policy, simulator, source };
    await simulator.during(signal, () => use(session));
  } finally {
    simulator.close();
    policy?.dispose();
    await backend?.dispose();
  }
}
