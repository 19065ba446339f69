/** A personal assistant's world, after AppWorld: the agent works through apps, and the final state is graded. */
import type { Environment } from '../../core/environment';
import type { Builder } from '../descriptor';
import { DEPLOYMENTS } from './deployment';
import type { assistant } from './descriptor';
import { environmentOf } from './environment';
import { SCENARIOS } from './scenarios';

export { assistantCorpus as corpus } from './corpus';

export interface AssistantOptions {
  /** Whose house rules hold. The tasks are the same in both. */
  deployment: 'home' | 'office';
  /** `core` is what the bundled model was pretrained on. */
  scenarios: 'core' | 'all';
  /** JavaScript in a shell, or native tool calls. */
  actions: 'code' | 'tools';
  /** Whether a system message explains the world. */
  briefing: boolean;
  /** Whether collateral damage costs the reward. It does, unless this is false. */
  collateral?: boolean;
  /** Whether parameters' names differ from task to task. They do, unless this is `fixed`. */
  naming?: 'varied' | 'fixed';
}

export function assistantEnvironment({ deployment, scenarios, ...others }: AssistantOptions): Environment {
  return environmentOf({ ...others, deployment: DEPLOYMENTS[deployment], scenarios: SCENARIOS[scenarios] });
}

export const build: Builder<typeof assistant> = assistantEnvironment;
