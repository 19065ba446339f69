/** Counts what is asked of WebGPU from now on, at the API itself and so whatever the engine believes. */

export interface Counts {
  buffers: number;
  pipelines: number;
  bindGroups: number;
  readbacks: number;
  /** The label of each dispatch's pipeline. */
  dispatches: string[];
}

export interface Ledger {
  /** In buffers that have been made and not destroyed. */
  bytes: number;
  peakBytes: number;
  /** Since the ledger was opened. */
  made: Omit<Counts, 'dispatches'>;
  /** Dispatches are counted and not run. Everything is still allocated. */
  dry: boolean;
  during(work: () => Promise<unknown>): Promise<Counts>;
}

const none = (): Counts => ({ buffers: 0, pipelines: 0, bindGroups: 0, readbacks: 0, dispatches: [] });

/** Puts `around` in place of a method. It calls `proceed` to have the original run. */
function wrap<Self extends object, Result>(
  prototype: Self,
  method: keyof Self,
  around: (proceed: () => Result, self: Self, first: unknown) => Result,
): void {
  const original = prototype[method] as (...args: unknown[]) => Result;
  Object.defineProperty(prototype, method, {
    value(this: Self, ...args: unknown[]): Result {
      return around(() => original.apply(this, args), this, args[0]);
    },
  });
}

/** Once for a page or a process. */
export function openLedger(): Ledger {
  let counts: Counts | undefined;
  let label = '';
  const alive = new WeakSet<GPUBuffer>();
  const ledger: Ledger = {
    bytes: 0,
    peakBytes: 0,
    made: none(),
    dry: false,
    async during(work) {
      const seen = none();
      counts = seen;
      await work();
      counts = undefined;
      return seen;
    },
  };
  const counting =
    (name: Exclude<keyof Counts, 'dispatches'>) =>
    (proceed: () => unknown): unknown => {
      ledger.made[name]++;
      if (counts) counts[name]++;
      return proceed();
    };
  wrap(GPUDevice.prototype, 'createBuffer', (proceed: () => GPUBuffer) => {
    const buffer = counting('buffers')(proceed) as GPUBuffer;
    alive.add(buffer);
    ledger.bytes += buffer.size;
    ledger.peakBytes = Math.max(ledger.peakBytes, ledger.bytes);
    return buffer;
  });
  wrap(GPUBuffer.prototype, 'destroy', (proceed, buffer) => {
    if (alive.delete(buffer)) ledger.bytes -= buffer.size;
    return proceed();
  });
  wrap(GPUDevice.prototype, 'createComputePipeline', counting('pipelines'));
  wrap(GPUDevice.prototype, 'createComputePipelineAsync', counting('pipelines'));
  wrap(GPUDevice.prototype, 'createBindGroup', counting('bindGroups'));
  wrap(GPUBuffer.prototype, 'mapAsync', counting('readbacks'));
  wrap(GPUComputePassEncoder.prototype, 'setPipeline', (proceed, _pass, pipeline) => {
    label = (pipeline as GPUComputePipeline).label;
    return proceed();
  });
  wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (proceed) => {
    counts?.dispatches.push(label);
    return ledger.dry ? undefined : proceed();
  });
  return ledger;
}
