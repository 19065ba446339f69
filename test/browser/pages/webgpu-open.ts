import { findAdapter, openWebGpu } from '../../../src/tensor/webgpu';

export async function requireAdapter() {
  const found = await findAdapter(navigator.gpu);
  if (!found) throw new Error('The browser offers no WebGPU adapter.');
  return found;
}

export function choiceOf(variant: string) {
  return { version: 1, fewRows: variant, fewTiles: variant, manyTiles: variant, cacheTeams: 1 };
}

/** With one matmul variant for every shape, and so with no timing. */
export async function openWith(variant: string) {
  return openWebGpu(await requireAdapter(), { kernelChoice: choiceOf(variant) });
}
