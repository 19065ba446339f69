// The kernels of the `simd` backend, in AssemblyScript. Each takes a task number, the calling thread's scratch memory
// and then its own arguments; tasks write to disjoint places, so any thread may run any of them.
export { attention, attentionGrad, joinShares } from './attention';
export { cacheAttend, cacheStore, roundAsCached } from './cache';
export { probeSums } from './integer-tile';
export { draw, logitGrad, tokenScores } from './logits';
export { matmul } from './matmul';
export { rmsNorm, rmsNormGrad } from './norm';
export { adamW, addInto, sumSquares } from './optimizer';
export { roundActivations, roundWeights, squaresOfRows } from './round';
export { gatherRows, rope, sumRows, swiglu, swigluGrad } from './rows';
export { probe } from './vector';
