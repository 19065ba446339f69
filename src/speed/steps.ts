/** Whole steps of the real training loop: rollouts, the update and the checkpoint. */

import { readChatFiles } from '../chat/read-files';
import { episodesAtOnce, type RunConfig } from '../core/config';
import { NO_DATA } from '../core/dataset';
import type { Learner } from '../core/policy';
import type { Simulator } from '../core/trajectory';
import { loadPolicy } from '../model/policy';
import { CURRICULA, METHODS } from '../rl/registry';
import { SimulatorPool } from '../rollout/pool';
import type { Platform } from '../run/platform';
import { PRESETS } from '../settings/presets';
import { resolveConfig } from '../settings/resolve';
import type { Settings } from '../settings/schema';
import { memoryStore } from '../store/memory-store';
import type { Backend } from '../tensor/backend';
import { train } from '../train/train';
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

/** `waiting` gives the share of the rollouts' time, since it was last asked, in which the sampler had nothing to do. */
export async function assistantSteps(
  backend: Backend,
  platform: Platform,
  settings: Partial<Settings>,
): Promise<Ready & { waiting(): number }> {
  const config = resolveConfig([PRESETS.assistant, ONLY_STEPS, settings]);
  const source = await platform.openModel(config.model);
  const { sampler, learner, dispose } = await loadPolicy(source, config, backend, { episodes: episodesAtOnce(config) });
  const setup = { config, dataset: NO_DATA, chatFiles: await readChatFiles(source) };
  const spent = { sampling: 0, rolling: 0 };
  function timed<Args extends unknown[], Result>(
    name: keyof typeof spent,
    work: (...args: Args) => Promise<Result>,
  ): typeof work {
    return (...args) => {
      const began = performance.now();
      return work(...args).finally(() => {
        spent[name] += performance.now() - began;
      });
    };
  }
  const pool = new SimulatorPool(setup, platform.spawnSimulator, {
    sample: timed('sampling', sampler.sample.bind(sampler)),
    release: () => sampler.release(),
  });
  pool.roll = timed('rolling', pool.roll.bind(pool));
  return {
    ...(await steps(config, backend, pool, learner)),
    waiting() {
      const share = 1 - spent.sampling / spent.rolling;
      [spent.sampling, spent.rolling] = [0, 0];
      return share;
    },
    dispose() {
      pool.close();
      dispose();
    },
  };
}
