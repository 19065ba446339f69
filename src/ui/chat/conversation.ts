/** A conversation as the page keeps it. An answer goes on when its view is left. */
import { proxy } from 'comlink';
import type { Turn } from '../../agent/exchange';
import { messageOf } from '../../core/errors';
import type { ProgressEvent } from '../../core/events';
import { type Kept, kept } from '../state/kept';
import type { ChatEvent, Question, Side } from '../workers/chat';
import type { ChatConnection } from '../workers/workers';
import { type ChatAgent, endWorker, withWorker } from './agents';

export interface Answer {
  side: Side;
  title: string;
  messages: Turn[];
  notices: string[];
  /** Unset while it is being written, and for good if it was stopped. */
  ended?: boolean;
  /** What it had written of a turn when it was stopped. */
  unfinished?: string;
  error?: string;
}

/** A message from the user, and each side's answer. */
export interface Round {
  text: string;
  answers: Answer[];
}

interface Log {
  rounds: Round[];
  memories: Question['memories'];
  /** Of the agent that has those memories. */
  version?: string;
}

/** What a reload forgets. */
export interface Activity {
  busy?: 'preparing' | 'answering';
  progress?: ProgressEvent;
  draft?: { side: Side; text: string };
  error?: string;
}

/** How long a worker gets to stop by itself, which it cannot do within a download or a slow tool. */
const STOP_GRACE_MS = 3000;

/** By the name of the agent that is at work. */
const stoppers = new Map<string, () => void>();

export const logOf = ({ name }: ChatAgent): Kept<Log> => kept<Log>(`${name}/log`, { rounds: [], memories: {} });
export const activityOf = ({ name }: ChatAgent): Kept<Activity> => kept<Activity>(`${name}/activity`, {}, 'page');

function changeAnswer(agent: ChatAgent, side: Side, change: (answer: Answer) => Partial<Answer>): void {
  const log = logOf(agent).get();
  const last = log.rounds[log.rounds.length - 1];
  const answers = last.answers.map((answer) => (answer.side === side ? { ...answer, ...change(answer) } : answer));
  logOf(agent).set({ ...log, rounds: [...log.rounds.slice(0, -1), { ...last, answers }] });
}

function hear(agent: ChatAgent, event: ChatEvent): void {
  const [activity, log] = [activityOf(agent), logOf(agent)];
  const { busy } = activity.get();
  if (event.event === 'progress') activity.set({ busy, progress: event });
  else if (event.event === 'draft') activity.set({ busy, draft: event });
  else if (event.event === 'notice')
    changeAnswer(agent, event.side, ({ notices }) => ({ notices: [...notices, event.text] }));
  else if (event.event === 'failed') changeAnswer(agent, event.side, () => ({ ended: true, error: event.error }));
  else if (event.event === 'message') {
    changeAnswer(agent, event.side, ({ messages }) => ({ messages: [...messages, event.message] }));
    activity.set({ busy, draft: { side: event.side, text: '' } });
  } else {
    changeAnswer(agent, event.side, () => ({ ended: true }));
    log.set({ ...log.get(), memories: { ...log.get().memories, [event.side]: event.memory } });
  }
}

/** A message may be sent while the model is being prepared, and then takes over. */
async function work(
  agent: ChatAgent,
  busy: Activity['busy'],
  call: (connection: ChatConnection, listener: (event: ChatEvent) => void) => Promise<void>,
): Promise<void> {
  const activity = activityOf(agent);
  let connected: ChatConnection | undefined;
  let grace: ReturnType<typeof setTimeout> | undefined;
  const stopper = (): void => {
    grace ??= setTimeout(() => endWorker(agent), STOP_GRACE_MS);
    connected?.call((remote) => remote.stop()).catch(() => {});
  };
  stoppers.set(agent.name, stopper);
  activity.set({ busy, progress: activity.get().progress });
  const error = await withWorker(agent, async (connection) => {
    if (grace !== undefined) return;
    connected = connection;
    await call(
      connection,
      proxy((event: ChatEvent) => hear(agent, event)),
    );
  }).then(() => undefined, messageOf);
  clearTimeout(grace);
  if (stoppers.get(agent.name) !== stopper) return;
  stoppers.delete(agent.name);
  const { draft } = activity.get();
  if (draft?.text) changeAnswer(agent, draft.side, () => ({ unfinished: draft.text }));
  activity.set({ error: grace === undefined ? error : undefined });
}

export function prepare(agent: ChatAgent, step: number): Promise<void> {
  return work(agent, 'preparing', (connection, listener) =>
    connection.call((remote) => remote.prepare(step, listener)),
  );
}

/** With `remember`, the agent reads the earlier messages too. */
export function send(agent: ChatAgent, text: string, remember: boolean): Promise<void> {
  const { trained, version } = agent;
  const log = logOf(agent).get();
  const memories = remember && log.version === version ? log.memories : {};
  const blank = (side: Side, title: string): Answer => ({ side, title, messages: [], notices: [] });
  const answers = [blank('untrained', 'Untrained'), ...(trained ? [blank('trained', trained.title)] : [])];
  logOf(agent).set({ rounds: [...log.rounds, { text, answers }], memories, version });
  const question = { text, step: trained?.step, memories };
  return work(agent, 'answering', (connection, listener) =>
    connection.call((remote) => remote.send(question, listener)),
  );
}

export function stop({ name }: ChatAgent): void {
  stoppers.get(name)?.();
}
