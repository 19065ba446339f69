import type { Device } from '../../../src/tensor/device';
import { kernelCases } from '../../support/kernel-cases';
import { checkKernel } from '../../support/kernel-check';
import { openWith } from './webgpu-open';

let open: { key: string; device: Device } | undefined;

export async function check(index: number, variant: string, cacheTeams: number) {
  const key = `${variant} ${cacheTeams}`;
  if (open?.key !== key) {
    await open?.device.dispose();
    open = { key, device: await openWith(variant, cacheTeams) };
  }
  try {
    return await checkKernel(open.device, kernelCases[index]);
  } catch (error) {
    open.key = ''; // A device that has failed stays so, and would fail the later cases too.
    throw error;
  }
}
