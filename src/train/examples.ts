/** What a warm start imitates. */
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { Sequence } from '../core/policy';
import { derive, shuffled } from '../core/seed';
import { type Fault, graded, isFault, type Rollout, sequenceOf, type Trajectory } from '../core/trajectory';
import { ONE_EPISODE } from '../rl/method';
import type { Parts } from './parts';

/** Tasks tried at once. A teacher may cost money, so never more are tried than are still wanted. */
const AT_ONCE = 64;

function isExemplary({ outcome, turns }: Trajectory): boolean {
  return (
    outcome.success && outcome.checks.every(({ passed }) => passed) && turns.length > 0 && !turns.some(({ cut }) => cut)
  );
}

async function fromChats({ warmStart, rollout, seed }: RunConfig, { simulator }: Parts): Promise<Sequence[]> {
  const chats = await simulator.chats();
  if (chats.length === 0)
    throw new InputError('The data has no chats to warm-start on. Add a file with rows such as {"messages": […]}.');
  const long = chats.findIndex(({ tokens }) => tokens.length > rollout.maxTokens);
  if (long >= 0) {
    throw new InputError(
      `Chat ${long + 1} of the data has ${chats[long].tokens.length} tokens, and rollout.maxTokens is ${rollout.maxTokens}. Raise that, or leave the chat out.`,
    );
  }
  return shuffled(chats, derive(seed, 'demonstrations')).slice(0, warmStart.demonstrations);
}

/** A teacher's turns are played again in the student's own format and limits, and graded again. */
async function demonstrate(
  config: RunConfig,
  parts: Parts,
  some: Task[],
  all: readonly Task[],
  signal: AbortSignal,
): Promise<Rollout[]> {
  const { simulator, teacher, method } = parts;
  if (config.warmStart.source !== 'solutions' && teacher) {
    const attempts = await teacher.attempt(some, signal);
    const jobs = attempts.flatMap((script, i) => (Array.isArray(script) ? { task: some[i], script } : []));
    return [
      ...attempts.filter((each): each is Fault => !Array.isArray(each)),
      ...(await simulator.demonstrate(jobs, signal)),
    ];
  }
  // The episodes of one rollout share a deployment, so that what the first leaves is right for the next.
  const deployments = some.map(({ id }) =>
    config.warmStart.deployments === 'random' ? derive(config.seed, 'deployment', id) : undefined,
  );
  const byPlace = await (method.rollout ?? ONE_EPISODE).play(some, {
    tasks: all,
    key: derive(config.seed, 'partner'),
    play: (jobs) =>
      simulator.demonstrate(
        jobs.map((job, i) => ({ ...job, deployment: deployments[i] })),
        signal,
      ),
  });
  return some.flatMap((_, i) => byPlace.map((rollouts) => rollouts[i]));
}

/** Up to `warmStart.demonstrations` of them. Each training task is tried at most once. */
export async function examplesFor(
  config: RunConfig,
  parts: Parts,
  tasks: readonly Task[],
  signal: AbortSignal,
): Promise<Sequence[]> {
  const { demonstrations, source } = config.warmStart;
  if (source === 'chats') return fromChats(config, parts);
  const left = shuffled(tasks, derive(config.seed, 'demonstrations'));
  const found: Sequence[] = [];
  let fault: string | undefined;
  while (left.length > 0 && found.length < demonstrations) {
    const rollouts = await demonstrate(
      config,
      parts,
      left.splice(0, Math.min(AT_ONCE, demonstrations - found.length)),
      tasks,
      signal,
    );
    fault ??= rollouts.find(isFault)?.fault;
    found.push(...graded(rollouts).filter(isExemplary).map(sequenceOf));
  }
  parts.teacher?.release();
  if (found.length > 0) return found.slice(0, demonstrations);
  const whose = source === 'solutions' ? 'reference solution' : 'episode of the teacher';
  throw new InputError(
    `There is nothing to warm-start on: ${fault ?? `no ${whose} passes its checks within the limits`}. ` +
      'Raise rollout.maxTokens, rollout.maxTurnTokens or rollout.maxTurns, check that the data holds the answers, or set warmStart.demonstrations=0.',
  );
}
