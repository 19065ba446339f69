/** Everything that a run reports. Events are plain JSON; the page and the command line only show them. */
import type { RunConfig } from './config';
import type { Check, Message, Split } from './environment';

export type Metrics = Record<string, number>;

export interface StartEvent {
  event: 'start';
  backend: 'webgpu' | 'simd' | 'reference';
  /** The backend in words: the adapter or the threads, and why `auto` chose it. */
  device: string;
  model: string;
  /** The step of the checkpoint that this run goes on from, if any. */
  resumedFrom?: number;
}

/** Work under way. Never stored. */
export interface ProgressEvent {
  event: 'progress';
  phase: 'load' | 'warm-start' | 'rollout' | 'learn' | 'sync' | 'eval';
  /** A file's name, or the split being evaluated. */
  detail?: string;
  done: number;
  total: number;
  /** While learning: whether each episode of each group passed. */
  passed?: boolean[][];
  /** Until the whole run ends, evaluations included. It is known once a step has been timed. */
  secondsLeft?: number;
}

export interface WarmStartEvent {
  event: 'warm-start';
  demonstrations: number;
  /** The mean loss a token of each update, in order. */
  losses: number[];
  seconds: number;
}

export interface StepEvent {
  event: 'step';
  step: number;
  seconds: number;
  metrics: Metrics;
}

export interface EvalEvent {
  event: 'eval';
  step: number;
  split: Split;
  /** How many were graded. `metrics.faults` is how many more were left out. */
  tasks: number;
  success: number;
  /** Wilson's 95% interval for `success`. */
  interval: [number, number];
  metrics: Metrics;
  /** Where each task was played several times. `success` is then the mean of the tasks' means, and faults are episodes. */
  samples?: number;
  temperature?: number;
}

/** A training episode as the learner saw it. */
export interface Trace {
  /** Episodes of one group have the same number. */
  group: number;
  /** What it was trained on, after `reward.shuffle` and `reward.offset`. */
  reward: number;
  /** What the method added to the episode's own reward, by what it was for. Left out if rewards were shuffled. */
  bonuses?: Record<string, number>;
  /** The part of `reward` that is `reward.offset`. */
  offset?: number;
  /** Where turns are paid for, what each earned. */
  turnRewards?: number[];
  /** The method refused its group, so it was not trained on. */
  refused?: boolean;
  tokens: number[];
  /** Where in `tokens` the model wrote. */
  turns: [start: number, length: number][];
  /** These have one number for each token that the model wrote. */
  advantages: number[];
  logprobs: number[];
  /** The log-probabilities after the step's update, in the `tracedGroups`. */
  updated?: number[];
  /** The critic's values or the teacher's log-probabilities, where the method has them. */
  scores?: number[];
  /** With `stepCredit`: the advantage that its turns started from. */
  plainAdvantage?: number;
  /** The same for each turn. They differ where turns are paid for. */
  plainAdvantages?: number[];
  /** With `stepCredit`: for each turn, a number shared by the group's turns that began from the same observation. */
  starts?: number[];
  /** For each turn, its edge in the group's graph. Turns on one edge took the same step from the same state. */
  edges?: number[];
}

export interface Transcript {
  task: string;
  messages: Message[];
  reward: number;
  success: boolean;
  checks: Check[];
  changes?: string[];
  stop: string;
  trace?: Trace;
}

export function turnTexts({ messages }: Transcript): string[] {
  return messages.flatMap(({ role, content }) => (role === 'assistant' ? content : []));
}

/** A function that the agent wrote and ran. */
export type Skill = {
  name: string;
  code: string;
  /** Of the tasks in which it ran, the latest last. */
  instructions: string[];
};

/** The episodes behind a step (on `train`) or an evaluation. */
export interface EpisodesEvent {
  event: 'episodes';
  step: number;
  split: Split;
  episodes: Transcript[];
  /** The text of each token in the traces, by its id. */
  vocabulary?: Record<number, string>;
  /** How a training step's advantages were made. A branch may go on with other settings. */
  credit?: Pick<RunConfig, 'method' | 'stepCredit'>;
  /** The run's library after this step, where the method keeps one. */
  skills?: Skill[];
}

/** Something is wrong: the message has the cause and the remedy. */
export interface WarningEvent {
  event: 'warning';
  step: number;
  code: string;
  message: string;
}

export interface DoneEvent {
  event: 'done';
  step: number;
  seconds: number;
  weightsSha256: string;
  /** The checkpoint that did best on `dev`. */
  bestStep?: number;
}

/** From `pretrain`, at each checkpoint. It is no part of a run. */
export interface PretrainEvent {
  event: 'pretrain';
  step: number;
  updates: number;
  parameters: number;
  /** Read so far, prompts and replies included. */
  tokens: number;
  /** The mean for each of the assistant's tokens, since the last report. */
  loss: number;
}

export type RunEvent =
  StartEvent | ProgressEvent | WarmStartEvent | StepEvent | EvalEvent | EpisodesEvent | WarningEvent | DoneEvent;

/** The event without its transcripts, if it has any. */
export function outlineOf(event: RunEvent): RunEvent {
  return event.event === 'episodes' ? { event: 'episodes', step: event.step, split: event.split, episodes: [] } : event;
}
