/** What the benchmark measures, and against whom. See docs/reference/performance.md. */

/** `[m, k] · [k, n]` in f32. A T in the layout marks the operand that is stored transposed. */
export interface Product {
  kind: 'product';
  layout: 'NN' | 'NT' | 'TN';
  m: number;
  n: number;
  k: number;
  /** Rounding `a` is then part of the work. `b` is rounded before, as frozen weights are. */
  arithmetic?: 'int8';
}

/** An RL step on made-up tokens, so that any trainer can do exactly the same. */
export interface ScriptedStep {
  kind: 'scripted-step';
  tasks: number;
  rollouts: number;
  promptTokens: number;
  /** For each turn, how many tokens each episode writes. */
  turnTokens: number[][];
  toolTokens: number;
  rank: number;
  /** A tenth of the model's layers and vocabulary. */
  shortened: boolean;
  /** Ours. The peer takes the fastest that it has. */
  arithmetic: 'f32' | 'int8';
}

export interface Decoding {
  kind: 'decoding';
  sequences: number;
  promptTokens: number;
  newTokens: number;
  arithmetic: 'f32' | 'int8';
}

/** Requests to `rehearse api`, sent in bursts. */
export interface Requests {
  kind: 'requests';
  bursts: number;
  atOnce: number;
  newTokens: number;
}

export type Work =
  | Product
  | ScriptedStep
  | Decoding
  | Requests
  | { kind: 'one-row'; newTokens: number }
  | { kind: 'plain-read' }
  | { kind: 'learning'; sequences: number; tokens: number }
  | { kind: 'assistant-step'; tasks: number; rollouts: number };

export interface Case {
  name: string;
  work: Work;
  /** Where the peer does something else. */
  theirs?: Work;
  /** It is shown, but does not count towards the target. */
  aside?: boolean;
  /** Where `work` is in int8: the same in f32, which we also time. */
  inF32?: Work;
  /** How far our results may lie from the peer's, if rounding puts them further apart than in f32. */
  tolerance?: number;
}

export interface Row {
  name: string;
  /** Contenders, by name. */
  ours: string;
  peer: string;
  unit: 'GB/s' | 'GFLOP/s' | 'episodes/s' | 'tokens/s';
  /** For the geometric mean of the speedups or, if `strict`, for each of them. */
  target: number;
  strict?: boolean;
  cases: readonly Case[];
  /** One repeat takes many seconds, so there are fewer rounds and none to warm up. */
  long?: boolean;
  /** In place of the usual number. */
  rounds?: number;
}

const product = (name: string, layout: Product['layout'], m: number, n: number, k: number): Case => ({
  name: `${layout} ${m}×${n}×${k} ${name}`,
  work: { kind: 'product', layout, m, n, k },
});

/** The three products of a linear layer: its output, its input's gradient and its weights' gradient. */
export function layer(name: string, tokens: number, inputs: number, outputs: number): Case[] {
  return [
    product(name, 'NT', tokens, outputs, inputs),
    product(name, 'NN', tokens, inputs, outputs),
    product(name, 'TN', outputs, inputs, tokens),
  ];
}

const SMOLLM2_LAYERS = [
  ...layer('qkv', 256, 576, 960),
  ...layer('out', 256, 576, 576),
  ...layer('gate and up', 256, 576, 3072),
  ...layer('down', 256, 1536, 576),
];

const learning = (backend: string): Row => ({
  name: `learn/${backend}`,
  ours: backend,
  peer: backend,
  unit: 'GFLOP/s',
  target: 0.7,
  cases: [
    {
      name: '4 × 256 tokens',
      work: { kind: 'learning', sequences: 4, tokens: 256 },
      theirs: product('gate and up', 'NT', 1024, 3072, 576).work,
    },
  ],
});

/** The rows that need nothing but a browser, so that the page can run them too. */
export const PAGE_ROWS: readonly Row[] = [
  {
    name: 'matmul/webgpu',
    ours: 'webgpu',
    peer: 'jax-js on WebGPU',
    unit: 'GFLOP/s',
    target: 1.5,
    cases: SMOLLM2_LAYERS,
  },
  learning('webgpu'),
  {
    name: 'step/webgpu',
    ours: 'webgpu',
    peer: 'reference on tfjs-backend-webgpu',
    unit: 'episodes/s',
    target: 10,
    long: true,
    cases: [{ name: '4 tasks × 8 rollouts', work: { kind: 'assistant-step', tasks: 4, rollouts: 8 } }],
  },
  {
    name: 'matmul/simd',
    ours: 'simd',
    peer: 'jax-js on WebAssembly',
    unit: 'GFLOP/s',
    target: 1.5,
    cases: SMOLLM2_LAYERS,
  },
  learning('simd'),
];
