/** Every row of `npm run bench`: the page's, and those whose peers it cannot have. */
import { derive, uniformStream } from '../src/core/seed';
import { type Case, layer, PAGE_ROWS, type Product, type Row, type ScriptedStep } from '../src/speed/rows';

export const TRL = 'TRL';
export const API = 'rehearse api';
export const TRANSFORMERS_JS = 'transformers.js';

const [TASKS, ROLLOUTS, TURNS] = [4, 8, 3];

function step(promptTokens: number, lengthOf: (episode: number, turn: number) => number, shortened: boolean): Case {
  const turnTokens = Array.from({ length: TURNS }, (_, turn) =>
    Array.from({ length: TASKS * ROLLOUTS }, (_, episode) => lengthOf(episode, turn)),
  );
  const sizes = { tasks: TASKS, rollouts: ROLLOUTS, promptTokens, turnTokens, toolTokens: 48, rank: 16, shortened };
  const work: ScriptedStep = { kind: 'scripted-step', ...sizes, arithmetic: 'int8' };
  return {
    name: `${promptTokens}-token prompt, int8${shortened ? ', shortened' : ''}`,
    work,
    inF32: { ...work, arithmetic: 'f32' },
  };
}

/** Evenly from 8 to 96. */
const ragged = (episode: number, turn: number): number =>
  8 + Math.floor(89 * uniformStream(derive(1, episode, turn))());

/** The frozen weights' two products in each of its four layers. Results are 10 to 20 in size. */
const GRANITE_CASES = [
  layer('qkv', 256, 1024, 1536),
  layer('out', 256, 1024, 1024),
  layer('gate and up', 256, 1024, 4096),
  layer('down', 256, 2048, 1024),
]
  .flatMap((products) => products.slice(0, 2))
  .map(
    ({ name, work }): Case => ({
      name,
      work: { ...(work as Product), arithmetic: 'int8' },
      theirs: work,
      tolerance: 3,
    }),
  );

const DECODING = { kind: 'decoding', sequences: 32, promptTokens: 8, newTokens: 64 } as const;

const STOCK_CASES = [
  ...layer('square', 512, 512, 512),
  ...layer('qkv', 128, 576, 960),
  ...layer('down', 128, 1536, 576),
];

/** For `step/trl`. PyTorch gains from AVX-512, and WebAssembly cannot. */
export const AVX512_TARGET = 3;

/** Unless `whole`, the rows that take many minutes are shortened. */
export const rowsOf = (whole: boolean): Row[] => [
  ...PAGE_ROWS.map((row) => (row.long && !whole ? { ...row, rounds: 1 } : row)),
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
  { name: 'matmul/int8', ours: 'simd', peer: 'simd', unit: 'GFLOP/s', target: 1.5, cases: GRANITE_CASES },
  {
    name: 'decode/simd',
    ours: 'simd',
    peer: TRANSFORMERS_JS,
    unit: 'tokens/s',
    target: 2,
    long: true,
    cases: [
      { name: '32 sequences', work: { ...DECODING, arithmetic: 'f32' } },
      { name: '32 sequences, both in int8', work: { ...DECODING, arithmetic: 'int8' }, aside: true },
    ],
  },
  {
    name: 'decode1/simd',
    ours: 'simd',
    peer: 'simd',
    unit: 'GB/s',
    target: 0.6,
    cases: [
      {
        name: 'one row, against a plain read',
        work: { kind: 'one-row', newTokens: 32 },
        theirs: { kind: 'plain-read' },
      },
    ],
  },
  {
    name: 'api/simd',
    ours: API,
    peer: API,
    unit: 'tokens/s',
    target: 3,
    long: true,
    cases: [
      {
        name: '32 requests at once, against one',
        work: { kind: 'requests', bursts: 1, atOnce: 32, newTokens: 64 },
        theirs: { kind: 'requests', bursts: 2, atOnce: 1, newTokens: 64 },
      },
    ],
  },
  {
    name: 'step/trl',
    ours: 'simd',
    peer: TRL,
    unit: 'episodes/s',
    target: 4,
    long: true,
    cases: [step(512, () => 24, !whole)],
  },
  {
    name: 'step/trl-ragged',
    ours: 'simd',
    peer: TRL,
    unit: 'episodes/s',
    target: 2,
    long: true,
    cases: [step(64, ragged, !whole)],
  },
];
