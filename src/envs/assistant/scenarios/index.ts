import type { Scenario } from '../scenario';
import { CORE } from './core';
import { WIDER } from './wider';

/** `train` and `challenge` have 24 sets each, so neither can take more than 24 scenarios. */
export const SCENARIOS: Record<'core' | 'wider' | 'all', readonly Scenario[]> = {
  core: CORE,
  wider: WIDER,
  all: [...CORE, ...WIDER],
};

export function scenarioNamed(name: string): Scenario {
  const found = SCENARIOS.all.find((scenario) => scenario.name === name);
  if (!found) throw new Error(`There is no scenario ${name}.`);
  return found;
}
