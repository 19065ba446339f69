/**
 * One instance of QuickJS's WebAssembly, whose whole state can be saved as an image and put back.
 *
 * What depends on the pinned build lives here: the layout of its memory and the minified names of its imports.
 *
 *     | static data | stack, 5 MiB, empty between turns | heap → |
 */
import loadModule from '@jitl/quickjs-wasmfile-release-sync/emscripten-module';
import type { QuickJSFFI } from '@jitl/quickjs-wasmfile-release-sync/ffi';
import { BudgetError, type Budgets, DEFAULT_BUDGETS, LARGEST_BUDGETS } from './budgets';
import { type Span, spansInUse } from './heap-spans';
import { isHostStackOverflow } from './host-stack';
import { type Meters, metered } from './meter';
import { readWasm } from './read-wasm';

const PAGE = 65_536;
const STACK_BYTES = 5 * 2 ** 20;
/** Only the pages that get written take up real memory. */
const MEMORY_PAGES = (6 * 2 ** 20 + LARGEST_BUDGETS.memory) / PAGE;
const IMPORTS = { resizeHeap: 'k', localTime: 'm', setTimeZone: 'n', now: 'p' };
/** The place of `tm_gmtoff` in C's `struct tm`. QuickJS reads no other field. */
const ZONE_OFFSET = 36;

export type EmscriptenModule = Awaited<ReturnType<typeof loadModule>>;

/** The interface's own types tell each kind of pointer from the others. To us they are all numbers. */
export type Ffi = Record<keyof QuickJSFFI & `QTS_${string}`, (...args: (number | string | boolean)[]) => number>;

export interface Image {
  /** The static data, then the heap. The last ends where the heap does. */
  spans: readonly Span[];
  /** What the spans hold, end to end. */
  bytes: Uint8Array;
}

export class Machine {
  /** What `Date.now()` gives inside. */
  now = 0;
  module!: EmscriptenModule;
  /** That of the work under way. */
  heapBudget = 0;
  private readonly memory = new WebAssembly.Memory({ initial: MEMORY_PAGES, maximum: MEMORY_PAGES });
  private readonly bytes = new Uint8Array(this.memory.buffer);
  readonly words = new Uint32Array(this.memory.buffer);
  private meters!: Meters;
  private heapStart = 0;

  static async start(): Promise<Machine> {
    const machine = new Machine();
    const compiled = await WebAssembly.compile(metered(await readQuickJs()));
    machine.module = await new Promise((resolve, reject) => {
      const options = {
        wasmMemory: machine.memory,
        instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void {
          machine.instantiate(compiled, imports).then(done, reject);
        },
      };
      loadModule(options as Parameters<typeof loadModule>[0]).then(resolve, reject);
    });
    return machine;
  }

  get table(): WebAssembly.Table {
    return this.meters.table;
  }

  /** The bytes that a block from `malloc` takes up. The word before it says so, with flags in its low bits. */
  sizeOf(block: number): number {
    return block === 0 ? 0 : this.words[(block >>> 2) - 1] & ~7;
  }

  /** A live view of a block from `malloc`. */
  wordsOf(block: number): Uint32Array {
    return new Uint32Array(this.memory.buffer, block, this.sizeOf(block) / 4 - 1);
  }

  /**
   * Writes over `spare` if that has the right size. A `sparse` image leaves out free memory, so it shrinks when data is
   * dropped. When it is put back, that memory still holds the bytes of other images.
   */
  save(spare?: Image, sparse = false): Image {
    const heap: Span = [this.heapStart, this.meters.pages.value * PAGE];
    const spans: Span[] = [[0, this.heapStart - STACK_BYTES], ...(sparse ? spansInUse(this.words, heap) : [heap])];
    const length = spans.reduce((sum, [start, end]) => sum + end - start, 0);
    const bytes = spare?.bytes.length === length ? spare.bytes : new Uint8Array(length);
    let offset = 0;
    for (const [start, end] of spans) {
      bytes.set(this.bytes.subarray(start, end), offset);
      offset += end - start;
    }
    return { spans, bytes };
  }

  /**
   * Does `work` from the state in `image`. When a budget runs out this throws a `BudgetError`. After any throw
   * QuickJS has been left in mid-step, and its state is not worth saving.
   */
  runFrom(image: Image, budgets: Budgets, work: () => void): void {
    let offset = 0;
    for (const [start, end] of image.spans) {
      this.bytes.set(image.bytes.subarray(offset, offset + end - start), start);
      offset += end - start;
    }
    const [, heapEnd] = image.spans[image.spans.length - 1];
    this.setMeters(heapEnd - this.heapStart, budgets);
    try {
      work();
    } catch (error) {
      if (isHostStackOverflow(error)) throw new BudgetError('stack');
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      if (this.meters.fuel.value < 0) throw new BudgetError('instructions');
      if (this.meters.stackPointer.value < this.meters.stackFloor.value) throw new BudgetError('stack');
      throw error;
    }
  }

  private setMeters(heapBytes: number, budgets: Budgets): void {
    this.meters.stackPointer.value = this.heapStart;
    this.meters.stackFloor.value = this.heapStart - budgets.stack;
    this.meters.fuel.value = budgets.instructions;
    this.meters.pages.value = Math.ceil((this.heapStart + heapBytes) / PAGE);
    this.heapBudget = budgets.memory;
  }

  private async instantiate(compiled: WebAssembly.Module, imports: WebAssembly.Imports): Promise<WebAssembly.Instance> {
    Object.assign(imports.a, {
      [IMPORTS.resizeHeap]: (end: number) => this.extendHeap(end >>> 0),
      [IMPORTS.localTime]: (_time: bigint, tm: number) => this.bytes.fill(0, tm + ZONE_OFFSET, tm + ZONE_OFFSET + 4),
      [IMPORTS.setTimeZone]: () => undefined,
      [IMPORTS.now]: () => this.now,
    });
    const instance = await WebAssembly.instantiate(compiled, imports);
    this.meters = instance.exports as unknown as Meters;
    this.heapStart = this.meters.stackPointer.value;
    this.setMeters(0, DEFAULT_BUDGETS);
    return instance;
  }

  private extendHeap(end: number): boolean {
    if (end - this.heapStart > this.heapBudget) throw new BudgetError('memory');
    const pages = Math.ceil(end / PAGE);
    // Another shell's bytes may lie there.
    this.bytes.fill(0, this.meters.pages.value * PAGE, pages * PAGE);
    this.meters.pages.value = pages;
    return true;
  }
}

function readQuickJs(): Promise<Uint8Array> {
  return readWasm(
    '@jitl/quickjs-wasmfile-release-sync/wasm',
    () => new URL('@jitl/quickjs-wasmfile-release-sync/wasm', import.meta.url),
  );
}
