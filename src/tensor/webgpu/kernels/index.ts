import type { Tensor } from '@tensorflow/tfjs';
import type { Kernels, Projection } from '../../kernels';
import { projectApart } from '../../projection';
import type { Launcher } from '../launch';
import { attention, attentionGrad } from './attention';
import { cachedAttention } from './cached-attention';
import { draw, splitDraw } from './draw';
import { copy, gatedRows, gatherRows, rope, sumRows, swiglu, swigluGrad } from './elementwise';
import { launchProduct, type MatmulChoice, shapeClassOf } from './matmul';
import type { VariantName } from './matmul-variants';
import { normedRows, rmsNorm, rmsNormGrad } from './norm';
import { adamW, sumSquares } from './optimizer';
import { launchProjected, MOST_PROJECTED_ROWS, type RowMaker } from './projected';
import { logitGrad, tokenScores } from './softmax';
import { stagedAttention, stagedAttentionGrad, tiledPrefill } from './staged-attention';

/** The variants of the kernels beside `matmul`. */
export const KERNEL_VARIANTS = {
  attention: ['direct', 'staged'],
  attentionGrad: ['direct', 'staged'],
  prefill: ['rowwise', 'tiled'],
  draw: ['whole', 'split'],
} as const;

export type KernelVariants = { -readonly [Key in keyof typeof KERNEL_VARIANTS]: (typeof KERNEL_VARIANTS)[Key][number] };

/** Those that a choice of version 1 stands for, and that software adapters get. */
export const PLAIN_VARIANTS: KernelVariants = {
  attention: 'direct',
  attentionGrad: 'direct',
  prefill: 'rowwise',
  draw: 'whole',
};

export type Choice = MatmulChoice &
  KernelVariants & {
    /** How many teams of threads share a row's context in `cachedAttention`. */
    cacheTeams: number;
  };

/** One variant for every product, and the plain variant of every other kernel. */
export function uniformChoice(variant: VariantName, cacheTeams = 8): Choice {
  const products = { fewRows: variant, batchRows: variant, midSize: variant, fewTiles: variant, manyTiles: variant };
  return { ...products, ...PLAIN_VARIANTS, cacheTeams };
}

export function createKernels(launcher: Launcher, choice: Choice): Kernels {
  const matmul: Kernels['matmul'] = (product) => launchProduct(launcher, choice[shapeClassOf(product)], product);

  /** In one dispatch where the rows are few. Otherwise `plain` makes them, and a product follows. */
  function makeRows({ out, project }: { out: Tensor; project?: Projection }, maker: RowMaker, plain: () => void): void {
    if (project && out.shape[0] <= MOST_PROJECTED_ROWS) {
      launchProjected(launcher, maker, out, project);
      return;
    }
    plain();
    projectApart(matmul, out, project);
  }

  return {
    matmul,
    gatherRows: (args) => gatherRows(launcher, args),
    sumRows: (args) => sumRows(launcher, args),
    rmsNorm: (args) => makeRows(args, normedRows(args), () => rmsNorm(launcher, args)),
    rmsNormGrad: (args) => rmsNormGrad(launcher, args),
    rope: (args) => rope(launcher, args),
    attention: (args) => (choice.attention === 'staged' ? stagedAttention : attention)(launcher, args),
    attentionGrad: (args) => (choice.attentionGrad === 'staged' ? stagedAttentionGrad : attentionGrad)(launcher, args),
    cachedAttention(args) {
      if (args.inRuns && choice.prefill === 'tiled') tiledPrefill(launcher, args);
      else if (cachedAttention(launcher, choice.cacheTeams, args)) return;
      projectApart(matmul, args.out, args.project);
    },
    swiglu: (args) => makeRows(args, gatedRows(args.x), () => swiglu(launcher, args)),
    swigluGrad: (args) => swigluGrad(launcher, args),
    tokenScores: (args) => tokenScores(launcher, args),
    logitGrad: (args) => logitGrad(launcher, args),
    draw: (args) => (choice.draw === 'split' ? splitDraw : draw)(launcher, args),
    sumSquares: (args) => sumSquares(launcher, args),
    adamW: (step) => adamW(launcher, step),
    copy: (args) => copy(launcher, args),
  };
}
