/** The part of the check before training that loads the model: memory, signal and the time of a step. It saves nothing. */
import { isInputError } from '../core/errors';
import { derive, shuffled } from '../core/seed';
import { graded, isFault, sequenceOf } from '../core/trajectory';
import { imitation } from '../rl/losses';
import { METHODS } from '../rl/registry';
import { asConfigured } from '../rl/rewards';
import { sum } from '../rl/statistics';
import { type Job, type Session, withSession } from '../run/session';
import type { Checkup, Report } from './checkup';
import { episodeIn, signalIn } from './signal';

const MAX_GROUPS = 4;

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const began = performance.now();
  return [await work(), (performance.now() - began) / 1000];
}

function duration(seconds: number): string {
  return seconds < 600 ? `${Number(seconds.toPrecision(2))} s` : `${Math.round(seconds / 60)} min`;
}

async function tryModel(
  { config, signal }: Job,
  { simulator, policy, backend }: Session,
  report: Report,
  hasTools: boolean,
): Promise<void> {
  const { seed, groupSize, tasksPerStep, rollout, steps } = config;
  const all = shuffled(await simulator.tasks('train'), derive(seed, 'trial'));
  const tasks = all.slice(0, Math.min(MAX_GROUPS, tasksPerStep));
  const jobs = tasks
    .flatMap((task) => Array.from({ length: groupSize }, () => task))
    .map((task, i) => ({ task, key: derive(seed, 'trial', i), temperature: rollout.temperature }));
  const [rollouts, rolling] = await timed(() => simulator.roll(jobs, signal));
  const lost = rollouts.filter(isFault);
  if (lost.length > 0) {
    const text = `The environment fails in ${lost.length} of the model’s ${jobs.length} episodes:\n${lost[0].fault}`;
    report({ name: 'faults', status: 'fail', text });
  }
  // The trial asks no judge, so it has only the environment's own reward.
  const reward = config.reward.judge ? { ...config.reward, parts: 'reward=1' } : config.reward;
  const groups = tasks
    .map((_, g) => graded(rollouts.slice(g * groupSize, (g + 1) * groupSize)).map((each) => asConfigured(each, reward)))
    .filter((group) => group.length > 0);
  if (groups.length === 0) return;
  report(signalIn({ groups, config, hasTools }));
  report(episodeIn({ groups, config, hasTools }));

  const batch = groups[0].filter(({ turns }) => turns.length > 0).map(sequenceOf);
  if (batch.length === 0) return;
  const tokens = sum(batch.map(({ targets }) => targets.length));
  const [, learning] = await timed(() =>
    policy.learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, tokens), signal),
  );
  const step = tasksPerStep * (rolling / tasks.length + learning * (config.epochs ?? METHODS[config.method].epochs));
  const text = `A step takes roughly ${duration(step)} on ${backend.name}, and the run ${duration(step * steps)}, without the warm start and evaluations.`;
  report({ name: 'time', status: 'note', text });
}

export async function runTrial(
  job: Job,
  report: Report,
  { hasTools = false }: Pick<Checkup, 'hasTools'>,
): Promise<void> {
  let loaded = false;
  try {
    await withSession(job, undefined, (session) => {
      loaded = true;
      const text = `The model, its optimiser and an episode of ${job.config.rollout.maxTokens} tokens fit on ${session.backend.description}.`;
      report({ name: 'memory', status: 'pass', text });
      return tryModel(job, session, report, hasTools);
    });
  } catch (error) {
    if (loaded || !isInputError(error)) throw error;
    report({ name: error.message.includes('is too large') ? 'memory' : 'model', status: 'fail', text: error.message });
  }
}
