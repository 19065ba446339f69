/**
 * SQLite's official WebAssembly build, metered, with no operating system behind it.
 *
 * The package's JavaScript is not used. It would give SQLite a file system, and it keeps state of its own that a trap at
 * the end of a budget would leave broken. Here all state is in the module's memory, which is put back before each query.
 */
import { hostFunction } from '../host-function';
import { isHostStackOverflow } from '../host-stack';
import { type Meters, metered } from '../meter';
import { readWasm } from '../read-wasm';

const PAGE = 65_536;
const MEMORY_BYTES = 256 * 2 ** 20;
/** The build's stack has 512 KiB. */
const STACK_BYTES = 384 * 2 ** 10;
const TOO_DEEP = 'stack budget exceeded: the query nests too deeply';
/** The counter has 32 bits. */
export const MAX_INSTRUCTIONS = 2_000_000_000;

/** A query's own failure. Its message is what the model reads. */
export class QueryError extends Error {
  override readonly name = 'QueryError';
}

type Signature = Parameters<typeof hostFunction>[0];

/** SQLite's C functions. Pointers are numbers. */
type CFunctions = Record<`sqlite3_${string}` | '__wasm_call_ctors' | 'malloc', (...args: number[]) => number>;

export class SqliteMachine {
  c!: CFunctions;
  /** Only the pages that get written take up real memory. */
  private readonly memory = new WebAssembly.Memory({ initial: MEMORY_BYTES / PAGE, maximum: MEMORY_BYTES / PAGE });
  readonly bytes = new Uint8Array(this.memory.buffer);
  readonly view = new DataView(this.memory.buffer);
  private meters!: Meters;
  private stackTop = 0;
  private image = new Uint8Array();

  static async start(): Promise<SqliteMachine> {
    const wasm = await readWasm(
      '@sqlite.org/sqlite-wasm/sqlite3.wasm',
      () => new URL('@sqlite.org/sqlite-wasm/sqlite3.wasm', import.meta.url),
    );
    const machine = new SqliteMachine();
    const compiled = await WebAssembly.compile(metered(wasm));
    const { exports } = await WebAssembly.instantiate(compiled, machine.importsOf(compiled));
    machine.c = exports as CFunctions;
    machine.meters = exports as unknown as Meters;
    machine.stackTop = machine.meters.stackPointer.value;
    machine.c.__wasm_call_ctors();
    return machine;
  }

  /** A pointer through which C can call `body`, which returns an integer. */
  functionPointer(parameters: Signature, body: CallableFunction): number {
    const index = this.meters.table.grow(1);
    this.meters.table.set(index, hostFunction(parameters, ['i32'], body));
    return index;
  }

  /** Nothing is ever freed, since the memory is put back whole. */
  allocate(content: Uint8Array): number {
    const pointer = this.c.malloc(content.length);
    this.bytes.set(content, pointer);
    return pointer;
  }

  cString(text: string): number {
    return this.allocate(new TextEncoder().encode(`${text}\0`));
  }

  textAt(pointer: number, length = this.bytes.indexOf(0, pointer) - pointer): string {
    return pointer === 0 ? '' : decoder.decode(this.bytes.subarray(pointer, pointer + length));
  }

  /** Counts work that the host does for SQLite. */
  spend(instructions: number): void {
    this.meters.fuel.value -= instructions;
  }

  refuel(instructions: number): void {
    this.meters.fuel.value = instructions;
  }

  /** The present state becomes the one that `run` starts from. */
  save(): void {
    this.image = this.bytes.slice(0, this.meters.pages.value * PAGE);
  }

  /** Does `work` from the saved state, so that no query can leave a trace for the next. */
  run<Result>(instructions: number, work: () => Result): Result {
    const { meters } = this;
    this.bytes.set(this.image);
    meters.pages.value = this.image.length / PAGE;
    meters.stackPointer.value = this.stackTop;
    meters.stackFloor.value = this.stackTop - STACK_BYTES;
    this.refuel(instructions);
    try {
      return work();
    } catch (error) {
      if (isHostStackOverflow(error)) throw new QueryError(TOO_DEEP);
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      if (meters.fuel.value < 0) throw new QueryError('instruction budget exceeded: the query ran too long');
      if (meters.stackPointer.value < meters.stackFloor.value) throw new QueryError(TOO_DEEP);
      throw error;
    }
  }

  private importsOf(compiled: WebAssembly.Module): WebAssembly.Imports {
    const given: WebAssembly.ModuleImports = {
      memory: this.memory,
      emscripten_resize_heap: (end: number) => this.extendHeap(end >>> 0),
      emscripten_get_heap_max: () => MEMORY_BYTES,
      // The counts that it asks for are zero already.
      environ_sizes_get: () => 0,
      environ_get: () => 0,
      _tzset_js: () => undefined,
      _localtime_js: (seconds: bigint, tm: number) => this.writeUtcTime(seconds, tm),
    };
    const imports: WebAssembly.Imports = {};
    for (const { module, name } of WebAssembly.Module.imports(compiled)) {
      imports[module] ??= {};
      imports[module][name] =
        given[name] ??
        ((): never => {
          throw new Error(`SQLite called ${name}, which its sandbox lacks`);
        });
    }
    return imports;
  }

  private extendHeap(end: number): boolean {
    if (end > MEMORY_BYTES) throw new QueryError('memory budget exceeded');
    this.meters.pages.value = Math.ceil(end / PAGE);
    return true;
  }

  /** Fills the start of C's `struct tm`, so that local time is UTC on every machine. */
  private writeUtcTime(seconds: bigint, tm: number): void {
    const time = new Date(1000 * Number(seconds));
    const clock = [time.getUTCSeconds(), time.getUTCMinutes(), time.getUTCHours()];
    const date = [time.getUTCDate(), time.getUTCMonth(), time.getUTCFullYear() - 1900];
    new Int32Array(this.memory.buffer, tm).set([...clock, ...date]);
  }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
