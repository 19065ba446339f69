/** Every variant of the `webgpu` kernels, with the cases that hold it to the oracle. */
import { type KernelChoice, parseChoice } from '../../src/tensor/webgpu/choice';
import { type Choice, uniformChoice } from '../../src/tensor/webgpu/kernels';
import { VARIANTS, type VariantName } from '../../src/tensor/webgpu/kernels/matmul-variants';
import { kernelCases } from './kernel-cases';
import type { KernelCase } from './kernel-check';

export interface Suite {
  name: string;
  choice: Choice;
  cases: KernelCase[];
}

/** Compiling takes most of the time in software, and this variant compiles fastest. */
const PLAIN = uniformChoice('register4', 1);

const casesOf = (...kernels: string[]): KernelCase[] => kernelCases.filter(({ kernel }) => kernels.includes(kernel));

/** All variants read their operands through the same code, so only with `everyStorage` do all run all of its cases. */
export function variantSuites(everyStorage: boolean): Suite[] {
  const products = casesOf('matmul').filter(({ storageOnly }) => everyStorage || !storageOnly);
  const others = (Object.keys(VARIANTS) as VariantName[]).filter((name) => name !== 'register4');
  const runs = casesOf('cachedAttention').filter(({ name }) => name.includes('runs of rows'));
  return [
    { name: 'register4', choice: PLAIN, cases: kernelCases },
    ...others.map((name) => ({ name, choice: uniformChoice(name, 1), cases: products })),
    { name: 'eight teams', choice: { ...PLAIN, cacheTeams: 8 }, cases: casesOf('cachedAttention') },
    {
      name: 'staged attention',
      choice: { ...PLAIN, attention: 'staged', attentionGrad: 'staged' },
      cases: casesOf('attention', 'attentionGrad'),
    },
    { name: 'tiled prefill', choice: { ...PLAIN, prefill: 'tiled' }, cases: runs },
    { name: 'split draw', choice: { ...PLAIN, draw: 'split' }, cases: casesOf('draw') },
  ];
}

/** As a run stores it. */
export function storedChoice(choice: Choice, tensorMiB = 128): KernelChoice {
  return parseChoice({ version: 2, ...choice, tensorMiB });
}

/** Every kernel goes through workgroup memory, or splits its work to fill a GPU. */
export const TILED: Choice = {
  fewRows: 'sliced8',
  batchRows: 'sliced32',
  midSize: 'split64',
  fewTiles: 'split32',
  manyTiles: 'padded64',
  attention: 'staged',
  attentionGrad: 'staged',
  prefill: 'tiled',
  draw: 'split',
  cacheTeams: 8,
};
