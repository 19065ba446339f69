import type { RunConfig } from '../core/config';
import { countOf, criticLayout } from '../model/layout';
import type { Shape } from '../model/shape';
import { METHODS } from '../rl/registry';

/** How many numbers follow the policy's in a checkpoint. */
export function criticSize({ method }: RunConfig, shape: Shape): number {
  return METHODS[method].needs === 'values' ? countOf(criticLayout(shape)) : 0;
}
