/** Times the kernels' variants on the adapter in use. */
import type { Format, Heads } from '../kernels';
import type { KernelChoice } from './choice';
import { type Choice, createKernels, KERNEL_VARIANTS, uniformChoice } from './kernels';
import { VARIANTS, type VariantName } from './kernels/matmul-variants';
import type { Compiler, Launcher } from './launch';
import { costPerSubmission, type Stopwatch } from './stopwatch';
import {
  attentionWork,
  cachedAttentionWork,
  drawWork,
  type ProductLayout,
  productWork,
  type Workload,
  withWorkloads,
} from './workloads';

type Key = Exclude<keyof Choice, 'cacheTeams'>;

interface Contest<Entrant extends string = string> {
  entrants: readonly Entrant[];
  workloads: readonly Workload[];
}

type Size = readonly [m: number, n: number, k: number];

function product(layout: ProductLayout, [m, n, k]: Size, format: Format = layout === 'TN' ? 'f32' : 'bf16'): Workload {
  return productWork({ layout, m, n, k, format });
}

/** A wide layer and a deep one with LoRA. Twelve of each make 144 MiB, more than a GPU's cache holds. */
function layers(m: number, copies: number): Workload[] {
  const layer = { layout: 'NT', format: 'bf16', m, rank: 16, copies } as const;
  return [productWork({ ...layer, n: 4096, k: 1024 }), productWork({ ...layer, n: 1024, k: 2048 })];
}

/** Those of SmolLM2-135M and of Qwen2.5-3B. */
const HEADS: Heads[] = [
  { query: 9, keyValue: 3, size: 64 },
  { query: 16, keyValue: 2, size: 128 },
];
const LARGE: Record<'hardware' | 'software', Size> = { hardware: [1024, 1024, 512], software: [128, 128, 256] };

/**
 * A GPU needs large products to fill it, and has no room for the largest register tile. In software the variants with
 * workgroup memory take seconds to compile, and then lose. Gradients fall in some classes too, and variants that tie on
 * the forward layout can differ on theirs.
 */
export const CONTESTS: {
  hardware: { [K in Key]: Contest<Choice[K]> };
  software: Record<'fewRows' | 'fewTiles' | 'manyTiles', Contest<VariantName>>;
} = {
  hardware: {
    fewRows: {
      entrants: ['lanes', 'subgroupLanes', 'sliced8', 'split32', 'register4'],
      workloads: [...layers(4, 6), ...layers(8, 6)],
    },
    batchRows: {
      entrants: ['sliced32', 'split32', 'workgroup4', 'lanes', 'subgroupLanes', 'register4'],
      workloads: layers(32, 12),
    },
    midSize: {
      entrants: ['split64', 'split32', 'sliced32', 'padded64', 'workgroup4', 'register4'],
      workloads: [...layers(96, 1), product('NN', [256, 1024, 2048])],
    },
    fewTiles: {
      entrants: ['lanes', 'subgroupLanes', 'sliced32', 'split32', 'workgroup4'],
      workloads: (['NN', 'TN'] as const).map((layout) => product(layout, [1024, 16, 1024], 'f32')),
    },
    manyTiles: {
      entrants: ['padded64', 'padded128', 'split64', 'workgroup8', 'workgroup4', 'subgroup8', 'register8', 'register4'],
      workloads: (['NT', 'NN', 'TN'] as const).map((layout) => product(layout, LARGE.hardware)),
    },
    attention: {
      entrants: KERNEL_VARIANTS.attention,
      workloads: HEADS.map((heads) => attentionWork('attention', heads, 512)),
    },
    attentionGrad: {
      entrants: KERNEL_VARIANTS.attentionGrad,
      workloads: HEADS.map((heads) => attentionWork('attentionGrad', heads, 512)),
    },
    prefill: {
      entrants: KERNEL_VARIANTS.prefill,
      workloads: HEADS.map((heads) => cachedAttentionWork(heads, 8, 56, 512)),
    },
    draw: { entrants: KERNEL_VARIANTS.draw, workloads: [drawWork(4, 100_000), drawWork(32, 100_000)] },
  },
  software: {
    fewRows: { entrants: ['register4', 'register8'], workloads: [product('NT', [4, 1024, 256])] },
    fewTiles: { entrants: ['register8', 'register16'], workloads: [product('NT', [32, 512, 256])] },
    manyTiles: {
      entrants: ['register8', 'register16'],
      workloads: [product('NT', LARGE.software), product('TN', LARGE.software)],
    },
  },
};

