/**
 * Bounds the submissions that a device has in flight. Queued submissions take memory, and the GPU works through them
 * even after the run is stopped.
 *
 * A pass is encoded in one synchronous stretch, so its caller cannot wait for room. Instead, the device's own methods are
 * replaced here. Past the bound, every call whose order matters joins a backlog, which runs as submissions finish.
 */
import { Polling } from './polling';

/** Enough for eight decoding steps of a model with 40 layers, so the GPU has work while the host is encoding. */
export const MAX_IN_FLIGHT = 32;

type Method = (...args: unknown[]) => unknown;

/** Gives `around` the original method, whenever the method is called on this one object. */
function replace<Args extends unknown[]>(
  target: object,
  name: string,
  around: (original: Method, ...args: Args) => unknown,
): void {
  const original = (target as Record<string, Method>)[name].bind(target);
  const value = (...args: Args): unknown => around(original, ...args);
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** For each stand-in, the function that makes its calls and returns the real object. */
const replays = new WeakMap<object, () => unknown>();

/**
 * Stands in for an encoder, a pass or a command buffer, and only lists the calls. Real command buffers cannot be held
 * back, because Safari loses the device when too many are open.
 */
function standIn(real: () => unknown, calls: (() => void)[] = []): object {
  const record =
    (name: string): Method =>
    (...args) => {
      let result: unknown;
      calls.push(() => {
        result = (real() as Record<string, Method>)[name](...args);
      });
      return standIn(() => result, calls);
    };
  const proxy = new Proxy({}, { get: (_, name: string) => record(name) });
  replays.set(proxy, () => {
    for (const call of calls.splice(0)) call();
    return real();
  });
  return proxy;
}

/** The bytes that `writeBuffer` would read now. Offset and size count the elements of a typed array. */
function copyOf(data: ArrayBufferLike | ArrayBufferView, offset = 0, size?: number): Uint8Array {
  const view = ArrayBuffer.isView(data) ? data : new Uint8Array(data);
  const unit = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const length = size === undefined ? view.byteLength - unit * offset : unit * size;
  return new Uint8Array(view.buffer, view.byteOffset + unit * offset, length).slice();
}

export class Submissions {
  private inFlight = 0;
  private bound = MAX_IN_FLIGHT;
  private readonly backlog: { call: () => void; submits: boolean }[] = [];
  /** What a call in the backlog threw. Its caller has gone on, so every later wait fails with it. */
  private failure: unknown;
  private readonly polling: Polling;

  /** Before any buffer or encoder is made on `gpu`. */
  constructor(gpu: GPUDevice) {
    // Dawn under Node makes a new object at each access.
    const { queue } = gpu;
    Object.defineProperty(gpu, 'queue', { value: queue });
    this.polling = new Polling(queue.submit.bind(queue));
    const workDone = queue.onSubmittedWorkDone.bind(queue);

    replace(gpu, 'createCommandEncoder', (create, ...args) => {
      if (this.backlog.length === 0 && this.inFlight < this.bound) return create(...args);
      let encoder: unknown;
      return standIn(() => (encoder ??= create(...args)));
    });
    replace(queue, 'submit', (submit, commands: object[]) =>
      this.inOrder(() => {
        submit(commands.map((each) => replays.get(each)?.() ?? each));
        this.count(workDone());
      }, true),
    );
    replace(queue, 'writeBuffer', (write, buffer: GPUBuffer, at: number, ...source: Parameters<typeof copyOf>) => {
      const kept = this.backlog.length === 0 ? source : [copyOf(...source)];
      this.inOrder(() => write(buffer, at, ...kept));
    });
    this.keepOrder(gpu, 'pushErrorScope');
    this.keepOrderOfWait(gpu, 'popErrorScope');
    this.keepOrderOfWait(queue, 'onSubmittedWorkDone');
    replace(gpu, 'createBuffer', (create, descriptor: GPUBufferDescriptor) => {
      const buffer = create(descriptor) as GPUBuffer;
      this.keepOrder(buffer, 'destroy');
      this.keepOrderOfWait(buffer, 'mapAsync');
      return buffer;
    });
  }

  /** For a synchronous readback, which cannot wait for room. */
  unbounded<Result>(work: () => Result): Result {
    this.bound = Number.POSITIVE_INFINITY;
    try {
      this.drain();
      return work();
    } finally {
      this.bound = MAX_IN_FLIGHT;
    }
  }

  private keepOrder(target: object, name: string): void {
    replace(target, name, (original, ...args) => this.inOrder(() => original(...args)));
  }

  private keepOrderOfWait(target: object, name: string): void {
    replace(target, name, (original, ...args) => {
      const start = async (): Promise<unknown> => (this.failure ? Promise.reject(this.failure) : original(...args));
      return this.polling.during(new Promise((resolve) => this.inOrder(() => resolve(start()))));
    });
  }

  private inOrder(call: () => void, submits = false): void {
    if (this.backlog.length === 0 && this.hasRoom(submits)) call();
    else this.backlog.push({ call, submits });
  }

  private hasRoom(submits: boolean): boolean {
    return !submits || this.inFlight < this.bound;
  }

  /** On a lost device `done` settles too, so the backlog still runs to the readback that reports the loss. */
  private count(done: Promise<unknown>): void {
    const finish = (): void => {
      this.inFlight--;
      this.drain();
    };
    this.inFlight++;
    done.then(finish, finish);
  }

  private drain(): void {
    while (this.backlog.length > 0 && this.hasRoom(this.backlog[0].submits)) {
      try {
        this.backlog.shift()?.call();
      } catch (error) {
        this.failure ??= error;
      }
    }
  }
}
