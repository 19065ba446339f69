/**
 * Rewrites the WebAssembly of QuickJS or SQLite so that it counts its own work and traps at a limit.
 *
 * QuickJS has an interrupt handler, but asks it only between bytecodes: `Array(2 ** 32 - 1).indexOf(1)` never does.
 * SQLite's progress handler has the same gap, in one `LIKE` on a long text.
 * Counting in the WebAssembly reaches every built-in, and a trap cannot be caught by the code that caused it.
 */
import { joinBytes } from '../core/bytes';

/** What the rewritten module exports. */
export interface Meters {
  /** The stack grows downwards. */
  stackPointer: WebAssembly.Global;
  /** Falls by one at each call and each pass of a loop. Below zero, the module traps. */
  fuel: WebAssembly.Global;
  /** The module traps when a function starts with the stack pointer below this. */
  stackFloor: WebAssembly.Global;
  /** What the module takes for the size of its memory, so that it asks the host before its heap passes that. */
  pages: WebAssembly.Global;
  /** What C's pointers to functions index. */
  table: WebAssembly.Table;
}

const [TABLE, GLOBAL] = [1, 3];
const EXPORTED: (keyof Meters)[] = ['stackPointer', 'fuel', 'stackFloor', 'pages'];
// The stack pointer is the module's only global. Ours follow it.
const [STACK_POINTER, FUEL, STACK_FLOOR, PAGES, SCRATCH] = [0, 1, 2, 3, 4];
const [GLOBAL_SECTION, EXPORT_SECTION, CODE_SECTION] = [6, 7, 10];
const [LOOP, CALL, CALL_INDIRECT, MEMORY_SIZE, PREFIX] = [0x03, 0x10, 0x11, 0x3f, 0xfc];
const [GET, SET, CONST, LESS, ADD, SUBTRACT, SHIFT_RIGHT] = [0x23, 0x24, 0x41, 0x48, 0x6a, 0x6b, 0x76];
const [MEMORY_COPY, MEMORY_FILL] = [10, 11];

/** For the module's start function, which runs before the host can set anything. */
const FIRST_FUEL = 2 ** 21;

const TRAP_IF = [0x04, 0x40, 0x00, 0x0b];
const SPEND = [SUBTRACT, SET, FUEL, GET, FUEL, CONST, 0, LESS, ...TRAP_IF];
const STEP = [GET, FUEL, CONST, 1, ...SPEND];
const CHECK_STACK = [GET, STACK_POINTER, GET, STACK_FLOOR, LESS, ...TRAP_IF];
/** One step for each 16 bytes. The length is the last operand of a copy or a fill. */
const STEP_BY_LENGTH = [SET, SCRATCH, GET, FUEL, GET, SCRATCH, CONST, 4, SHIFT_RIGHT, ...SPEND, GET, SCRATCH];
/** A call also uses the host's stack, which the module cannot see. These bytes of its own stack stand for that. */
const FRAME = [CONST, ...encoded(256)];
const PUSH_FRAME = [GET, STACK_POINTER, ...FRAME, SUBTRACT, SET, STACK_POINTER];
const POP_FRAME = [GET, STACK_POINTER, ...FRAME, ADD, SET, STACK_POINTER];

type Bytes = ArrayLike<number>;

export function metered(wasm: Uint8Array): Uint8Array<ArrayBuffer> {
  const reader = new Reader(wasm);
  const parts: Bytes[] = [reader.take(8)];
  while (!reader.done) {
    const id = reader.byte();
    parts.push([id], sized(meteredSection(id, reader.take(reader.number()))));
  }
  return joinBytes(parts);
}

function meteredSection(id: number, section: Uint8Array): Bytes {
  const reader = new Reader(section);
  const count = reader.number();
  const extended = (items: Bytes[]): Bytes => joinBytes([encoded(count + items.length), reader.rest(), ...items]);
  switch (id) {
    case GLOBAL_SECTION:
      if (count !== 1) throw new Error(`This module has ${count} globals, and the meter expects one`);
      return extended([FIRST_FUEL, 0, 0, 0].map((value) => [0x7f, 1, CONST, ...encoded(value), 0x0b])); // mutable i32
    case EXPORT_SECTION:
      return extended([...EXPORTED.map((name, index) => exported(name, GLOBAL, index)), exported('table', TABLE, 0)]);
    case CODE_SECTION: {
      const bodies = Array.from({ length: count }, () => sized(meteredFunction(reader.take(reader.number()))));
      return joinBytes([encoded(count), ...bodies]);
    }
    default:
      return section;
  }
}

function exported(name: keyof Meters, kind: number, index: number): Bytes {
  return [...sized(new TextEncoder().encode(name)), kind, index];
}

function meteredFunction(body: Uint8Array): Bytes {
  const reader = new Reader(body);
  reader.skipNumbers(2 * reader.number()); // the locals
  const code = [...body.subarray(0, reader.at), ...CHECK_STACK, ...STEP];
  while (!reader.done) {
    const start = reader.at;
    const opcode = reader.byte();
    skipImmediates(opcode, reader);
    const calls = opcode === CALL || opcode === CALL_INDIRECT;
    if (calls) code.push(...PUSH_FRAME);
    if (opcode === PREFIX && body[start + 1] >= MEMORY_COPY) code.push(...STEP_BY_LENGTH);
    if (opcode === MEMORY_SIZE) code.push(GET, PAGES);
    else for (let i = start; i < reader.at; i++) code.push(body[i]);
    if (calls) code.push(...POP_FRAME);
    if (opcode === LOOP) code.push(...STEP);
  }
  return code;
}

/** Knows WebAssembly 1.0 with sign extension, saturating conversions, and copies and fills of memory. */
function skipImmediates(opcode: number, reader: Reader): void {
  const within = (first: number, last: number): boolean => opcode >= first && opcode <= last;
  if (within(0x20, 0x24) || within(0x3f, 0x42) || within(0x02, 0x04) || within(0x0c, 0x0d) || opcode === CALL) {
    reader.skipNumbers(1); // variables, integer constants, blocks and branches
  } else if (within(0x28, 0x3e) || opcode === CALL_INDIRECT) {
    reader.skipNumbers(2); // loads and stores
  } else if (opcode === 0x0e) {
    reader.skipNumbers(reader.number() + 1); // a table of branches
  } else if (within(0x43, 0x44)) {
    reader.take(opcode === 0x43 ? 4 : 8); // float constants
  } else if (opcode === PREFIX) {
    const second = reader.number();
    if (second === MEMORY_COPY || second === MEMORY_FILL) reader.skipNumbers(second === MEMORY_COPY ? 2 : 1);
    else if (second > 7) throw new Error(`The meter does not know the instruction 0xfc ${second}`);
  } else if (!within(0x45, 0xc4) && ![0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b].includes(opcode)) {
    throw new Error(`The meter does not know the instruction 0x${opcode.toString(16)}`);
  }
}

/** Numbers are LEB128: seven bits a byte, the top bit set on all bytes but the last. */
class Reader {
  at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    return this.bytes[this.at++];
  }

  number(): number {
    const byte = this.byte();
    return byte & 128 ? (byte & 127) + 128 * this.number() : byte;
  }

  skipNumbers(count: number): void {
    for (let i = 0; i < count; i++) this.number();
  }

  take(length: number): Uint8Array {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  rest(): Uint8Array {
    return this.take(this.bytes.length - this.at);
  }
}

function encoded(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...encoded(value >>> 7)];
}

export function sized(bytes: Bytes): Uint8Array {
  return joinBytes([encoded(bytes.length), bytes]);
}
