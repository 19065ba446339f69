/** What sampling asks of the GPU. Nothing is uploaded, compiled or computed, so any adapter can count it at a model's real size. */
import { BYTES } from '../../src/tensor/formats';
import type { Format } from '../../src/tensor/kernels';
import type { KernelChoice } from '../../src/tensor/webgpu/choice';
import type { WebGpuDevice } from '../../src/tensor/webgpu/device';
import { VARIANTS, type VariantName } from '../../src/tensor/webgpu/kernels/matmul-variants';
import type { Launch } from '../../src/tensor/webgpu/launch';
import type { Ledger } from '../../test/support/gpu-ledger';
import type { Model } from './models';
import { requestsOf, signal, withPolicy } from './policy';
import type { Report } from './report';

const BATCHES = [8, 32, 256];
const PROMPTS = { tasks: 16, rollouts: 1, prompt: 513 };
const MIB = 2 ** 20;

/** A frozen matrix is read once for each group of rows that a workgroup takes together. Caches are left out. */
function weightBytes({ name, integers: { m, n, k } }: Launch): number {
  const [kernel, variant, , format] = name.split(' ');
  if (kernel !== 'matmul' || format === 'f32') return 0;
  return Math.ceil(m / VARIANTS[variant as VariantName].rows) * n * k * BYTES[format as Format];
}

export async function runCounts(
  model: Model,
  choices: Record<string, KernelChoice>,
  ledger: Ledger,
  report: Report,
): Promise<void> {
  let bytes = 0;
  function onOpen(device: WebGpuDevice): void {
    const { dispatcher } = device;
    ledger.dry = true;
    device.write = (): void => {};
    // As on a fast GPU, where no kernel is cut in pieces.
    dispatcher.costPerSubmission = 1e15;
    const launch = dispatcher.launch.bind(dispatcher);
    dispatcher.launch = (each): void => {
      bytes += weightBytes(each);
      launch({ ...each, subgroups: false, code: () => 'fn run(group: u32, thread: u32) {}' });
    };
    const record = dispatcher.record.bind(dispatcher);
    dispatcher.record = (work) => {
      const before = bytes;
      const { run, dispose } = record(work);
      const recorded = bytes - before;
      bytes = before;
      const counted = (): void => {
        bytes += recorded;
        run();
      };
      return { run: counted, dispose };
    };
  }

  report.section(`Counts for ${model.name}`);
  for (const [choice, kernelChoice] of Object.entries(choices)) {
    await report.attempt(choice, () =>
      withPolicy({ model, kernelChoice, episodes: Math.max(...BATCHES), onOpen }, async ({ sampler }) => {
        async function count(size: typeof PROMPTS): Promise<number[]> {
          sampler.release();
          bytes = 0;
          const { dispatches, readbacks } = await ledger.during(() =>
            sampler.sample(requestsOf(model, size, 8), signal),
          );
          return [bytes / MIB, dispatches.length, readbacks];
        }
        const show = (work: string, [mib, dispatches, readbacks]: number[]): void =>
          report.row({ choice, work, 'weights MiB': Math.round(mib), dispatches, readbacks });
        for (const tasks of BATCHES) {
          const eightSteps = await count({ tasks, rollouts: 1, prompt: 1 });
          show(
            `a token for ${tasks} sequences`,
            eightSteps.map((value) => value / 8),
          );
        }
        const [whole, decoding] = [await count(PROMPTS), await count({ ...PROMPTS, prompt: 1 })];
        show(
          `prefill of ${PROMPTS.tasks} x ${PROMPTS.prompt - 1} tokens`,
          whole.map((value, i) => value - decoding[i]),
        );
      }),
    );
    ledger.dry = false;
  }
}
