/** Training and evaluation, wired up. The same on every platform. */
import { SPLITS, type Split } from '../core/environment';
import { DeviceLost } from '../core/errors';
import type { RunEvent } from '../core/events';
import type { RunStore } from '../core/run-store';
import { sleep } from '../core/sleep';
import type { Teacher } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import { heldOutCarry } from '../rl/method';
import { CURRICULA, METHODS, STEP_CREDITS } from '../rl/registry';
import { checkCombination, isNewRun } from '../settings/combinations';
import { checkResumable, checkSameTeacher, checkStepsAhead, datasetSha256 } from '../settings/resume';
import type { Backend } from '../tensor/backend';
import { evaluate } from '../train/evaluate';
import { TimeLeft } from '../train/time-left';
import { train } from '../train/train';
import { accessFor, checkJudgeAddress, endpointClient } from './access';
import { specToStore } from './agent-spec';
import { chosenCheckpoint, type StepChoice } from './chosen-step';
import { judged } from './judge';
import { localTeacher } from './local-teacher';
import { deviceOf, type Job, withSession } from './session';

async function teacherFor(job: Job, backend: Backend, client?: EndpointClient): Promise<Teacher | undefined> {
  const { config, dataset, platform } = job;
  if (client && config.warmStart.source === 'endpoint') {
    // It brings the environments along, which otherwise only the simulator workers load.
    const { endpointTeacher } = await import('./endpoint-teacher');
    const { chatFormatOf } = await import('./chat-format');
    const chat = await chatFormatOf(config, platform);
    return endpointTeacher(config, dataset, client, accessFor(job), (text, most) => chat.clip(text, most));
  }
  if ((config.teacher.model ?? config.teacher.run) === undefined) return undefined;
  return localTeacher(job, backend, METHODS[config.method].needs === 'teacher');
}

/** Devices that may be lost in a row, with no step finished between them. */
const MAX_LOSSES = 3;
/** A driver that has been reset takes a moment to come back. The wait grows with each loss in a row. */
const RESET_MS = 1000;

/**
 * Starts a run in `store`, or goes on with the one that is there. The caller holds the store's lock. If the GPU is lost,
 * it goes on from the last checkpoint on a new device.
 */
export async function runTraining(job: Job, store: RunStore): Promise<void> {
  let lost = { step: -1, times: 0 };
  for (;;) {
    try {
      return await trainOnOneDevice(job, store);
    } catch (error) {
      if (!(error instanceof DeviceLost)) throw error;
      const step = (await store.steps()).at(-1) ?? 0;
      lost = { step, times: step === lost.step ? lost.times + 1 : 1 };
      if (lost.times === MAX_LOSSES) throw error;
      const message = 'The GPU device was lost, so the run went on from its last checkpoint on a new one.';
      const warning: RunEvent = { event: 'warning', step, code: 'device-lost', message };
      await store.append([warning]);
      job.emit(warning);
      await sleep(RESET_MS * lost.times ** 2, job.signal);
    }
  }
}

async function trainOnOneDevice(job: Job, store: RunStore): Promise<void> {
  const { config, signal, emit } = job;
  checkCombination(config, { mustLearn: await isNewRun(store) });
  await checkJudgeAddress(job);
  const client = config.warmStart.source === 'endpoint' || config.reward.judge ? endpointClient(job) : undefined;
  const dataSha256 = datasetSha256(job.dataset);
  const lastStep = (await store.steps()).at(-1);
  const stored = lastStep === undefined ? undefined : await store.header();
  if (stored) checkResumable(stored, config, dataSha256);
  if (stored) checkStepsAhead(stored, config, lastStep as number);
  await withSession(job, stored, async ({ backend, policy, simulator, source }) => {
    const events = stored ? await store.outline() : [];
    if (stored) simulator.recall(events);
    const kernelChoice = backend.kernelChoice ?? stored?.kernelChoice;
    const pinned = { ...config, revision: source.revision ?? config.revision };
    const teacher = await teacherFor(job, backend, client);
    checkSameTeacher(stored, teacher?.sha256);
    const modelHashes = await source.hashes?.();
    const agent = await specToStore(config, simulator, stored?.agent);
    const header = { config: pinned, agent, dataSha256, modelHashes, teacherSha256: teacher?.sha256, kernelChoice };
    const timeLeft = new TimeLeft({ config, events, evalTaskSeconds: stored?.evalTaskSeconds });
    const saveHeader = (): Promise<void> => store.setHeader({ ...header, evalTaskSeconds: timeLeft.evalTaskSeconds });
    await saveHeader();
    const parts = {
      about: { backend: backend.name, device: deviceOf(backend, config), model: config.model },
      simulator: client && config.reward.judge ? judged(simulator, client) : simulator,
      learner: policy.learner,
      method: METHODS[config.method],
      stepCredit: STEP_CREDITS[config.stepCredit],
      teacher,
      curriculum: CURRICULA[config.curriculum],
      store,
    };
    try {
      for await (const event of train(config, parts, signal)) {
        emit(timeLeft.hear(event));
        if (event.event === 'eval') await saveHeader();
      }
    } finally {
      teacher?.release();
    }
  });
}

export interface CheckpointChoice {
  store: RunStore;
  step: StepChoice;
}

/** Evaluates a run's checkpoint or, with none, the model as it was shipped. `all` leaves out empty splits. */
export async function runEvaluation(
  job: Job,
  wanted: Split | 'all',
  choice?: CheckpointChoice,
  samples = 1,
): Promise<void> {
  await checkJudgeAddress(job);
  const judge = job.config.reward.judge ? endpointClient(job) : undefined;
  const checkpoint = choice && (await chosenCheckpoint(choice.store, choice.step));
  const header = await choice?.store.header();
  const carry = header && checkpoint && heldOutCarry(METHODS[header.config.method], checkpoint.loop);
  // Whoever names another model asks to try the checkpoint on that one.
  const stored = header && header.config.model !== job.config.model ? { ...header, modelHashes: undefined } : header;
  await withSession(job, stored, async ({ policy, simulator: pool }) => {
    const { name, source } = job.config.env;
    if (choice && header?.config.env.name === name && header.config.env.source === source)
      pool.recall(await choice.store.outline());
    const simulator = judge ? judged(pool, judge) : pool;
    if (checkpoint) policy.learner.restore(checkpoint.learner);
    async function* evaluateAll(): AsyncGenerator<RunEvent> {
      for (const split of wanted === 'all' ? SPLITS : [wanted]) {
        if (wanted === 'all' && (await simulator.tasks(split)).length === 0) continue;
        yield* yield* evaluate(
          job.config,
          simulator,
          split,
          { step: checkpoint?.step ?? 0, carry, samples },
          job.signal,
        );
      }
    }
    for await (const event of evaluateAll()) job.emit(event);
  });
}
