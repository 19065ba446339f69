/** Whole steps of the real training loop: rollouts, the update and the checkpoint. */
import type { RunConfig } from '../../core/config';
import { NO_DATA } from '../../core/dataset';
import type { Learner } from '../../core/policy';
import { resolveConfig } from '../../core/settings';
import type { Simulator } from '../../core/trajectory';
import { loadPolicy } from '../../model/policy';
import { memoryStore } from '../../store/memory-store';
import type { Backend } from '../../tensor/backend';
import { train } from '../../train/train';
import { readChatFiles } from '../chat-files';
import { CURRICULA, METHODS } from '../methods';
import type { Platform } from '../platform';
import { SimulatorPool } from '../pool';
import { PRESETS } from '../presets';
import { type Ready, repeating } from './side';

/** Steps and nothing else. The rate is too low to change what is sampled, so every round is the same kind of work. */
export const ONLY_STEPS = {
  steps: 1000,
  tracedGroups: 0,
  optimizer: { learningRate: 1e-8 },
  eval: { every: 0, test: false },
};

export async function steps(
  config: RunConfig,
  backend: Backend,
  simulator: Simulator,
  learner: Learner,
): Promise<Ready> {
  const parts = {
    about: { backend: backend.name, device: backend.description, model: config.model },
    simulator,
    learner,
    method: METHODS[config.method],
    curriculum: CURRICULA[config.curriculum],
    store: memoryStore(),
  };
  const events = train(config, parts, new AbortController().signal);
  async function until(name: 'progress' | 'step'): Promise<void> {
    for (let next = await events.next(); !next.done; next = await events.next()) {
      if (next.value.event === 'step' && !(next.value.metrics.trained_trajectories > 0))
        throw new Error('A step had nothing to learn from, so its time says nothing.');
      if (next.value.event === name) return;
    }
    throw new Error('The run ended before the benchmark did.');
  }
  await until('progress');
  return { amount: config.tasksPerStep * config.groupSize, run: repeating(() => until('step')) };
}

export async function assistantSteps(
  backend: Backend,
  platform: Platform,
  tasksPerStep: number,
  groupSize: number,
): Promise<Ready> {
  const config = resolveConfig([PRESETS.assistant, ONLY_STEPS, { tasksPerStep, groupSize }]);
  const source = await platform.openModel(config.model);
  const policy = await loadPolicy(source, config, backend, { episodes: tasksPerStep * groupSize });
  const setup = { config, dataset: NO_DATA, chatFiles: await readChatFiles(source) };
  const pool = new SimulatorPool(setup, platform.spawnSimulator, policy.sampler);
  return {
    ...(await steps(config, backend, pool, policy.learner)),
    dispose() {
      pool.close();
      policy.dispose();
    },
  };
}
