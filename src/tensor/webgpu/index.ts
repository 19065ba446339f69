export { type FoundAdapter, findAdapter } from './adapter';
export { openWebGpu } from './device';
