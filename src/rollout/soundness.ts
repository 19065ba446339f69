/** What can be found out about an environment without a model's weights. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import { type Environment, type Message, type Outcome, SPLITS, type Split, type Task } from '../core/environment';
import { messageOf } from '../core/errors';
import { isFault } from '../core/trajectory';
import type { CheckResult } from './dry-run';
import { demonstrate } from './scripted';

export interface Finding {
  name: string;
  /** `fail` would spoil a run. `warn` might, or could not be checked. A `note` judges nothing. */
  status: 'pass' | 'warn' | 'fail' | 'note';
  text: string;
}

export interface Play {
  /** All that the model would have read. */
  seen: string;
  outcome: Outcome;
}

/** One task, played by its solution and by doing nothing. */
export interface Played {
  task: Task;
  split: Split;
  solution: Message[];
  solved?: Play;
  idle?: Play;
  fault?: string;
}

/** Of each split, for the slower checks. */
const SAMPLE = 50;
/** The check has failed by then, and a fault may take a whole budget to happen. */
const EQUAL_FAULTS = 5;

export async function play(environment: Environment, task: Task, actions: readonly Message[]): Promise<Play> {
  const episode = await environment.open(task);
  const seen: unknown[] = [await episode.start()];
  for (const action of actions) {
    const { reply, done } = await episode.step(action);
    seen.push(reply);
    if (done) break;
  }
  return { seen: JSON.stringify(seen), outcome: await episode.finish() };
}

async function playBoth(environment: Environment, task: Task, split: Split): Promise<Played> {
  const played: Played = { task, split, solution: [] };
  try {
    played.solution = (await environment.solve?.(task)) ?? [];
    if (played.solution.length > 0) played.solved = await play(environment, task, played.solution);
    played.idle = await play(environment, task, []);
  } catch (error) {
    played.fault = messageOf(error);
  }
  return played;
}

/** Whether the last task is one too many with the same fault. */
export function gaveUp(all: readonly Played[]): boolean {
  const fault = all.at(-1)?.fault;
  return fault !== undefined && all.filter((each) => each.fault === fault).length >= EQUAL_FAULTS;
}

/** Every task, unless it gives up. */
export async function playAll(environment: Environment): Promise<Played[]> {
  const all: Played[] = [];
  const times = new Map<string, number>();
  for (const split of SPLITS) {
    for (const task of await environment.tasks(split)) {
      const played = await playBoth(environment, task, split);
      all.push(played);
      if (played.fault === undefined) continue;
      times.set(played.fault, (times.get(played.fault) ?? 0) + 1);
      if (times.get(played.fault) === EQUAL_FAULTS) return all;
    }
  }
  return all;
}

export function countsOf(all: readonly Played[]): CheckResult {
  const passing = (kind: 'solved' | 'idle'): number => all.filter((each) => each[kind]?.outcome.success).length;
  return { tasks: all.length, solved: passing('solved'), idleSolved: passing('idle') };
}

const inSplit = (all: readonly Played[], wanted: Split): Played[] => all.filter(({ split }) => split === wanted);
const some = (found: readonly Played[], all: readonly Played[]): string =>
  `${found.length} of ${all.length} tasks, such as ${found[0].task.id}`;
const verdicts =
  (name: string) =>
  (status: Finding['status'], text: string): Finding => ({ name, status, text });

export function faults(all: readonly Played[]): Finding {
  const say = verdicts('faults');
  const found = all.filter(({ fault }) => fault !== undefined);
  const ending = gaveUp(all) ? `\nThe check stopped after ${EQUAL_FAULTS} equal faults.` : '';
  if (found.length > 0) return say('fail', `The environment fails on ${some(found, all)}:\n${found[0].fault}${ending}`);
  return say('pass', `All ${all.length} tasks play without an error.`);
}

/** `second` is the same environment, built anew. It plays in the opposite order, to show what episodes share. */
export async function determinism(all: readonly Played[], second: Environment): Promise<Finding> {
  const say = verdicts('determinism');
  const remedy = 'Let nothing but the task and the model’s turns decide what happens.';
  let replayed = 0;
  for (const split of SPLITS) {
    const first = inSplit(all, split);
    if (JSON.stringify(first.map(({ task }) => task)) !== JSON.stringify(await second.tasks(split)))
      return say('fail', `The ${split} tasks differ from one load to the next. ${remedy}`);
    for (const before of first.slice(0, SAMPLE).reverse()) {
      if (JSON.stringify(before) !== JSON.stringify(await playBoth(second, before.task, split)))
        return say('fail', `Task ${before.task.id} goes differently when it is played again. ${remedy}`);
      replayed++;
    }
  }
  return say('pass', `A second load gives the same tasks, and ${replayed} of them play the same again.`);
}

/** The first turn of a solution that was answered with an error, such as a tool's refusal of its arguments. */
function firstError({ solved, solution }: Played): string | undefined {
  const [, ...replies]: Message[][] = JSON.parse((solved as Play).seen);
  const turn = replies.findIndex((reply) => reply.some(({ isError }) => isError));
  if (turn < 0) return undefined;
  const { content, toolCalls: [call] = [] } = solution[turn];
  const action = call ? `${call.name}(${JSON.stringify(call.arguments)})` : JSON.stringify(content);
  return `Its turn ${turn + 1}, ${action.slice(0, 200)}, gets the reply:\n${replies[turn].find(({ isError }) => isError)?.content}`;
}

