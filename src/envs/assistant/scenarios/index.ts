import type { Scenario } from '../scenario';
import { CORE } from './core';

/** A scenario outside the core is added to `all`. Since `train` has 24 sets, at most 24 may be for training. */
export const SCENARIOS: Record<'core' | 'all', readonly Scenario[]> = { core: CORE, all: [...CORE] };

export function scenarioNamed(name: string): Scenario {
  const found = SCENARIOS.all.find((scenario) => scenario.name === name);
  if (!found) throw new Error(`There is no scenario ${name}.`);
  return found;
}
