/** What rollouts produce, and the simulator that produces them. */
import type { Message, Outcome, Split, Task } from './environment';
import type { Json } from './json';
import type { Sequence, TokenScores } from './policy';

/** One turn of the model: `tokens.subarray(start, start + logprobs.length)`. */
export interface Turn {
  start: number;
  logprobs: Float32Array;
  entropies: Float32Array;
  /** It ran into a token limit before it wrote a stop token. */
  cut: boolean;
  /** The environment's reply reported a mistake. */
  failed: boolean;
  /** The reply was cut to leave room for the next turn. */
  cramped?: boolean;
  /** What it did, as parsed, and the reply that it saw. */
  action: Message;
  observation: string;
  /** Where turns are paid for, its share of the episode's reward. */
  reward?: number;
}

/** Why an episode ended: the environment said so, it used up its turns, or it filled the context. */
export type StopReason = 'done' | 'turns' | 'context';

export interface Trajectory {
  task: Task;
  tokens: Int32Array;
  turns: Turn[];
  /** The same episode for people to read; the model's turns are as it wrote them. */
  messages: Message[];
  stop: StopReason;
  outcome: Outcome;
  /** The version of the weights that made it. */
  version: number;
  /** Where a rollout is a chain of tasks: this one's place in it, and the outcomes of them all. */
  chain?: { place: number; outcomes: Outcome[] };
  /** `reward.offset`. It is kept apart from the reward, so that no discount or early end changes how much of it is paid. */
  offset?: number;
}

/** An episode lost to the environment or the machine. It is counted and left out, and is never a reward of zero. */
export interface Fault {
  task: Task;
  fault: string;
}

/** In the fault of a task whose prompt is too long to be played. */
export const NO_ROOM = 'which leaves the model no room';

export type Rollout = Trajectory | Fault;

export function isFault(rollout: Rollout): rollout is Fault {
  return 'fault' in rollout;
}

export function graded(rollouts: readonly Rollout[]): Trajectory[] {
  return rollouts.filter((rollout): rollout is Trajectory => !isFault(rollout));
}

/** The graded attempts at one task. */
export interface Group {
  task: Task;
  trajectories: Trajectory[];
  /** The method will not learn from it. It is only shown. */
  refused?: boolean;
}

export interface EpisodeJob {
  task: Task;
  key: number;
  temperature: number;
  /** What the episode starts with, such as a library of skills. */
  carry?: Json;
}

export interface DemonstrationJob {
  task: Task;
  carry?: Json;
  /** The turns to take. Left out, they are the reference solution's. */
  script?: Message[];
  /** The key of the random deployment to play it in. Left out, it is played in the run's own. */
  deployment?: number;
}

/** Results come in the order of what was asked for. */
export interface Simulator {
  tasks(split: Split): Promise<Task[]>;
  roll(jobs: readonly EpisodeJob[], signal: AbortSignal): Promise<Rollout[]>;
  /** Up to `count` fresh training tasks, each solvable, not trivial, and unlike any other in any split. */
  generate(count: number, key: number): Promise<Task[]>;
  /** The chats in the data, as the model would have read and written them. */
  chats(): Promise<Sequence[]>;
  /** Plays each script as if the model had written it. */
  demonstrate(jobs: readonly DemonstrationJob[], signal: AbortSignal): Promise<Rollout[]>;
  /** The text of each token. */
  spell(tokens: readonly number[]): Promise<string[]>;
}

/** Another agent to learn from. */
export interface Teacher {
  /** Of the folder and the checkpoint of a teacher that every step depends on. */
  sha256?: string;
  /** Its turns on each task, whether or not they pass. */
  attempt(tasks: readonly Task[], signal: AbortSignal): Promise<(Message[] | Fault)[]>;
  /** Only a local teacher with the student's tokenizer can. */
  score?(batch: readonly Sequence[], temperature: number, signal: AbortSignal): Promise<TokenScores[]>;
  /** Frees what it holds, until it is next used. */
  release(): void;
}

/** A trajectory as the learner takes it: only the tokens that the model sampled are targets. */
export function sequenceOf({ tokens, turns }: Trajectory): Sequence {
  return {
    tokens,
    targets: Int32Array.from(turns.flatMap(({ start, logprobs }) => Array.from(logprobs, (_, i) => start + i))),
  };
}

/** The log-probabilities that the sampler reported, all turns end to end. */
export function sampledLogprobs({ turns }: Trajectory): number[] {
  return turns.flatMap(({ logprobs }) => [...logprobs]);
}
