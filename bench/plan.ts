/** What is measured, and against whom. */

export const DUELS = {
  'matmul/webgpu': { ours: 'webgpu', peer: 'tfjs-backend-webgpu', target: 5 },
  'matmul/simd': { ours: 'simd', peer: 'tfjs-backend-wasm', target: 1 },
} as const;

export type DuelName = keyof typeof DUELS;
export type ContenderName = (typeof DUELS)[DuelName]['ours' | 'peer'];

/** `[m, k] · [k, n]` in f32. A T in the layout marks the operand that is stored transposed. */
export interface Problem {
  name: string;
  layout: 'NN' | 'NT' | 'TN';
  m: number;
  n: number;
  k: number;
}

/** The three products of a linear layer: its output, its input's gradient and its weights' gradient. */
function layer(name: string, tokens: number, inputs: number, outputs: number): Problem[] {
  return [
    { name, layout: 'NT', m: tokens, n: outputs, k: inputs },
    { name, layout: 'NN', m: tokens, n: inputs, k: outputs },
    { name, layout: 'TN', m: outputs, n: inputs, k: tokens },
  ];
}

/** The last two are layers of SmolLM2-135M. */
export const PROBLEMS: readonly Problem[] = [
  ...layer('square', 512, 512, 512),
  ...layer('qkv', 128, 576, 960),
  ...layer('down', 128, 1536, 576),
];
