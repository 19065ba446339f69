/** Times work by the GPU's own clock, which leaves out the host's encoding and the wait for a readback. */
import type { SharedBackend } from './backend';
import type { Stopwatch } from './stopwatch';

const MOST_PASSES = 1024;
/** A pass has a stamp of 64 bits at each end. */
const PASS_BYTES = 16;

/**
 * The device has `timestamp-query`, and `read` throws if anything failed. Only our own dispatches are counted. Where the
 * stamps are of no use, as when a driver leaves them at zero, the time is the host's.
 */
export function timestampWatch(backend: SharedBackend, read: (buffer: GPUBuffer) => Promise<ArrayBuffer>): Stopwatch {
  const gpu = backend.device;
  const querySet = gpu.createQuerySet({ type: 'timestamp', count: 2 * MOST_PASSES });
  const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
  const resolved = gpu.createBuffer({ size: PASS_BYTES * MOST_PASSES, usage });

  /** Says how many passes the work took. */
  function stamp(work: () => void, repeats: number): number {
    let passes = 0;
    backend.flush();
    backend.describePass = (): GPUComputePassDescriptor => {
      const first = 2 * passes++;
      if (passes > MOST_PASSES) return {};
      return { timestampWrites: { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 } };
    };
    try {
      for (let i = 0; i < repeats; i++) work();
    } finally {
      backend.describePass = undefined;
      backend.flush();
    }
    return passes;
  }

  return {
    async time(work, repeats): Promise<number> {
      const start = performance.now();
      const passes = stamp(work, repeats);
      if (passes === 0) return 0;
      const encoder = gpu.createCommandEncoder();
      encoder.resolveQuerySet(querySet, 0, 2 * Math.min(passes, MOST_PASSES), resolved, 0);
      backend.queue.submit([encoder.finish()]);
      const stamps = new BigInt64Array(await read(resolved));
      const hostMs = performance.now() - start;
      if (passes > MOST_PASSES) return hostMs;
      const spans = Array.from({ length: passes }, (_, pass) => Number(stamps[2 * pass + 1] - stamps[2 * pass]) / 1e6);
      const ms = spans.reduce((sum, span) => sum + span);
      return ms > 0 && spans.every((span) => span >= 0) ? Math.min(ms, hostMs) : hostMs;
    },
  };
}
