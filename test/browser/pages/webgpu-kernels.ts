import type { Device } from '../../../src/tensor/device';
import { openWebGpu } from '../../../src/tensor/webgpu';
import { kernelCases } from '../../support/kernel-cases';
import { checkKernel } from '../../support/kernel-check';
import { requireAdapter } from './webgpu-open';

let open: { key: string; device: Device } | undefined;

export async function check(index: number, kernelChoice) {
  const key = JSON.stringify(kernelChoice);
  if (open?.key !== key) {
    await open?.device.dispose();
    open = { key, device: await openWebGpu(await requireAdapter(), { kernelChoice }) };
  }
  try {
    return await checkKernel(open.device, kernelCases[index]);
  } catch (error) {
    open.key = ''; // A device that has failed stays so, and would fail the later cases too.
    throw error;
  }
}