/** Long beside the wait for a readback, and beside the 0.1 ms to which browsers round timestamps. */
const SAMPLE_MS = 10;
const SAMPLES = 3;
const MOST_REPEATS = 512;
/** On a GPU, an entrant that takes so many times as long as another is not timed again. */
const HOPELESS = 3;

export interface Track {
  launcher: Launcher & Compiler;
  watch: Stopwatch;
  software: boolean;
  subgroups: boolean;
}

/** Gives `use` a run of the workloads for each choice, once all are compiled and have run. */
function withRuns<Result>(
  { launcher, watch }: Track,
  workloads: readonly Workload[],
  choices: readonly Choice[],
  use: (runs: (() => void)[]) => Promise<Result>,
): Promise<Result> {
  return withWorkloads(
    workloads,
    (shape) => launcher.empty(shape),
    async (run) => {
      const runs = choices.map((choice) => createKernels(launcher, choice)).map((kernels) => () => run(kernels));
      const runAll = (): void => {
        for (const each of runs) each();
      };
      await launcher.precompile(runAll);
      await watch.time(runAll, 1);
      return use(runs);
    },
  );
}

const isProduct = (entrant: string): entrant is VariantName => Object.hasOwn(VARIANTS, entrant);

export function entrantsOf({ entrants }: Contest, subgroups: boolean): string[] {
  return entrants.filter((name) => subgroups || !(isProduct(name) && VARIANTS[name].subgroups));
}

function fastest(track: Track, key: Key, contest: Contest): Promise<string> {
  const entrants = entrantsOf(contest, track.subgroups);
  const choices = entrants.map((name) =>
    isProduct(name) ? uniformChoice(name) : { ...uniformChoice('lanes'), [key]: name },
  );
  const { time } = track.watch;
  return withRuns(track, contest.workloads, choices, async (runs) => {
    const idle = await time(runs[0], 0);
    let repeats = 1;
    while (repeats < MOST_REPEATS && (await time(runs[0], repeats)) < idle + SAMPLE_MS) repeats *= 2;
    const best = runs.map(() => Number.POSITIVE_INFINITY);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const bound = track.software ? Number.POSITIVE_INFINITY : HOPELESS * Math.min(...best);
      for (const [i, run] of runs.entries())
        if (best[i] <= bound) best[i] = Math.min(best[i], await time(run, repeats));
    }
    return entrants[best.indexOf(Math.min(...best))];
  });
}

export async function chooseByTiming(track: Track, tensorMiB: number): Promise<KernelChoice> {
  const winners: Record<string, string> = {};
  for (const [key, contest] of Object.entries(CONTESTS[track.software ? 'software' : 'hardware'])) {
    winners[key] = await fastest(track, key as Key, contest);
  }
  const untimed = uniformChoice(winners.fewTiles as VariantName, track.software ? 1 : 8);
  return { version: 2, ...untimed, ...winners, tensorMiB } as KernelChoice;
}

/** Measured at every opening, since a stored choice may come from a faster GPU. */
export function measurePace(track: Track, { manyTiles }: KernelChoice): Promise<number> {
  const size = LARGE[track.software ? 'software' : 'hardware'];
  const cost = 2 * size[0] * size[1] * size[2];
  return withRuns(track, [product('NT', size)], [uniformChoice(manyTiles)], ([run]) =>
    costPerSubmission(track.watch, run, cost),
  );
}
