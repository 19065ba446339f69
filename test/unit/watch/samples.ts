/** Runs in folders, written without training. */
import { resolveConfig } from '../../../src/settings/resolve';
import { folderStore } from '../../../src/store/node/folder-store';
import { checkpointAt, HEADER } from '../store/samples';

export const MARKUP = '<img src=x onerror=alert(1)>';

export const configOf = (settings = {}) => resolveConfig([HEADER.config, { steps: 4, eval: { every: 2 } }, settings]);

export const stepAt = (step: number, seconds = 60) => ({
  event: 'step',
  step,
  seconds,
  metrics: { reward: step / 10, episodes: 20, faults: 0 },
});

export const evalAt = (step: number, split: string, success = 0.5, faults = 0) => ({
  event: 'eval',
  step,
  split,
  tasks: (split === 'dev' ? 10 : 30) - faults,
  success,
  interval: [0, 1],
  metrics: { faults },
});

export function episodesAt(step: number, split: string) {
  const messages = [
    { role: 'user', content: MARKUP },
    { role: 'assistant', content: `piña at step ${step}` },
  ];
  const episode = { task: 't', messages, reward: 1, success: step > 0, checks: [], stop: 'done' };
  return { event: 'episodes', step, split, episodes: [episode] };
}

/** Takes a run of four steps to `last`. On `dev` it is best at step 2. */
export async function writeRun(dir: string, last: number) {
  const store = folderStore(dir);
  await store.setHeader({ ...HEADER, config: configOf(), evalTaskSeconds: 6 });
  for (let step = ((await store.steps()).at(-1) ?? -1) + 1; step <= last; step++) {
    await store.commit(checkpointAt(step), step > 0 ? [stepAt(step)] : [], [0, 2, step - 1]);
    if (step % 2 === 0) await store.append([evalAt(step, 'dev', [0.2, 0.9, 0.7][step / 2]), episodesAt(step, 'dev')]);
    if (step % 4 === 0) await store.append([evalAt(step, 'test', step ? 0.75 : 0.1, step ? 2 : 0)]);
  }
  return store;
}
