/**
 * Runs scripts in QuickJS, through its C interface.
 *
 * The handles of quickjs-emscripten keep state outside the module's memory, and swallow errors that pass through a
 * callback. Here all state is in the image, and a throw from the host or a trap ends the turn at once.
 */
import { QuickJSFFI } from '@jitl/quickjs-wasmfile-release-sync/ffi';
import type { Json } from '../core/json';
import type { Budgets } from './budgets';
import { type Image, Machine } from './machine';
import { PRELUDE } from './prelude';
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
  /** The script has ended, and its last value is printed. */
  finish(error?: string): undefined;
}

/** The interface's own types tell each kind of pointer from the others. To this file they are all numbers. */
type Ffi = Record<keyof QuickJSFFI & `QTS_${string}`, (...args: (number | string | boolean)[]) => number>;

/** `JS_EVAL_FLAG_ASYNC`: a global script may use `await`, and gives a promise of `{ value }`. */
const ASYNC_SCRIPT = 1 << 7;

export class Interpreter {
  /** The state in which every shell starts. */
  readonly fresh: Image;
  private readonly ffi: Ffi;
  private readonly runtime: number;
  private readonly context: number;
  private readonly follow: number;
  /** Room for three pointers. */
  private readonly scratch: number;
  private host?: Host;

  static async start(): Promise<Interpreter> {
    return new Interpreter(await Machine.start());
  }

  private constructor(private readonly machine: Machine) {
    const ffi = new QuickJSFFI(machine.module) as unknown as Ffi;
    this.ffi = ffi;
    const callFunction = (_asyncify: unknown, _context: number, _this: number, count: number, args: number): number =>
      this.answer(count, args);
    Object.assign(machine.module, { callbacks: { callFunction } });
    this.scratch = machine.module._malloc(12);
    this.runtime = ffi.QTS_NewRuntime();
    // The meter bounds the stack. QuickJS's own check throws an error that the code could catch.
    ffi.QTS_RuntimeSetMaxStackSize(this.runtime, 0);
    this.context = ffi.QTS_NewContext(this.runtime, 0);
    this.follow = this.apply(this.evaluate(PRELUDE, 0), [ffi.QTS_NewFunction(this.context, 'host', 0, false, 1)]);
    this.fresh = machine.save();
  }

  /** Runs a script, and every promise job that it starts. Gives the next state; a throw leaves `image` as it was. */
  run(image: Image, script: Script, host: Host, now: number, budgets: Budgets): Image {
    const { ffi, context, machine } = this;
    this.host = host;
    machine.now = now;
    machine.runFrom(image, budgets, () => {
      const result = this.evaluate(script.text, ASYNC_SCRIPT);
      const thrown = ffi.QTS_ResolveException(context, result);
      const flags = [!thrown, script.echo].map((flag) => (flag ? ffi.QTS_GetTrue() : ffi.QTS_GetFalse()));
      const following = this.apply(this.follow, [thrown || result, ...flags]);
      for (const value of [following, result, thrown]) if (value) ffi.QTS_FreeValuePointer(context, value);
      while (ffi.QTS_IsJobPending(this.runtime)) {
        ffi.QTS_FreeValuePointer(context, ffi.QTS_ExecutePendingJob(this.runtime, -1, this.scratch));
      }
    });
    return machine.save(image === this.fresh ? undefined : image);
  }

  /** The prelude's `host`. Its reply is `[]`, `[value]` or `[null, message]`. */
  private answer(count: number, args: number): number {
    const [name, ...values] = Array.from({ length: count }, (_, index) =>
      this.jsonAt(this.ffi.QTS_ArgvGetJSValueConstPointer(args, index)),
    );
    const host = this.host as unknown as Record<string, (...values: unknown[]) => unknown>;
    const value = host[name as keyof Host](...values);
    const reply = value instanceof Refusal ? [null, value.message] : value === undefined ? [] : [value];
    return this.withText(JSON.stringify(reply), (text) => this.ffi.QTS_NewString(this.context, text));
  }

  private jsonAt(value: number): Json | undefined {
    const pointer = this.ffi.QTS_GetString(this.context, value);
    const text = this.machine.module.UTF8ToString(pointer as never);
    this.ffi.QTS_FreeCString(this.context, pointer);
    return text === 'undefined' ? undefined : JSON.parse(text);
  }

  private evaluate(code: string, flags: number): number {
    return this.withText(code, (text, length) => this.ffi.QTS_Eval(this.context, text, length, 'turn', 0, flags));
  }

  private apply(callee: number, args: number[]): number {
    new Uint32Array(this.machine.module.HEAPU8.buffer, this.scratch, args.length).set(args);
    return this.ffi.QTS_Call(this.context, callee, this.ffi.QTS_GetUndefined(), args.length, this.scratch);
  }

  private withText(text: string, use: (pointer: number, length: number) => number): number {
    const { module } = this.machine;
    const length = module.lengthBytesUTF8(text);
    const pointer = module._malloc(length + 1);
    module.stringToUTF8(text, pointer as never, length + 1);
    const result = use(pointer, length);
    module._free(pointer);
    return result;
  }
}
