import type { Tensor } from '@tensorflow/tfjs';
import type { Kernels, Projection } from '../../kernels';
import { projectApart } from '../../projection';
import type { Launcher } from '../launch';
import { attention, attentionGrad } from './attention';
import { cachedAttention } from './cached-attention';
import { copy, gatedRows, gatherRows, rope, sumRows, swiglu, swigluGrad } from './elementwise';
import { launchProduct, type MatmulChoice, shapeClassOf } from './matmul';
import { normedRows, rmsNorm, rmsNormGrad } from './norm';
import { adamW, sumSquares } from './optimizer';
import { launchProjected, MOST_PROJECTED_ROWS, type RowMaker } from './projected';
import { draw, logitGrad, tokenScores } from './softmax';

export type Choice = MatmulChoice & {
  /** How many teams of threads share a row's context in `cachedAttention`. */
  cacheTeams: number;
};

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
    attention: (args) => attention(launcher, args),
    attentionGrad: (args) => attentionGrad(launcher, args),
    cachedAttention(args) {
      if (!cachedAttention(launcher, choice.cacheTeams, args)) projectApart(matmul, args.out, args.project);
    },
    swiglu: (args) => makeRows(args, gatedRows(args.x), () => swiglu(launcher, args)),
    swigluGrad: (args) => swigluGrad(launcher, args),
    tokenScores: (args) => tokenScores(launcher, args),
    logitGrad: (args) => logitGrad(launcher, args),
    draw: (args) => draw(launcher, args),
    sumSquares: (args) => sumSquares(launcher, args),
    adamW: (step) => adamW(launcher, step),
    copy: (args) => copy(launcher, args),
  };
}
