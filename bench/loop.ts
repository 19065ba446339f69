/**
 * `npm run bench:loop [-- BACKEND]`: on the `assistant` preset under Node, how long the sampler waits for the simulator, and
 * what ten times the rollouts cost. See docs/reference/performance.md.
 */

import { startBackend } from '../src/run/session';
import { resolveConfig } from '../src/settings/resolve';
import { assistantSteps } from '../src/speed/steps';
import { interleave, summarise } from '../src/speed/timing';
import { platform } from '../test/support/program';

const ROUNDS = 5;
const TASKS = [16, 160];

const backend = await startBackend(resolveConfig([{ model: '-', backend: process.argv[2] ?? 'simd' }]), platform);
const sides: Awaited<ReturnType<typeof assistantSteps>>[] = [];
// With as many tasks as the larger step takes, so that it has no more to share than the smaller.
for (const tasksPerStep of TASKS)
  sides.push(await assistantSteps(backend, platform, { tasksPerStep, syntheticTasks: 88 }));
for (const side of sides) await side.run(2).then(side.waiting);
const timers = sides.map((side) => async (): Promise<number> => {
  const began = performance.now();
  await side.run(1);
  return performance.now() - began;
});
const times = (await interleave(timers, ROUNDS, true)).map(summarise);
for (const [i, { amount, waiting }] of sides.entries())
  console.log(JSON.stringify({ event: 'loop', episodes: amount, ms: times[i], samplerIdle: waiting() }));
console.log(
  JSON.stringify({ event: 'scaling', device: backend.description, times: times[1].median / times[0].median }),
);
process.exit();
