/**
 * A shell is an image of QuickJS's memory. All shells of a thread take turns on one interpreter, and each turn starts
 * by putting its shell's image back, so no shell can see or disturb another. A turn that is cut short is not saved.
 */
import type { Json } from '../core/json';
import { derive, uniformStream } from '../core/seed';
import { BudgetError, type Budgets, budgetsFrom } from './budgets';
import { codeIn } from './fences';
import { isHostStackOverflow } from './host-stack';
import { type Host, Refusal, sharedInterpreter } from './interpreter';
import type { Image } from './machine';
import { Replay, Waiting } from './replay';
import { type Script, scriptOf } from './script';

/** A mistake of the model's, thrown by `call`. The code sees an `Error` with this message, and may catch it. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
}

export interface ShellOptions {
  /** The names that `Object.keys` lists. Other names reach `call` too. */
  apis: Record<string, readonly string[]>;
  /**
   * Any throw but an `ApiError` is a fault of the environment, and `run` rejects with it. The code never sees a
   * promise, but each one costs a run of the turn so far: see `replay.ts`.
   */
  call(app: string, api: string, args: Json | undefined): Json | undefined | Promise<Json | undefined>;
  /** The clock, in milliseconds since 1970. It stands still. */
  now: number;
  seed: number;
  budgets?: Partial<Budgets>;
}

export interface Observation {
  output: string;
  /** One line. */
  error?: string;
}

export interface Shell {
  run(code: string): Promise<Observation>;
  close(): void;
}

const ERROR_LENGTH = 1000;
const NEVER_SETTLES = 'Error: the code waits for a promise that never settles';
/** QuickJS refuses some sizes without asking for the memory. */
const TOO_LARGE = /^InternalError: (out of memory|string too long)$/;

export async function openShell(options: ShellOptions): Promise<Shell> {
  const budgets = budgetsFrom(options.budgets);
  const interpreter = await sharedInterpreter();
  const random = uniformStream(derive(options.seed, 'shell'));
  let image: Image | undefined = interpreter.fresh;
  return {
    async run(code: string): Promise<Observation> {
      // If another shell's `call` brought us here, its turn must end first.
      await undefined;
      if (!image) throw new Error('The shell is closed');
      const script = scriptIn(code, budgets);
      if (script instanceof Error) return { output: '', error: oneLine(String(script)) };
      for (const replay = new Replay(random); image; replay.rewind()) {
        const turn = new Turn(options, budgets, replay);
        try {
          image = interpreter.run(image, script, turn, options.now, budgets);
        } catch (error) {
          if (error instanceof Waiting) {
            await error.answered;
            continue;
          }
          if (!(error instanceof BudgetError)) throw error;
          turn.breach ??= error;
        }
        return turn.observation();
      }
      throw new Error('The shell was closed during a turn');
    },
    close(): void {
      image = undefined;
    },
  };
}

function scriptIn(text: string, budgets: Budgets): Script | Error {
  if (text.length > budgets.source) return new BudgetError('source');
  try {
    return scriptOf(codeIn(text));
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof BudgetError) return error;
    if (isHostStackOverflow(error)) return new BudgetError('stack');
    throw error;
  }
}

class Turn implements Host {
  /** The first budget to be exceeded. From then on nothing is printed or called, whatever the code catches. */
  breach?: BudgetError;
  private output = '';
  private calls = 0;
  private error: string | undefined = NEVER_SETTLES;

  constructor(
    private readonly options: ShellOptions,
    private readonly budgets: Budgets,
    private readonly replay: Replay,
  ) {}

  random(): number {
    return this.replay.random();
  }

  apps(): string[] {
    return Object.keys(this.options.apis);
  }

  apis(app: string): string[] {
    return Object.hasOwn(this.options.apis, app) ? [...this.options.apis[app]] : [];
  }

  call(app: string, api: string, args: Json | undefined): Json | undefined | Refusal {
    this.stopIfBreached();
    if (++this.calls > this.budgets.calls) return this.refuse('calls');
    try {
      return this.replay.answer(() => this.options.call(app, api, args));
    } catch (error) {
      if (error instanceof ApiError) return new Refusal(error.message);
      throw error;
    }
  }

  print(line: string): undefined | Refusal {
    this.stopIfBreached();
    this.output += `${line}\n`;
    return this.output.length - 1 > this.budgets.output ? this.refuse('output') : undefined;
  }

  finish(error?: string): undefined {
    if (this.error !== undefined && this.error !== NEVER_SETTLES) return;
    this.error = error !== undefined && TOO_LARGE.test(error) ? String(new BudgetError('memory')) : error;
  }

  observation(): Observation {
    const output = clipped(this.output.slice(0, -1), this.budgets.output);
    const error = this.breach ? String(this.breach) : this.error;
    return error === undefined ? { output } : { output, error: oneLine(error) };
  }

  /** An ordinary error lets the turn end in good order, so a model that printed too much keeps its variables. */
  private refuse(budget: 'calls' | 'output'): Refusal {
    this.breach = new BudgetError(budget);
    return new Refusal(this.breach.message);
  }

  private stopIfBreached(): void {
    if (this.breach) throw this.breach;
  }
}

function oneLine(text: string): string {
  const line = clipped(text, ERROR_LENGTH).replace(/\s*[\r\n]\s*/g, ' ');
  return text.length > ERROR_LENGTH ? `${line}…` : line;
}

/** Never cuts a character in two. */
function clipped(text: string, length: number): string {
  return text.length > length ? text.slice(0, length).replace(/[\ud800-\udbff]$/, '') : text;
}
