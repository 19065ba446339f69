/** What it takes to play an episode of a stored run again: what it began with, and its turns as they were sampled. */
import type { ChatFormat } from '../core/chat';
import type { Message, Outcome, Split } from '../core/environment';
import { InputError } from '../core/errors';
import { type Transcript, turnTexts } from '../core/events';
import type { Json, JsonObject } from '../core/json';
import type { RunStore } from '../core/run-store';
import { heldOutCarry, type Method } from '../rl/method';
import type { Actor } from '../rollout/episode';
import { asCompletion, typedTurn } from '../rollout/scripted';

export type RecordStore = Pick<RunStore, 'steps' | 'checkpoint' | 'episodes'>;

/** Names an episode of a run, together with its task. */
export interface EpisodePlace {
  step: number;
  split: Split;
  /** Among the step's episodes. An evaluation needs none, since it plays each task once. */
  index?: number;
}

export interface Recorded {
  transcript: Transcript;
  /** What it began with, such as a library of skills. */
  carry?: Json;
}

/** What a held-out episode began with at `step`. If the checkpoint is gone, the step's episodes show the same state. */
export async function carryAt(step: number, method: Method, store: RecordStore): Promise<Json | undefined> {
  if (!method.state) return undefined;
  const kept = (await store.steps()).includes(step);
  const state = kept ? (await store.checkpoint(step)).loop : await store.episodes(step, 'train');
  return heldOutCarry(method, (state ?? {}) as JsonObject);
}

/** `replay` plays an episode to its end, for a method in which one episode begins with what another left. */
export async function readRecorded(
  task: string,
  { step, split, index }: EpisodePlace,
  { method, store }: { method: Method; store: RecordStore },
  replay: (earlier: Recorded) => Promise<Outcome>,
): Promise<Recorded> {
  const { episodes = [] } = (await store.episodes(step, split)) ?? {};
  const at = index ?? episodes.findIndex((each) => each.task === task);
  if (episodes[at]?.task !== task)
    throw new InputError(`The run no longer has this episode of step ${step}. Fork another from Inspect.`);
  if (split !== 'train') return { transcript: episodes[at], carry: await carryAt(step, method, store) };
  const inTraining = async (place: number): Promise<Recorded> => ({
    transcript: episodes[place],
    carry: await method.rollout?.carryOf?.(place, episodes.length, async (other) => replay(await inTraining(other))),
  });
  return inTraining(at);
}

/** How many of `turns`, from the first, are still those of the transcript. */
export function unchangedTurns(transcript: Transcript, turns: readonly string[]): number {
  const recorded = turnTexts(transcript);
  const changed = turns.findIndex((turn, index) => turn !== recorded[index]);
  return changed < 0 ? turns.length : changed;
}

/** Takes the transcript's first `count` turns, and then leaves the episode to `then`. */
export function replaying(transcript: Transcript, count: number, chat: ChatFormat, then: Actor): Actor {
  const [texts, { trace }] = [turnTexts(transcript), transcript];
  let taken = 0;
  return async (context, maxTokens, tools, messages) => {
    const turn = taken++;
    if (turn >= count) return then(context, maxTokens, tools, messages);
    // An evaluation keeps no tokens.
    if (!trace) return { ...typedTurn(texts[turn], chat, tools), text: texts[turn] };
    const [start, length] = trace.turns[turn];
    const tokens = Int32Array.from(trace.tokens.slice(start, start + length));
    return { ...asCompletion(tokens), stop: chat.stopTokens.includes(tokens[length - 1]) ? 'stop' : 'length' };
  };
}

/** Whether `played` has the transcript's opening, and its first `count` turns with their replies. */
export function hasSamePast({ messages }: Transcript, count: number, played: readonly Message[]): boolean {
  const turnStarts = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  return messages
    .slice(0, turnStarts[count])
    .every(({ role, content }, index) => role === played[index]?.role && content === played[index].content);
}
