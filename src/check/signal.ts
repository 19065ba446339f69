/** What a trial's episodes say about learning: whether the model ever succeeds and, if not, what stands in its way. */
import type { RunConfig } from '../core/config';
import type { Trajectory, Turn } from '../core/trajectory';
import type { Finding } from './checkup';

export interface Trial {
  groups: readonly Trajectory[][];
  config: RunConfig;
  /** Without tools, a turn with no call is no symptom. */
  hasTools: boolean;
}

interface Symptom {
  shows(episode: Trajectory, trial: Trial): boolean;
  /** Ends the sentence "In 3 of the 8 that fail, …". */
  advice(episodes: readonly Trajectory[], config: RunConfig): string;
}

const MOST_SYMPTOMS = 3;
const MESSAGE_LENGTH = 300;

function short(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > MESSAGE_LENGTH ? `${line.slice(0, MESSAGE_LENGTH)}…` : line;
}

/** A call that was cut off is malformed too, but has another remedy. */
const isMalformed = ({ action, cut }: Turn): boolean => action.malformed !== undefined && !cut;
const isRefused = ({ action, cut, failed }: Turn): boolean => failed && action.malformed === undefined && !cut;
const hasWrongCall = (turn: Turn): boolean =>
  isRefused(turn) && /^Error: (wrong arguments|unknown tool|the arguments of)/m.test(turn.observation);
const hasOtherError = (turn: Turn): boolean => isRefused(turn) && !hasWrongCall(turn);

/** Of the replies to the turns that `picks` takes. */
function commonestReply(episodes: readonly Trajectory[], picks: (turn: Turn) => boolean): string {
  const counts = new Map<string, number>();
  for (const { observation } of episodes.flatMap(({ turns }) => turns.filter(picks)))
    counts.set(observation, (counts.get(observation) ?? 0) + 1);
  const [[reply]] = [...counts].sort((a, b) => b[1] - a[1]);
  return `“${short(reply)}”`;
}

const SYMPTOMS: Symptom[] = [
  {
    shows: ({ turns }) => turns.some(({ cut }) => cut),
    advice: (_, { rollout }) =>
      `a turn is cut off. Raise rollout.maxTurnTokens from ${rollout.maxTurnTokens}, or ask for less text in the system message.`,
  },
  {
    shows: ({ turns }, { hasTools }) =>
      hasTools && turns.every(({ action }) => !action.toolCalls?.length && action.malformed === undefined),
    advice: () =>
      'the model calls no tool. Say in the system message which tool to call first, or choose a model that was trained to call tools.',
  },
  {
    shows: ({ turns }) => turns.some(isMalformed),
    advice: (episodes) =>
      `a call cannot be read, most often with the reply ${commonestReply(episodes, isMalformed)} Give the tools fewer and flatter parameters, or choose a model that was trained to call tools.`,
  },
  {
    shows: ({ turns }) => turns.some(hasWrongCall),
    advice: (episodes) =>
      `a call has a wrong name or wrong arguments, most often with the reply ${commonestReply(episodes, hasWrongCall)} Name tools and parameters as the prompt does, and give an example in the description.`,
  },
  {
    shows: ({ turns }) => turns.some(hasOtherError),
    advice: (episodes) =>
      `the environment reports a mistake, most often ${commonestReply(episodes, hasOtherError)} Let that reply say what to do instead, and see that the model is told each value that it needs.`,
  },
  {
    shows: ({ stop }) => stop === 'turns',
    advice: (_, { rollout }) =>
      `the model runs out of turns. Raise rollout.maxTurns from ${rollout.maxTurns} if the job needs more, or say in the system message how to finish.`,
  },
  {
    shows: ({ stop, turns }) => stop === 'context' || turns.some(({ cramped }) => cramped),
    advice: (_, { rollout }) =>
      `the context is full. Raise rollout.maxTokens from ${rollout.maxTokens}, or shorten the prompt and the replies.`,
  },
];

