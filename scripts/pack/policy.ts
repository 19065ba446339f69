/** A model with random weights and LoRA, on a given choice of kernels. */
import type { SampleRequest } from '../../src/core/policy';
import { loadPolicy, type Policy } from '../../src/model/policy';
import { resolveConfig } from '../../src/settings/resolve';
import { randomTokens } from '../../src/speed/learning';
import { randomSource } from '../../src/speed/random-source';
import { activeDevice, openBackend } from '../../src/tensor/backend';
import type { KernelChoice } from '../../src/tensor/webgpu/choice';
import type { WebGpuDevice } from '../../src/tensor/webgpu/device';
import type { Model } from './models';

export interface Setup {
  model: Model;
  kernelChoice: KernelChoice;
  episodes: number;
  /** Called before the weights are loaded. */
  onOpen?(device: WebGpuDevice): void;
}

export const { signal } = new AbortController();

export async function withPolicy<Result>(
  { model, kernelChoice, episodes, onOpen }: Setup,
  use: (policy: Policy) => Promise<Result>,
): Promise<Result> {
  const { name, config, memoryMiB } = model;
  const settings = resolveConfig([
    { model: name, rollout: { maxTokens: 1024 }, engine: memoryMiB ? { memoryMiB } : {} },
  ]);
  const backend = await openBackend('webgpu', { gpu: async () => navigator.gpu, kernelChoice });
  try {
    onOpen?.(activeDevice() as WebGpuDevice);
    const policy = await loadPolicy(randomSource(name, config), settings, backend, { episodes });
    return await use(policy).finally(() => policy.dispose());
  } finally {
    await backend.dispose();
  }
}

/** `rollouts` of each of `tasks` random prompts. */
export function requestsOf(
  { shape }: Model,
  { tasks, rollouts, prompt }: { tasks: number; rollouts: number; prompt: number },
  maxTokens: number,
): SampleRequest[] {
  return Array.from({ length: tasks * rollouts }, (_, key) => ({
    tokens: randomTokens(prompt, shape.vocabulary, Math.floor(key / rollouts)),
    key,
    maxTokens,
    temperature: 1,
    stopTokens: [],
  }));
}
