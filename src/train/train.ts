/** The one training loop. The page and the command line both run this. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { maxSampled, type RunConfig } from '../core/config';
import type { RunEvent } from '../core/events';
import { checkBeforeSaving, checkBeforeUsing } from '../core/finite';
import type { Checkpoint } from '../core/run-store';
import { derive } from '../core/seed';
import type { Trajectory } from '../core/trajectory';
import { rewardUnder, stateOf } from '../rl/method';
import { rewardsToLearn } from '../rl/rewards';
import { Diagnosis } from './diagnosis';
import { HeldOut } from './held-out';
import { spacedSteps, thinned } from './kept-steps';
import { learn } from './learn';
import { episodeMetrics, groupMetrics, secondsSince } from './metrics';
import type { Parts } from './parts';
import { recover } from './recover';
import { rollStep } from './roll';
import { tokenMetrics, traceStep } from './trace';
import { trainingTasks } from './training-tasks';
import { warmStart } from './warm-start';
import { isIdle, stepWarnings } from './warnings';

const OTHER_REMEDIES = 'lower optimizer.maxGradNorm, or raise optimizer.epsilon.';

/** Goes on from the store's last checkpoint, if it has one. Aborting loses only the step under way. */
export async function* train(config: RunConfig, parts: Parts, signal: AbortSignal): AsyncGenerator<RunEvent> {
  const { simulator, learner, method, store } = parts;
  const began = performance.now();
  const recovered = await recover(store);
  const tasks = await trainingTasks(config, simulator);
  const heldOut = await HeldOut.open(config, parts);
  const diagnosis = new Diagnosis();
  diagnosis.hear(await store.outline());
  async function* review(at: Checkpoint): AsyncGenerator<RunEvent> {
    yield* heldOut.evaluateIfDue(at, signal);
    const warnings = diagnosis.warnings(heldOut.done);
    if (warnings.length > 0) await store.append(warnings);
    yield* warnings;
  }
  const resumedFrom = (await store.steps()).at(-1);
  yield { event: 'start', ...parts.about, resumedFrom };
  yield* recovered;

  let checkpoint: Checkpoint | undefined = resumedFrom === undefined ? undefined : await store.checkpoint(resumedFrom);
  if (checkpoint) learner.restore(checkBeforeUsing(checkpoint).learner);
  else {
    const events = yield* warmStart(config, parts, tasks, signal);
    checkpoint = { step: 0, learner: await learner.snapshot(), loop: stateOf(method, {}) };
    checkBeforeSaving(checkpoint, `Lower warmStart.learningRate, ${OTHER_REMEDIES}`);
    await store.commit(checkpoint, events, []);
    yield* events;
  }
  const curriculum = parts.curriculum(tasks, config.seed, checkpoint.loop.curriculum);
  let idleSteps = Number(checkpoint.loop.idleSteps ?? 0);
  let state = stateOf(method, checkpoint.loop);
  const rewardOf = (each: Trajectory): number => rewardUnder(method, each, maxSampled(config));
  yield* review(checkpoint);

  for (let step: number = checkpoint.step + 1; step <= config.steps; step++) {
    const stepBegan = performance.now();
    const progress = { event: 'progress', done: step - 1, total: config.steps } as const;
    yield { ...progress, phase: 'rollout' };
    const { played, groups, faults } = await rollStep(config, parts, { curriculum, tasks, step }, signal);
    state = method.state?.update(state, played) ?? state;

    const passed = groups.map(({ trajectories }) => trajectories.map(({ outcome }) => outcome.success));
    yield { ...progress, phase: 'learn', passed };
    const rewarded = rewardsToLearn(groups, config.reward, derive(config.seed, 'shuffle', step), rewardOf);
    const { metrics: learned, ...estimate } = await learn(config, parts, rewarded, step, signal);

    yield { ...progress, phase: 'sync', passed };
    const episodes = {
      ...(await traceStep(config, parts, { step, groups, rewarded, estimate }, signal)),
      ...method.state?.shown?.(state),
    };
    const trajectories = played.flatMap((group) => group.trajectories);
    const metrics = {
      ...episodeMetrics(trajectories, faults),
      ...groupMetrics(played),
      ...tokenMetrics(episodes),
      ...learned,
    };
    idleSteps = isIdle(metrics, method.needs === 'teacher') ? idleSteps + 1 : 0;
    const events: RunEvent[] = [
      { event: 'step', step, seconds: secondsSince(stepBegan), metrics },
      ...thinned([episodes], config),
      ...stepWarnings(step, metrics, faults, idleSteps),
    ];
    const loop = { curriculum: curriculum.state(), idleSteps, ...state };
    checkpoint = { step, learner: await learner.snapshot(), loop };
    const keep = [0, heldOut.bestStep ?? 0, step - 1, ...spacedSteps(step, config.keptCheckpoints)];
    checkBeforeSaving(
      checkpoint,
      `The run stays at step ${step - 1}. In a new one, lower optimizer.learningRate, ${OTHER_REMEDIES}`,
    );
    await store.commit(checkpoint, events, keep);
    diagnosis.hear(events);
    yield* events;
    yield* review(checkpoint);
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
