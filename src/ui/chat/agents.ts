/** Who can be chatted with, and their workers. A worker holds a model, so it lasts only while it is in use. */
import type { ChatConnection } from '../workers/workers';

export interface ChatAgent {
  /** Under which its conversation is kept. */
  name: string;
  /** It changes with the job or the model. What was said to another version is not remembered. */
  version: string;
  /** The checkpoint that answers beside the untrained model, if there is one, and what it is called. */
  trained?: { step: number; title: string };
  connect(signal: AbortSignal): Promise<ChatConnection>;
}

interface Held {
  users: number;
  open?: { connection: Promise<ChatConnection>; ending: AbortController; failure?: unknown };
}

const workers = new Map<string, Held>();

function heldFor({ name, version }: ChatAgent): Held {
  const key = `${name} ${version}`;
  const held = workers.get(key) ?? { users: 0 };
  workers.set(key, held);
  return held;
}

/** Calls under way fail, and the next one starts a new worker. */
export function endWorker(agent: ChatAgent): void {
  const held = heldFor(agent);
  held.open?.ending.abort();
  held.open = undefined;
}

/** Keeps its worker from ending, until the returned function is called. */
export function holdWorker(agent: ChatAgent): () => void {
  const held = heldFor(agent);
  held.users++;
  return () => {
    if (--held.users === 0) endWorker(agent);
  };
}

/** A worker that has failed is ended, so that trying again can work. All its calls fail for the first cause. */
export async function withWorker<Result>(
  agent: ChatAgent,
  work: (connection: ChatConnection) => Promise<Result>,
): Promise<Result> {
  const [held, release] = [heldFor(agent), holdWorker(agent)];
  const ending = new AbortController();
  held.open ??= { connection: agent.connect(ending.signal), ending };
  const { open } = held;
  try {
    return await work(await open.connection);
  } catch (error) {
    if (held.open === open) endWorker(agent);
    open.failure ??= error;
    throw open.failure;
  } finally {
    release();
  }
}