/** For an episode in which nothing else went wrong. */
const WRONG_RESULT: Symptom = {
  shows: (episode, trial) => !SYMPTOMS.some(({ shows }) => shows(episode, trial)),
  advice(episodes) {
    const missed = episodes.flatMap(({ outcome }) => outcome.checks.filter(({ passed }) => !passed));
    const names = [...new Set(missed.map(({ name }) => name))].slice(0, 5).join(', ');
    return `the model ends without an error, but with the wrong result${names && ` (on ${names})`}. See that the prompt says all that the reward asks for, and that the reward accepts every right result.`;
  },
};

/** The commonest first, each with the failed episodes that show it. */
function symptomsIn(trial: Trial): { symptom: Symptom; episodes: Trajectory[] }[] {
  const failed = trial.groups.flat().filter(({ outcome }) => !outcome.success);
  return [...SYMPTOMS, WRONG_RESULT]
    .map((symptom) => ({ symptom, episodes: failed.filter((episode) => symptom.shows(episode, trial)) }))
    .filter(({ episodes }) => episodes.length > 0)
    .sort((a, b) => b.episodes.length - a.episodes.length);
}

/** Why the rewards within each group are equal, and what would make them differ. */
function evenRewards(episodes: readonly Trajectory[]): string {
  if (episodes.some(({ outcome }) => outcome.success))
    return 'Each task is always passed or always failed. Raise rollout.temperature or groupSize, or add tasks of middling difficulty.';
  const paid = [...new Set(episodes.map(({ outcome }) => Number(outcome.reward.toPrecision(3))))].filter(Boolean);
  return paid.length > 0
    ? `The episodes of a group all earn the same part of the reward (${paid.join(', ')}). Add a reward for the next step of the work, or raise rollout.temperature.`
    : 'No episode earns anything. Add a reward for the first step of the work, or easier tasks.';
}

/** Learning compares the episodes of a group, so only a group whose rewards differ teaches anything. */
export function signalIn(trial: Trial): Finding {
  const { groups, config } = trial;
  const episodes = groups.flat();
  const mixed = groups.filter((group) => new Set(group.map(({ outcome }) => outcome.reward)).size > 1).length;
  const passed = episodes.filter(({ outcome }) => outcome.success).length;
  const seen = `The base model passes ${passed} of ${episodes.length} episodes, and rewards differ in ${mixed} of ${groups.length} groups.`;
  const say = (status: Finding['status'], verdict: string, advice: string[] = []): Finding => ({
    name: 'signal',
    status,
    text: [`${seen} ${verdict}`, ...advice].join('\n  - '),
  });
  if (mixed > 0 && passed > 0) return say('pass', 'RL has something to learn from.');
  if (passed === episodes.length) return say('warn', 'There is nothing left to learn on these. Add harder tasks.');
  const found = symptomsIn(trial)
    .slice(0, MOST_SYMPTOMS)
    .map(
      ({ symptom, episodes: some }) =>
        `In ${some.length} of the ${episodes.length - passed} that fail, ${symptom.advice(some, config)}`,
    );
  if (mixed > 0) return say('warn', 'RL can learn from the partial rewards, but may never reach a success.', found);
  const advice = [...found, evenRewards(episodes)];
  return config.warmStart.demonstrations > 0
    ? say('warn', 'RL depends on the warm start, which this trial leaves out. If rewards stay equal after it:', advice)
    : say('fail', 'RL would learn nothing.', [
        ...advice,
        'Add a warm start (solve, and warmStart.demonstrations), or choose a larger model, if none of that helps.',
      ]);
}

/** One with the commonest symptom. If RL has what it needs, it is one that passes, for her to see that it deserves to. */
export function episodeIn(trial: Trial): Finding {
  const passing = signalIn(trial).status === 'pass' && trial.groups.flat().find(({ outcome }) => outcome.success);
  const { task, outcome, messages } = passing || (symptomsIn(trial)[0]?.episodes[0] ?? trial.groups[0][0]);
  const lines = messages.map(({ role, content }) => `${role}> ${short(content)}`);
  const verdict = outcome.success ? 'passes' : 'fails';
  const heading = `This episode of the task ${task.id} ${verdict}, and earns ${Number(outcome.reward.toPrecision(3))}:`;
  return { name: 'episode', status: 'note', text: [heading, ...lines].join('\n  ') };
}
