/** A user's file, loaded in QuickJS. Whatever goes wrong in it is thrown with her file and line. */
import { z } from 'zod';
import { messageOf } from '../../core/errors';
import type { Json } from '../../core/json';
import { derive } from '../../core/seed';
import { ApiError, BudgetError, DEFAULT_BUDGETS, openShell, Program, type Shell } from '../../sandbox';
import { HARNESS, MAX_TASKS } from './harness';
import { lineOfPart, PartError } from './parts';
import { compile, errorAt, type Source } from './source';

/** For each call of one of her functions. */
const BUDGETS = { ...DEFAULT_BUDGETS, instructions: 100_000_000, memory: 32 * 2 ** 20 };
/** For her file's top level, and for a list of tasks. */
const LOADING_BUDGETS = { ...BUDGETS, instructions: 1_000_000_000, memory: 64 * 2 ** 20 };
const TOO_MUCH = `Look for a loop that never ends, or make fewer tasks: at most ${MAX_TASKS}, in 64 MiB.`;
const MAX_RUNS_IN_CALL = 200;
const MAX_SHELLS = 64;
const ROWS_AT_ONCE = 500;
const NOW = Date.parse('2025-01-01T00:00:00Z');
/** What stack traces call her file. */
const SCRIPT = 'authored';

const shellRun = z.object({ id: z.number(), shell: z.number(), code: z.string() });
const failure = z.object({ message: z.string(), stack: z.string() });

export interface Question<Answer> {
  method: string;
  args?: Json[];
  /** The part of her definition, as a message names it. */
  part: string;
  /** What the harness may fetch in parts, since their whole text might not fit beside them. */
  rows?: readonly Json[];
  /** A throw says what is wrong with the value. */
  read(value: Json | undefined): Answer;
}

function lineIn(stack: string): number | undefined {
  const found = new RegExp(`\\b${SCRIPT}:(\\d+)`).exec(stack);
  return found ? Number(found[1]) : undefined;
}

export class Guest {
  /** Each is an image of its own with no APIs, so code in it reaches nothing of hers. */
  private readonly shells = new Map<number, Shell>();

  static async load(source: Source): Promise<Guest> {
    const script = await compile(source);
    const program = await Program.open({ now: NOW, budgets: LOADING_BUDGETS }, derive(0, 'file'));
    program.run('harness', HARNESS, () => undefined);
    try {
      program.run(SCRIPT, script, () => undefined);
    } catch (error) {
      throw errorAt(source, lineIn(String((error as Error).cause)), messageOf(error));
    }
    return new Guest(source, program, 0, true);
  }

  private constructor(
    private readonly source: Source,
    private readonly program: Program,
    private readonly key: number,
    private readonly hasTasks: boolean,
  ) {}

  /** A copy, so that even her top-level variables are never shared. `key` decides its `Math.random`. */
  fork(key: number): Guest {
    return new Guest(this.source, this.program.fork(key), key, this.hasTasks);
  }

  /** A copy for episodes to start from. Each call moves its whole memory, so that must not hold the tasks. */
  async withoutTasks(): Promise<Guest> {
    const copy = this.fork(this.key);
    await copy.ask({ method: 'forgetTasks', part: 'the file', read: () => {} });
    // A file that keeps much must still leave its episodes room.
    const { memory } = copy.size > BUDGETS.memory / 2 ? LOADING_BUDGETS : BUDGETS;
    return new Guest(this.source, copy.program.fork(this.key, { ...BUDGETS, memory }), this.key, false);
  }

  /** In bytes. */
  get size(): number {
    return this.program.size;
  }

  async ask<Answer>({ method, args = [], part, rows = [], read }: Question<Answer>): Promise<Answer> {
    const runs: z.infer<typeof shellRun>[] = [];
    const items: Json[][] = [];
    let line: number | undefined;
    let ending: { result?: Json; failure?: z.infer<typeof failure> } | undefined;
    const serve = (request: Json): void =>
      this.program.run('harness', '$serve()', (name, value) => {
        if (name === 'request') return request;
        if (name === 'rows' && typeof value === 'number') return rows.slice(value, value + ROWS_AT_ONCE);
        if (name === 'enter' && typeof value === 'number') line = value;
        if (name === 'items') items.push(JSON.parse(String(value)));
        if (name === 'result') ending = { result: typeof value === 'string' ? JSON.parse(value) : undefined };
        if (name === 'failure') ending = { failure: failure.parse(value) };
        if (name === 'shell' && runs.push(shellRun.parse(value)) > MAX_RUNS_IN_CALL)
          throw new Error(`it ran code in a shell more than ${MAX_RUNS_IN_CALL} times`);
        return undefined;
      });
    try {
      serve({ method, args });
      // The interpreter does one thing at a time, so her code waits while the model's runs. `serve` may add to `runs`.
      for (const { id, shell, code } of runs) {
        const observation = await (await this.shell(shell)).run(code);
        serve({ method: 'resume', args: [id, { ...observation }] });
      }
      if (!ending) throw new Error('it waits for a promise that never settles');
      if (!ending.failure) return read(items.length > 0 ? items.flat() : ending.result);
      line = lineIn(ending.failure.stack) ?? line;
      throw new Error(ending.failure.message);
    } catch (error) {
      if (error instanceof PartError) line = lineOfPart(await compile(this.source), error);
      const remedy = this.hasTasks && error instanceof BudgetError ? `. ${TOO_MUCH}` : '';
      throw errorAt(this.source, line, `in ${part}: ${messageOf(error)}${remedy}`);
    }
  }

  private async shell(id: number): Promise<Shell> {
    const open = this.shells.get(id);
    if (open) return open;
    if (this.shells.size === MAX_SHELLS) throw new Error(`it opened more than ${MAX_SHELLS} shells in one episode`);
    const shell = await openShell({ apis: {}, call: noApis, now: NOW, seed: derive(this.key, 'shell', id) });
    this.shells.set(id, shell);
    return shell;
  }
}

function noApis(): never {
  throw new ApiError('there are no APIs here.');
}
