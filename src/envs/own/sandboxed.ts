/** A user's file in QuickJS. */
import { messageOf } from '../../core/errors';
import type { Json } from '../../core/json';
import { derive } from '../../core/seed';
import { BudgetError, DEFAULT_BUDGETS, Program } from '../../sandbox';
import type { Listener } from '../../sandbox/program';
import { STRUCTURED_CLONE } from './clone';
import { HARNESS, MAX_TASKS } from './harness';
import type { Runtime } from './runtime';
import { compile, errorAt, firstOwnLine, type Source } from './source';

/** For each call of one of her functions. */
const BUDGETS = { ...DEFAULT_BUDGETS, instructions: 100_000_000, memory: 32 * 2 ** 20 };
/** For her file's top level, and for a list of tasks. */
const LOADING_BUDGETS = { ...BUDGETS, instructions: 1_000_000_000, memory: 64 * 2 ** 20 };
const TOO_MUCH = `Look for a loop that never ends, or make fewer tasks: at most ${MAX_TASKS}, in 64 MiB.`;
const NEEDS_TRUST = 'To run this file as an ordinary Node module, pass --trust';
export const NOW = Date.parse('2025-01-01T00:00:00Z');
/** What stack traces call her file. */
const SCRIPT = 'authored';

const START = `{
  async function importFile(library) {
    function require(name) {
      if (name === 'rehearse/env') return library;
      throw new Error('"' + name + '" cannot be imported in the sandbox. ${NEEDS_TRUST}');
    }
    const module = { exports: {} };
    const file = globalThis.$file;
    delete globalThis.$file;
    await file(require, module, module.exports);
    return module.exports;
  }
  globalThis.structuredClone = ${STRUCTURED_CLONE};
  Object.defineProperty(globalThis, '$serve', { value: (${HARNESS})(apis.host, importFile)() });
}`;

function lineIn(source: Source, stack: string): number | undefined {
  const lines = [...stack.matchAll(new RegExp(`\\b${SCRIPT}:(\\d+)`, 'g'))].map(([, line]) => Number(line));
  return firstOwnLine(source, lines);
}

export class Sandboxed implements Runtime {
  readonly maxRequests = 200;

  static async open(source: Source): Promise<Runtime> {
    const script = await compile(source);
    const program = await Program.open({ now: NOW, budgets: LOADING_BUDGETS }, derive(0, 'file'));
    program.run('harness', START, () => undefined);
    try {
      program.run(SCRIPT, script, () => undefined);
    } catch (error) {
      const remedy = messageOf(error).includes('import.meta') ? `. ${NEEDS_TRUST}` : '';
      throw errorAt(source, lineIn(source, String((error as Error).cause)), messageOf(error) + remedy);
    }
    return new Sandboxed(source, program, true);
  }

  private constructor(
    private readonly source: Source,
    private readonly program: Program,
    private readonly hasTasks: boolean,
  ) {}

  get size(): number {
    return this.program.size;
  }

  /** A copy, so that even her top-level variables are never shared. */
  fork(key: number): Sandboxed {
    return new Sandboxed(this.source, this.program.fork(key), this.hasTasks);
  }

  /** Each call moves a copy's whole memory, so that must not hold the tasks. */
  async forEpisodes(forget: (copy: Runtime) => Promise<void>): Promise<Runtime> {
    const copy = this.fork(0);
    await forget(copy);
    // A file that keeps much must still leave its episodes room.
    const { memory } = copy.size > BUDGETS.memory / 2 ? LOADING_BUDGETS : BUDGETS;
    return new Sandboxed(this.source, copy.program.fork(0, { ...BUDGETS, memory }), false);
  }

  serve(request: Json, listener: Listener): void {
    this.program.run('harness', '$serve()', (name, value) => (name === 'request' ? request : listener(name, value)));
  }

  /** There are no timers here, so nothing more can happen. */
  async wait(): Promise<void> {
    throw new Error('it waits for a promise that never settles');
  }

  placeOf(stack: string): { line?: number } {
    return { line: lineIn(this.source, stack) };
  }

  remedyFor(error: unknown): string {
    return this.hasTasks && error instanceof BudgetError ? `. ${TOO_MUCH}` : '';
  }
}
