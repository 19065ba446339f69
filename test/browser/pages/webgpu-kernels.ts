import type { Device } from '../../../src/tensor/device';
import { kernelCases } from '../../support/kernel-cases';
import { checkKernel } from '../../support/kernel-check';
import { openWith } from './webgpu-open';

let open: { variant: string; device: Device } | undefined;

export async function check(variant: string, index: number) {
  if (open?.variant !== variant) {
    await open?.device.dispose();
    open = { variant, device: await openWith(variant) };
  }
  try {
    return await checkKernel(open.device, kernelCases[index]);
  } catch (error) {
    open.variant = ''; // A device that has failed stays so, and would fail the later cases too.
    throw error;
  }
}
