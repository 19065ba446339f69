/** The one training loop. The page and the command line both run this. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import type { RunEvent } from '../core/events';
import { derive } from '../core/seed';
import { type Fault, type Group, graded, isFault, type Simulator } from '../core/trajectory';
import { shuffleRewards } from '../rl/shuffle-rewards';
import { tasksOf } from './evaluate';
import { HeldOut } from './held-out';
import { learn } from './learn';
import { episodeMetrics, groupMetrics, secondsSince, transcripts } from './metrics';
import type { Parts } from './parts';
import { warmStart } from './warm-start';
import { stepWarnings } from './warnings';

/** Goes on from the store's last checkpoint, if it has one. Aborting loses only the step under way. */
export async function* train(config: RunConfig, parts: Parts, signal: AbortSignal): AsyncGenerator<RunEvent> {
  const { simulator, learner, store } = parts;
  const began = performance.now();
  const tasks = await tasksOf(simulator, 'train');
  const heldOut = await HeldOut.open(config, parts);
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
  yield* heldOut.evaluateIfDue(checkpoint.step, signal);

  for (let step: number = checkpoint.step + 1; step <= config.steps; step++) {
    const stepBegan = performance.now();
    yield { event: 'progress', phase: 'rollout', done: step - 1, total: config.steps };
    const { groups, faults } = await rollGroups(config, simulator, curriculum.next(config.tasksPerStep), step, signal);

    yield { event: 'progress', phase: 'learn', done: step - 1, total: config.steps };
    const rewarded = config.reward.shuffle ? shuffleRewards(groups, derive(config.seed, 'shuffle', step)) : groups;
    const learned = await learn(config, parts, rewarded, step, signal);
    idleSteps = learned.trained_trajectories > 0 ? 0 : idleSteps + 1;

    const trajectories = groups.flatMap((group) => group.trajectories);
    const metrics = { ...episodeMetrics(trajectories, faults), ...groupMetrics(groups), ...learned };
    const events: RunEvent[] = [
      { event: 'step', step, seconds: secondsSince(stepBegan), metrics },
      { event: 'episodes', step, split: 'train', episodes: transcripts(trajectories) },
      ...stepWarnings(step, metrics, faults, idleSteps),
    ];
    checkpoint = { step, learner: await learner.snapshot(), loop: { curriculum: curriculum.state(), idleSteps } };
    await store.commit(checkpoint, events, [0, heldOut.bestStep ?? 0, step - 1]);
    yield* events;
    yield* heldOut.evaluateIfDue(step, signal);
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
