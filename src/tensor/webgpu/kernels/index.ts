import type { Kernels } from '../../kernels';
import type { Launcher } from '../launch';
import { attention, attentionGrad } from './attention';
import { cachedAttention } from './cached-attention';
import { copy, gatherRows, rope, sumRows, swiglu, swigluGrad } from './elementwise';
import { launchProduct, type MatmulChoice, shapeClassOf } from './matmul';
import { rmsNorm, rmsNormGrad } from './norm';
import { adamW, sumSquares } from './optimizer';
import { draw, logitGrad, tokenScores } from './softmax';

export type Choice = MatmulChoice & {
  /** How many teams of threads share a row's context in `cachedAttention`. */
  cacheTeams: number;
};

export function createKernels(launcher: Launcher, choice: Choice): Kernels {
  return {
    matmul: (product) => launchProduct(launcher, choice[shapeClassOf(product)], product),
    gatherRows: (args) => gatherRows(launcher, args),
    sumRows: (args) => sumRows(launcher, args),
    rmsNorm: (args) => rmsNorm(launcher, args),
    rmsNormGrad: (args) => rmsNormGrad(launcher, args),
    rope: (args) => rope(launcher, args),
    attention: (args) => attention(launcher, args),
    attentionGrad: (args) => attentionGrad(launcher, args),
    cachedAttention: (args) => cachedAttention(launcher, choice.cacheTeams, args),
    swiglu: (args) => swiglu(launcher, args),
    swigluGrad: (args) => swigluGrad(launcher, args),
    tokenScores: (args) => tokenScores(launcher, args),
    logitGrad: (args) => logitGrad(launcher, args),
    draw: (args) => draw(launcher, args),
    sumSquares: (args) => sumSquares(launcher, args),
    adamW: (step) => adamW(launcher, step),
    copy: (args) => copy(launcher, args),
  };
}
