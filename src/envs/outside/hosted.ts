/** What the outside environments share: a first contact, seats, and episodes that let go of their server. */
import type { Environment, Episode, Message, Opening, Outcome, Split, Task } from '../../core/environment';
import { InputError, isInputError, messageOf } from '../../core/errors';

/** One episode, in a server's protocol. Anything thrown is a fault. */
export interface Visit {
  start(): Promise<Opening>;
  step(action: Message): Promise<{ reply: Message[]; done: boolean }>;
  grade(): Promise<Outcome>;
  /** Called once, also after a fault. */
  leave(faulted: boolean): Promise<void>;
}

export interface Protocol {
  seats: number;
  /** Throws if the server is not there, or is of another kind. */
  greet(): Promise<unknown>;
  /** What to do about that. */
  remedy: string;
  tasks(split: Split): Promise<Task[]>;
  visit(task: Task, seat: number): Visit;
}

/** Asks until it has one answer, and then keeps it. */
export function remembered<Value>(ask: () => Promise<Value>): () => Promise<Value> {
  let answer: Promise<Value> | undefined;
  return () => {
    answer ??= ask().catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}

function episodeOf(visit: Visit, onLeft: () => void): Episode {
  let fault: { error: unknown } | undefined;
  let outcome: Promise<Outcome> | undefined;
  const leave = remembered(() =>
    visit
      .leave(fault !== undefined)
      .catch(() => {}) // the episode has its grade or its fault already
      .then(onLeft),
  );

  /** After a fault nobody knows the state of the server's world, so it is never graded. */
  async function guarded<Result>(work: () => Promise<Result>): Promise<Result> {
    if (fault) throw fault.error;
    try {
      return await work();
    } catch (error) {
      fault = { error };
      await leave();
      throw error;
    }
  }

  return {
    start: () => guarded(() => visit.start()),
    step: (action) => guarded(() => visit.step(action)),
    finish(): Promise<Outcome> {
      outcome ??= guarded(() => visit.grade()).finally(leave);
      return outcome;
    },
  };
}

export function hostedEnvironment(protocol: Protocol): Environment {
  const greet = remembered(() => protocol.greet());
  const free = Array.from({ length: protocol.seats }, (_, seat) => seat);
  const waiting: ((seat: number) => void)[] = [];

  function giveBack(seat: number): void {
    const next = waiting.shift();
    if (next) next(seat);
    else free.push(seat);
  }

  return {
    async tasks(split: Split): Promise<Task[]> {
      try {
        await greet();
        return await protocol.tasks(split);
      } catch (error) {
        throw isInputError(error) ? error : new InputError(`${messageOf(error)}. ${protocol.remedy}`);
      }
    },
    async open(task, _carry, given): Promise<Episode> {
      if (given !== undefined) return episodeOf(protocol.visit(task, given), () => {});
      const seat = free.shift() ?? (await new Promise<number>((resolve) => waiting.push(resolve)));
      return episodeOf(protocol.visit(task, seat), () => giveBack(seat));
    },
  };
}
