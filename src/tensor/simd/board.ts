/** How threads share a kernel's tasks: the owner posts a job in shared memory, and each thread claims tasks from it. */
import { BOARD_ADDRESS } from './heap';

type Kernel = (...args: number[]) => void;

/** What a helper thread needs to join in. */
export interface ThreadSetup {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** From 1; the owner is 0. */
  index: number;
}

const UNCLAIMED = 0;
const UNFINISHED = 16;
const POSTED = 32;
const FAILED = 33;
const CLOSED = 34;
/** Kernels follow each other within microseconds, so a short spin saves most sleeps. */
const SPINS = 4000;
/** A page's main thread may not block. */
const MAY_WAIT = typeof document === 'undefined';

export class Board {
  private readonly flags: Int32Array;
  /** Kernel, tasks, scratch address, scratch bytes a thread, number of arguments, then the arguments. */
  private readonly job: Float64Array;
  private readonly names: string[];
  private readonly kernels: Kernel[];
  private readonly index: number;

  constructor({ module, memory, index }: ThreadSetup) {
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    this.names = Object.keys(exports);
    this.kernels = this.names.map((name) => exports[name] as Kernel);
    this.flags = new Int32Array(memory.buffer, BOARD_ADDRESS, 64);
    this.job = new Float64Array(memory.buffer, BOARD_ADDRESS + 256, 64);
    this.index = index;
  }

  /** Runs every task of a kernel, with whatever helpers turn up. */
  run(name: string, tasks: number, scratch: number, scratchBytes: number, args: readonly number[]): void {
    const kernel = this.names.indexOf(name);
    if (tasks === 1) {
      this.kernels[kernel](0, scratch, ...args);
      return;
    }
    this.job.set([kernel, tasks, scratch, scratchBytes, args.length]);
    this.job.set(args, 5);
    Atomics.store(this.flags, UNFINISHED, tasks);
    Atomics.store(this.flags, UNCLAIMED, tasks);
    this.announce();
    this.work();
    for (let left = Atomics.load(this.flags, UNFINISHED); left > 0; left = Atomics.load(this.flags, UNFINISHED)) {
      this.awaitChange(UNFINISHED, left);
    }
    if (Atomics.exchange(this.flags, FAILED, 0)) throw new Error(`The simd kernel ${name} failed`);
  }

  /** A helper thread's whole life. It returns when the board is closed. */
  serve(): void {
    for (;;) {
      const seen = Atomics.load(this.flags, POSTED);
      if (Atomics.load(this.flags, CLOSED)) return;
      this.work();
      this.awaitChange(POSTED, seen);
    }
  }

  close(): void {
    Atomics.store(this.flags, CLOSED, 1);
    this.announce();
  }

  private announce(): void {
    Atomics.add(this.flags, POSTED, 1);
    Atomics.notify(this.flags, POSTED);
  }

  private work(): void {
    const { flags, job } = this;
    for (let ticket = Atomics.sub(flags, UNCLAIMED, 1); ticket > 0; ticket = Atomics.sub(flags, UNCLAIMED, 1)) {
      // Read only after the claim: the job cannot change while one of its tasks is unfinished.
      try {
        // Spreading a typed array takes longer than a small task.
        const args = [job[1] - ticket, job[2] + this.index * job[3]];
        for (let i = 0; i < job[4]; i++) args.push(job[5 + i]);
        this.kernels[job[0]](...args);
      } catch {
        Atomics.store(flags, FAILED, 1);
      }
      if (Atomics.sub(flags, UNFINISHED, 1) === 1) Atomics.notify(flags, UNFINISHED);
    }
  }

  private awaitChange(flag: number, value: number): void {
    for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(this.flags, flag) !== value) return;
    if (MAY_WAIT) Atomics.wait(this.flags, flag, value);
  }
}