export function solutions(all: readonly Played[], { warmStart }: RunConfig): Finding {
  const say = verdicts('solutions');
  const tried = all.filter(({ solved }) => solved);
  if (tried.length === 0) {
    if (all.some(({ fault }) => fault)) return say('warn', 'No solution could be played to its end.');
    return warmStart.demonstrations > 0 && warmStart.source === 'solutions'
      ? say(
          'fail',
          'There is no solution for the warm start to imitate. Add solve, choose the preset tools, or set warmStart.demonstrations=0.',
        )
      : say(
          'warn',
          'There is no solution, so nothing shows that the tasks can be passed. A trial of the model will tell.',
        );
  }
  const failed = tried.filter(({ solved }) => !solved?.outcome.success);
  if (failed.length === 0) return say('pass', `The solution passes all ${tried.length} tasks that it was played on.`);
  const missed = failed[0].solved?.outcome.checks.flatMap(({ name, passed }) => (passed ? [] : name)).join(', ');
  const cause = firstError(failed[0]) ?? 'Mend the solution or the reward.';
  return say('fail', `The solution fails ${some(failed, tried)}${missed && ` (on ${missed})`}. ${cause}`);
}

export function idling(all: readonly Played[]): Finding {
  const say = verdicts('idling');
  const passed = all.filter(({ idle }) => idle?.outcome.success);
  if (passed.length > 0) return say('fail', `Doing nothing passes ${some(passed, all)}. Make a reward need the work.`);
  const tried = all.filter(({ idle }) => idle);
  if (tried.length === 0) return say('warn', 'No task could be played to its end.');
  const paid = tried.filter(({ idle }) => (idle as Play).outcome.reward > 0);
  if (paid.length === 0) return say('pass', 'Doing nothing passes no task, and earns nothing.');
  return say(
    'warn',
    `Doing nothing passes no task, but earns a reward on ${some(paid, all)}. A model may settle for it.`,
  );
}

export function overlap(all: readonly Played[]): Finding {
  const say = verdicts('overlap');
  const [train, heldOut] = [inSplit(all, 'train'), all.filter(({ split }) => split !== 'train')];
  const empty = (['dev', 'test'] as const).find((split) => inSplit(all, split).length === 0);
  if (empty) return say('fail', `There are no ${empty} tasks, so a gain cannot be measured. Add more tasks.`);
  const repeats = (keyOf: (played: Played) => string | undefined): Played[] => {
    const known = new Set(train.map(keyOf).filter(Boolean));
    return heldOut.filter((played) => known.has(keyOf(played)));
  };
  const same = repeats(({ task }) => JSON.stringify(task.data));
  if (same.length > 0)
    return say('fail', `Of those held out, ${some(same, heldOut)}, are also in train. Give each split its own.`);
  const alike = repeats(({ solved, solution }) => solved && solved.seen + JSON.stringify(solution));
  if (alike.length > 0)
    return say('warn', `Of those held out, ${some(alike, heldOut)}, read and are solved exactly as one in train.`);
  return say('pass', `None of the ${heldOut.length} held-out tasks is among the ${train.length} of train.`);
}

/** Every prompt must leave room for a turn, and the solutions of a sample should pass within the run's limits. */
export async function context(
  all: readonly Played[],
  environment: Environment,
  chat: ChatFormat,
  limits: RunConfig['rollout'],
  mustFit = true,
): Promise<Finding> {
  const say = verdicts('context');
  let longestPrompt = 0;
  for (const { task, idle } of all) {
    if (!idle) continue;
    const [{ messages, tools }] = JSON.parse(idle.seen);
    const { length } = chat.begin(messages, tools);
    longestPrompt = Math.max(longestPrompt, length);
    if (length + limits.maxTurnTokens > limits.maxTokens) {
      return say(
        'fail',
        `The prompt of ${task.id} has ${length} tokens, which leaves no room for a turn of ${limits.maxTurnTokens} in ${limits.maxTokens}. Shorten it, or raise rollout.maxTokens.`,
      );
    }
  }
  if (longestPrompt === 0) return say('warn', 'No task could be played to its end.');
  let longest = 0;
  const solvable = all.filter(({ solved }) => solved?.outcome.success);
  for (const { task, solution } of SPLITS.flatMap((split) => inSplit(solvable, split).slice(0, SAMPLE))) {
    const rollout = await demonstrate({ task, script: solution }, { environment, chat, limits });
    if (isFault(rollout))
      return say('fail', `Written as the model would write it, ${task.id} fails:\n${rollout.fault}`);
    longest = Math.max(longest, rollout.tokens.length);
    const cut = rollout.turns.some((turn) => turn.cut);
    if (rollout.outcome.success && !cut) continue;
    if (!cut && rollout.stop === 'done')
      return say('fail', `The solution of ${task.id} fails once it is written as the model would write it.`);
    const full = rollout.stop === 'context' || rollout.tokens.length >= limits.maxTokens;
    const limit = full ? 'maxTokens' : cut ? 'maxTurnTokens' : 'maxTurns';
    return say(
      mustFit ? 'fail' : 'warn',
      `The solution of ${task.id} does not fit rollout.${limit}=${limits[limit]}. Raise that.`,
    );
  }
  const solved = longest > 0 ? `, and the longest solved episode of a sample ${longest}` : '';
  return say('pass', `The longest prompt has ${longestPrompt} tokens${solved}. The limit is ${limits.maxTokens}.`);
}
