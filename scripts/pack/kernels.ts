/** Times each kernel, and each variant that a GPU would try for it. */
import { uniformStream } from '../../src/core/seed';
import { bytesOf, truncatedToBf16 } from '../../src/tensor/formats';
import type { Format } from '../../src/tensor/kernels';
import { isQuantised, quantise } from '../../src/tensor/quantise';
import { variantsOf } from '../../src/tensor/webgpu/choice';
import { CONTESTS, entrantsOf } from '../../src/tensor/webgpu/contests';
import type { WebGpuDevice } from '../../src/tensor/webgpu/device';
import { createKernels } from '../../src/tensor/webgpu/kernels';
import { type MakeTensor, withWorkloads } from '../../src/tensor/webgpu/workloads';
import type { Model } from './models';
import type { Report } from './report';
import { type Sizes, type Trial, trialsOf } from './trials';

const SAMPLE_MS = 10;
const MOST_REPEATS = 512;

const SIZES: Record<'full' | 'small', Omit<Sizes, 'maxTensorBytes'>> = {
  full: { rows: [4, 32, 128, 1024], context: 1024, spreadBytes: 2 ** 27 },
  small: { rows: [4, 16, 36, 40], context: 64, spreadBytes: 0 },
};

/** Small positive numbers. A GPU draws less power on zeros, and so runs faster than it really would. */
function randomBlock(format: Format): Uint8Array {
  const random = uniformStream(1);
  const floats = Float32Array.from({ length: 2 ** 18 }, () => random() / 8);
  if (isQuantised(format)) return quantise(floats, format) as Uint8Array;
  if (format === 'f32') return bytesOf(floats);
  // The top half of such a float is a bf16, and is finite as an f16 too.
  return bytesOf(truncatedToBf16(floats));
}

function randomTensors(device: WebGpuDevice): MakeTensor {
  const blocks: Partial<Record<Format, Uint8Array>> = {};
  return (shape, format = 'f32') => {
    blocks[format] ??= randomBlock(format);
    const [block, tensor] = [blocks[format], device.empty(shape)];
    for (let at = 0; at < 4 * tensor.size; at += block.length)
      device.write(tensor, block.subarray(0, 4 * tensor.size - at), at);
    return tensor;
  };
}

/** Milliseconds for one run: the best of three samples, after one that is not counted. */
async function timeOf({ watch }: WebGpuDevice, run: () => void, small: boolean): Promise<number> {
  await watch.time(run, 1);
  if (small) return watch.time(run, 1);
  let repeats = 1;
  while (repeats < MOST_REPEATS && (await watch.time(run, repeats)) < SAMPLE_MS) repeats *= 2;
  let best = Number.POSITIVE_INFINITY;
  for (let sample = 0; sample < 3; sample++) best = Math.min(best, await watch.time(run, repeats));
  return best / repeats;
}

export async function runKernels(
  device: WebGpuDevice,
  { name, shape }: Model,
  small: boolean,
  report: Report,
): Promise<void> {
  const chosen = variantsOf(device.kernelChoice);
  const make = randomTensors(device);

  function runTrial({ kernel, shape, workload, key, calls = 1, flops, bytes }: Trial): Promise<void> {
    const entrants = key ? new Set([chosen[key], ...entrantsOf(CONTESTS.hardware[key], device.subgroups)]) : [''];
    return withWorkloads([workload], make, async (run) => {
      const runs = [...entrants].map((variant) => {
        const kernels = createKernels(device.dispatcher, key ? { ...chosen, [key]: variant } : chosen);
        return { variant: key && variant === chosen[key] ? `${variant} *` : variant, run: () => run(kernels) };
      });
      await device.dispatcher.precompile(() => {
        for (const each of runs) each.run();
      });
      for (const each of runs) {
        const ms = (await timeOf(device, each.run, small)) / calls;
        report.row({ kernel, shape, variant: each.variant, ms, 'GFLOP/s': flops / ms / 1e6, 'GB/s': bytes / ms / 1e6 });
      }
    });
  }

  report.section(`Kernels of ${name}; * marks the variant that timing chose`);
  await report.attempt('all', async () => {
    for (const trial of trialsOf(shape, {
      ...SIZES[small ? 'small' : 'full'],
      maxTensorBytes: device.maxTensorBytes,
    })) {
      await report.attempt(`${trial.kernel} ${trial.shape}`, () => runTrial(trial));
      device.trim();
    }
  });
}
