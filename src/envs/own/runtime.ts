/** Where a user's file and the harness around it run: in QuickJS or, with `--trust`, in this thread. */
import type { Json } from '../../core/json';
import type { Listener } from '../../sandbox/program';

export interface Runtime {
  /** In bytes, as far as it is known. */
  readonly size: number;
  /** How often one call may wait for the host. */
  readonly maxRequests: number;
  /** One with no episode of its own yet. `key` decides its `Math.random`, where that is ours to decide. */
  fork(key: number): Runtime;
  /** One for episodes to be forked from. `forget` makes a copy let go of the tasks. */
  forEpisodes(forget: (copy: Runtime) => Promise<void>): Promise<Runtime>;
  /** Hands the harness a request. `listener` hears what comes of it. */
  serve(request: Json, listener: Listener): void;
  /** The code waits for something that the host does not owe it. `heard` settles when it next speaks. */
  wait(heard: Promise<void>): Promise<void>;
  /** The line of her script that a stack trace names, and what else it tells her. */
  placeOf(stack: string): { line?: number; remark?: string };
  /** What to do about an error of the runtime itself, as the end of its message. */
  remedyFor(error: unknown): string;
}
