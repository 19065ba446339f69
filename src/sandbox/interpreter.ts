/**
 * Runs scripts in QuickJS, through its C interface.
 *
 * The handles of quickjs-emscripten keep state outside the module's memory, and swallow errors that pass through a
 * callback. Here all state is in the image, and a throw from the host or a trap ends the turn at once.
 */
import { QuickJSFFI } from '@jitl/quickjs-wasmfile-release-sync/ffi';
import type { Json } from '../core/json';
import type { Budgets } from './budgets';
import { collectInTime } from './collector';
import { type Ffi, type Image, Machine } from './machine';
import { PRELUDE } from './prelude';
import { Rejections } from './rejections';
import type { Script } from './script';

/** A `Refusal` is thrown inside QuickJS as an `Error` that can be caught. */
export class Refusal {
  constructor(readonly message: string) {}
}

/** All that the code inside can reach. */
export interface Host {
  apps(): string[];
  apis(app: string): string[];
  call(app: string, api: string, args: Json | undefined): Json | undefined | Refusal;
  print(line: string): undefined | Refusal;
  random(): number;
  /** The script has ended, and its last value is printed. A rejection that nothing handled comes in a call after that. */
  finish(error?: string, stack?: string): undefined;
}

/** In the order of the prelude's arguments. */
const METHODS = ['apps', 'apis', 'call', 'print', 'random', 'finish'] as const;

/** `JS_EVAL_FLAG_ASYNC`: a global script may use `await`, and gives a promise of `{ value }`. */
const ASYNC_SCRIPT = 1 << 7;

const encoder = new TextEncoder();

let starting: Promise<Interpreter> | undefined;

/** The one interpreter of this thread. */
export function sharedInterpreter(): Promise<Interpreter> {
  starting ??= Interpreter.start().catch((error: unknown) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

export class Interpreter {
  /** The state in which every shell starts. */
  readonly fresh: Image;
  private readonly ffi: Ffi;
  private readonly runtime: number;
  private readonly context: number;
  private readonly follow: number;
  private readonly rejections: Rejections;
  /** Room for the pointers to a call's arguments. */
  private readonly scratch: number;
  private host?: Host;

  static async start(): Promise<Interpreter> {
    return new Interpreter(await Machine.start());
  }

  private constructor(private readonly machine: Machine) {
    const ffi = new QuickJSFFI(machine.module) as unknown as Ffi;
    this.ffi = ffi;
    const callFunction = (
      _async: unknown,
      _context: number,
      _this: number,
      count: number,
      args: number,
      id: number,
    ): number => this.answer(METHODS[id - 1], count, args);
    Object.assign(machine.module, { callbacks: { callFunction } });
    this.scratch = machine.module._malloc(4 * METHODS.length);
    this.runtime = ffi.QTS_NewRuntime();
    collectInTime(machine, this.runtime);
    this.rejections = new Rejections(machine, ffi, this.runtime);
    // The meter bounds the stack. QuickJS's own check throws an error that the code could catch.
    ffi.QTS_RuntimeSetMaxStackSize(this.runtime, 0);
    this.context = ffi.QTS_NewContext(this.runtime, 0);
    const methods = METHODS.map((name, index) => ffi.QTS_NewFunction(this.context, name, 0, false, index + 1));
    this.follow = this.apply(this.evaluate(PRELUDE, 0), methods);
    this.fresh = machine.save();
  }

  /** Runs a script, and every promise job that it starts. Gives the next state; a throw leaves `image` as it was. */
  run(image: Image, script: Script, host: Host, now: number, budgets: Budgets, sparse = false): Image {
    const { ffi, context, machine } = this;
    this.host = host;
    machine.now = now;
    this.rejections.take(); // those of a turn that was cut short point into no image
    machine.runFrom(image, budgets, () => {
      const result = this.evaluate(script.text, ASYNC_SCRIPT, script.name);
      const thrown = ffi.QTS_ResolveException(context, result);
      this.settle(thrown || result, !thrown, script.echo);
      const lost = this.rejections.take();
      if (lost.length > 0) this.settle(lost[0], true, false);
      for (const value of [result, thrown, ...lost, ...this.rejections.take()]) {
        if (value) ffi.QTS_FreeValuePointer(context, value);
      }
    });
    return machine.save(image === this.fresh ? undefined : image, sparse);
  }

  /** Has the prelude follow `result` to its end. */
  private settle(result: number, started: boolean, echo: boolean): void {
    const { ffi, context } = this;
    const flags = [started, echo].map((flag) => (flag ? ffi.QTS_GetTrue() : ffi.QTS_GetFalse()));
    ffi.QTS_FreeValuePointer(context, this.apply(this.follow, [result, ...flags]));
    while (ffi.QTS_IsJobPending(this.runtime)) {
      ffi.QTS_FreeValuePointer(context, ffi.QTS_ExecutePendingJob(this.runtime, -1, this.scratch));
    }
  }

  /** Gives a pointer to the reply, or 0 for `undefined`. */
  private answer(method: keyof Host, count: number, args: number): number {
    const values: unknown[] = [];
    for (let i = 0; i < count; i++) values.push(this.jsonAt(this.ffi.QTS_ArgvGetJSValueConstPointer(args, i)));
    const host = this.host as Record<keyof Host, (...values: unknown[]) => unknown>;
    const value = host[method](...values);
    if (value === undefined) return 0;
    const reply = value instanceof Refusal ? `!${JSON.stringify(value.message)}` : JSON.stringify(value);
    return this.withText(reply, (text) => this.ffi.QTS_NewString(this.context, text));
  }

  private jsonAt(value: number): Json | undefined {
    const pointer = this.ffi.QTS_GetString(this.context, value);
    const text = this.machine.module.UTF8ToString(pointer as never);
    this.ffi.QTS_FreeCString(this.context, pointer);
    return text === 'undefined' ? undefined : JSON.parse(text);
  }

  private evaluate(code: string, flags: number, name = 'turn'): number {
    return this.withText(code, (text, length) => this.ffi.QTS_Eval(this.context, text, length, name, 0, flags));
  }

  private apply(callee: number, args: number[]): number {
    new Uint32Array(this.machine.module.HEAPU8.buffer, this.scratch, args.length).set(args);
    return this.ffi.QTS_Call(this.context, callee, this.ffi.QTS_GetUndefined(), args.length, this.scratch);
  }

  private withText(text: string, use: (pointer: number, length: number) => number): number {
    const { module } = this.machine;
    // Emscripten's own encoder miscounts half a surrogate pair.
    const bytes = encoder.encode(`${text}\0`);
    const pointer = module._malloc(bytes.length);
    module.HEAPU8.set(bytes, pointer);
    const result = use(pointer, bytes.length - 1);
    module._free(pointer);
    return result;
  }
}
