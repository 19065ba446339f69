/** A personal assistant's world, after AppWorld: the agent works through apps, and the final state is graded. */
import type { Environment } from '../../core/environment';
import type { Builder, OptionsOf } from '../descriptor';
import { DEPLOYMENTS } from './deployment';
import type { assistant } from './descriptor';
import type { Setting } from './environment';
import { environmentOf } from './environment';
import { SCENARIOS } from './scenarios';

export { assistantCorpus as corpus } from './corpus';

export type AssistantOptions = Pick<OptionsOf<typeof assistant>, 'deployment' | 'scenarios'> &
  Omit<Setting, 'deployment' | 'scenarios'>;

export function assistantEnvironment({ deployment, scenarios, ...others }: AssistantOptions): Environment {
  return environmentOf({ ...others, deployment: DEPLOYMENTS[deployment], scenarios: SCENARIOS[scenarios] });
}

export const build: Builder<typeof assistant> = assistantEnvironment;
