/** A second model on the student's device, loaded when it is first needed. */

import { readChatFiles } from '../chat/read-files';
import { sha256Hex } from '../core/bytes';
import { episodesAtOnce, type RunConfig } from '../core/config';
import type { Message, Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import type { Checkpoint, RunHeader } from '../core/run-store';
import { type Fault, isFault, type Teacher } from '../core/trajectory';
import { loadPolicy, type Policy, readShape } from '../model/policy';
import { checkSameModel } from '../settings/resume';
import type { Backend } from '../tensor/backend';
import { bestKeptStep, chosenCheckpoint } from './chosen-step';
import { type Job, policySettings } from './session';
import { openSimulator } from './simulator';

interface Identity {
  /** The student's, but for what says which model this is. */
  config: RunConfig;
  header?: RunHeader;
  checkpoint?: Checkpoint;
}

async function identify({ config, platform }: Job): Promise<Identity> {
  const { model, run } = config.teacher;
  if (run === undefined) {
    // An adapter that is never trained changes nothing, so it may as well be the smallest.
    const untrained = { tuning: 'lora', lora: { rank: 1, alpha: 1 }, method: 'loop' } as const;
    const chat = { ...config.chat, template: undefined, toolTemplate: undefined };
    return { config: { ...config, ...untrained, chat, model: model as string, revision: undefined } };
  }
  const store = await platform.openRun(run);
  const [header, steps] = [await store.header(), await store.steps()];
  if (!header || steps.length === 0)
    throw new InputError(`teacher.run is ${run}, which holds no trained run. Name one that does.`);
  const step = (await bestKeptStep(store)) ?? steps[steps.length - 1];
  const { model: own, revision, tuning, baseWeights, lora, chat, method } = header.config;
  const engine = { ...config.engine, arithmetic: header.config.engine.arithmetic };
  return {
    config: { ...config, model: own, revision, tuning, baseWeights, lora, chat, method, engine },
    header,
    checkpoint: await chosenCheckpoint(store, step),
  };
}

async function checkSameTokens(student: ModelSource, teacher: ModelSource): Promise<void> {
  const [ours, theirs] = await Promise.all(
    [student, teacher].map(async (source) =>
      JSON.stringify(JSON.parse((await readChatFiles(source)).tokenizer).model.vocab),
    ),
  );
  if (ours === theirs) return;
  throw new InputError(
    `${teacher.name} has another tokenizer than ${student.name}, so it cannot score the student's tokens. Choose another teacher, or imitate this one with warmStart.source=teacher.`,
  );
}

async function sha256Of(source: ModelSource, checkpoint?: Checkpoint): Promise<string> {
  const weights = checkpoint && (await sha256Hex(new Uint8Array(checkpoint.learner.weights.slice().buffer)));
  return sha256Hex(new TextEncoder().encode(JSON.stringify([await source.hashes?.(), weights])));
}

/** `scores` says whether it will be asked to score the student's tokens. */
export async function localTeacher(job: Job, backend: Backend, scores: boolean): Promise<Teacher> {
  const { platform } = job;
  const { config, header, checkpoint } = await identify(job);
  const source = await platform.openModel(config.model, config.revision);
  await checkSameModel(header, source);
  await readShape(source);
  if (scores) await checkSameTokens(await platform.openModel(job.config.model, job.config.revision), source);
  let policy: Policy | undefined;

  async function load(signal: AbortSignal): Promise<Policy> {
    if (policy) return policy;
    policy = await loadPolicy(source, policySettings(config), backend, { episodes: episodesAtOnce(config), signal });
    if (checkpoint) policy.learner.restore(checkpoint.learner);
    return policy;
  }

  return {
    sha256: scores ? await sha256Of(source, checkpoint) : undefined,
    async attempt(tasks: readonly Task[], signal: AbortSignal): Promise<(Message[] | Fault)[]> {
      const { sampler } = await load(signal);
      const pool = openSimulator({ ...job, config }, await readChatFiles(source), sampler);
      const jobs = tasks.map((task) => ({ task, key: 0, temperature: 0 }));
      const rollouts = await pool.during(signal, () => pool.roll(jobs, signal)).finally(() => pool.close());
      return rollouts.map((rollout) => (isFault(rollout) ? rollout : rollout.turns.map(({ action }) => action)));
    },
    score: async (batch, temperature, signal) => (await load(signal)).learner.score(batch, temperature, signal),
    release(): void {
      policy?.dispose();
      policy = undefined;
    },
  };
}
