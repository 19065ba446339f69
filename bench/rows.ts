/** Every row of `npm run bench`: the page's, and those whose peers it cannot have. */
import { type Case, layer, PAGE_ROWS, type Row, type ScriptedStep } from '../src/speed/rows';

export const TRL = 'TRL';
export const TRANSFORMERS_JS = 'transformers.js';

const STEP = {
  kind: 'scripted-step',
  tasks: 4,
  rollouts: 8,
  turns: 3,
  sampledTokens: 24,
  toolTokens: 48,
  rank: 16,
} as const;

const step = (promptTokens: number, precision: ScriptedStep['precision'], aside: boolean): Case => ({
  name: `${promptTokens}-token prompt, ${precision}`,
  work: { ...STEP, promptTokens, precision },
  aside,
});

const STOCK_CASES = [
  ...layer('square', 512, 512, 512),
  ...layer('qkv', 128, 576, 960),
  ...layer('down', 128, 1536, 576),
];

export const ROWS: readonly Row[] = [
  ...PAGE_ROWS,
  {
    name: 'matmul/webgpu',
    ours: 'webgpu',
    peer: 'tfjs-backend-webgpu',
    unit: 'GFLOP/s',
    target: 5,
    strict: true,
    cases: STOCK_CASES,
  },
  {
    name: 'matmul/simd',
    ours: 'simd',
    peer: 'tfjs-backend-wasm',
    unit: 'GFLOP/s',
    target: 1,
    strict: true,
    cases: STOCK_CASES,
  },
  {
    name: 'decode/simd',
    ours: 'simd',
    peer: TRANSFORMERS_JS,
    unit: 'tokens/s',
    target: 2,
    long: true,
    cases: [{ name: '32 sequences', work: { kind: 'decoding', sequences: 32, promptTokens: 8, newTokens: 64 } }],
  },
  {
    name: 'step/trl',
    ours: 'simd',
    peer: TRL,
    unit: 'episodes/s',
    target: 2,
    long: true,
    cases: [step(512, 'f32', false), step(64, 'f32', true), step(512, 'bf16', true)],
  },
];
