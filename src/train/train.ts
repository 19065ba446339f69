/** The one training loop. The page and the command line both run this. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import type { RunEvent } from '../core/events';
import { derive } from '../core/seed';
import { type Fault, type Group, graded, isFault, type Simulator } from '../core/trajectory';
import { rewardsToLearn } from '../rl/rewards';
import { Diagnosis } from './diagnosis';
import { tasksOf } from './evaluate';
import { HeldOut } from './held-out';
import { spacedSteps } from './kept-steps';
import { learn } from './learn';
import { episodeMetrics, groupMetrics, secondsSince } from './metrics';
import type { Parts } from './parts';
import { tokenMetrics, traceStep } from './trace';
import { warmStart } from './warm-start';
import { stepWarnings } from './warnings';

/** Goes on from the store's last checkpoint, if it has one. Aborting loses only the step under way. */
export async function* train(config: RunConfig, parts: Parts, signal: AbortSignal): AsyncGenerator<RunEvent> {
  const { simulator, learner, store } = parts;
  const began = performance.now();
  const tasks = await tasksOf(simulator, 'train');
  const heldOut = await HeldOut.open(config, parts);
  const diagnosis = new Diagnosis();
  diagnosis.hear(await store.outline());
  async function* review(step: number): AsyncGenerator<RunEvent> {
    yield* heldOut.evaluateIfDue(step, signal);
    const warnings = diagnosis.warnings(heldOut.done);
    if (warnings.length > 0) await store.append(warnings);
    yield* warnings;
  }
  const resumedFrom = (await store.steps()).at(-1);
  yield { event: 'start', ...parts.about, resumedFrom };

  let checkpoint = resumedFrom === undefined ? undefined : await store.checkpoint(resumedFrom);
  if (checkpoint) learner.restore(checkpoint.learner);
  else {
    const events = yield* warmStart(config, parts, tasks, signal);
    checkpoint = { step: 0, learner: await learner.snapshot(), loop: {} };
    await store.commit(checkpoint, events, []);
    yield* events;
  }
  const curriculum = parts.curriculum(tasks, config.seed, checkpoint.loop.curriculum);
  let idleSteps = Number(checkpoint.loop.idleSteps ?? 0);
  yield* review(checkpoint.step);

  for (let step: number = checkpoint.step + 1; step <= config.steps; step++) {
    const stepBegan = performance.now();
    const progress = { event: 'progress', done: step - 1, total: config.steps } as const;
    yield { ...progress, phase: 'rollout' };
    const { groups, faults } = await rollGroups(config, simulator, curriculum.next(config.tasksPerStep), step, signal);

    const passed = groups.map(({ trajectories }) => trajectories.map(({ outcome }) => outcome.success));
    yield { ...progress, phase: 'learn', passed };
    const rewarded = rewardsToLearn(groups, config.reward, derive(config.seed, 'shuffle', step));
    const { metrics: learned, advantages } = await learn(config, parts, rewarded, step, signal);
    idleSteps = learned.trained_trajectories > 0 ? 0 : idleSteps + 1;

    yield { ...progress, phase: 'sync', passed };
    const episodes = await traceStep(config, parts, { step, groups, rewarded, advantages }, signal);
    const trajectories = groups.flatMap((group) => group.trajectories);
    const metrics = {
      ...episodeMetrics(trajectories, faults),
      ...groupMetrics(groups),
      ...tokenMetrics(episodes),
      ...learned,
    };
    const events: RunEvent[] = [
      { event: 'step', step, seconds: secondsSince(stepBegan), metrics },
      episodes,
      ...stepWarnings(step, metrics, faults, idleSteps),
    ];
    checkpoint = { step, learner: await learner.snapshot(), loop: { curriculum: curriculum.state(), idleSteps } };
    const keep = [0, heldOut.bestStep ?? 0, step - 1, ...spacedSteps(step, config.keptCheckpoints)];
    await store.commit(checkpoint, events, keep);
    diagnosis.hear(events);
    yield* events;
    yield* review(step);
  }

  const { buffer, byteOffset, byteLength } = checkpoint.learner.weights;
  const weightsSha256 = bytesToHex(sha256(new Uint8Array(buffer, byteOffset, byteLength)));
  yield {
    event: 'done',
    step: checkpoint.step,
    seconds: secondsSince(began),
    weightsSha256,
    bestStep: heldOut.bestStep,
  };
}

/** `groupSize` attempts at each task. Faults are set aside, so that no baseline or divisor counts them. */
async function rollGroups(
  { groupSize, seed, rollout }: RunConfig,
  simulator: Simulator,
  tasks: readonly Task[],
  step: number,
  signal: AbortSignal,
): Promise<{ groups: Group[]; faults: Fault[] }> {
  const jobs = tasks
    .flatMap((task) => Array<Task>(groupSize).fill(task))
    .map((task, index) => ({ task, key: derive(seed, 'rollout', step, index), temperature: rollout.temperature }));
  const rollouts = await simulator.roll(jobs, signal);
  const groups = tasks.map((task, index) => ({
    task,
    trajectories: graded(rollouts.slice(index * groupSize, (index + 1) * groupSize)),
  }));
  return { groups: groups.filter((group) => group.trajectories.length > 0), faults: rollouts.filter(isFault) };
}
