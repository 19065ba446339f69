/** Code that the host calls into again and again, such as a user's environment. It is a sparse image. */
import type { Json } from '../core/json';
import { uniformStream } from '../core/seed';
import type { Budgets } from './budgets';
import { type Host, type Interpreter, sharedInterpreter } from './interpreter';
import type { Image } from './machine';

export interface ProgramOptions {
  now: number;
  budgets: Budgets;
}

/** Answers the code's `apis.host.<name>(value)`. */
export type Listener = (name: string, value: Json | undefined) => Json | undefined;

export class Program {
  static async open(options: ProgramOptions, key: number): Promise<Program> {
    const interpreter = await sharedInterpreter();
    return new Program(interpreter, interpreter.fresh, options, uniformStream(key));
  }

  private constructor(
    private readonly interpreter: Interpreter,
    private image: Image,
    private readonly options: ProgramOptions,
    private readonly random: () => number,
  ) {}

  /** The bytes that a copy takes, and that each `run` moves. */
  get size(): number {
    return this.image.bytes.length;
  }

  /** A copy that shares nothing with this one. `key` decides its `Math.random`. */
  fork(key: number, budgets = this.options.budgets): Program {
    const image = { ...this.image, bytes: this.image.bytes.slice() };
    return new Program(this.interpreter, image, { ...this.options, budgets }, uniformStream(key));
  }

  /**
   * Stack traces show the script as `name`. `listener` hears each printed line under the name `print`.
   * Throws a `BudgetError`, or what the script left uncaught; a syntax error has its place as its `cause`.
   */
  run(name: string, text: string, listener: Listener): void {
    let uncaught: Error | undefined;
    const host: Host = {
      apps: () => [],
      apis: () => [],
      call: (_app, api, value) => listener(api, value),
      print: (line) => void listener('print', line),
      random: this.random,
      finish(error, stack) {
        if (error !== undefined) uncaught ??= new Error(error, { cause: stack });
      },
    };
    const { now, budgets } = this.options;
    this.image = this.interpreter.run(this.image, { name, text, echo: false }, host, now, budgets, true);
    if (uncaught) throw uncaught;
  }
}
