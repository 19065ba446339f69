import type { AgentSpec, Briefing } from '../core/agent-spec';
import type { RunConfig } from '../core/config';
import type { JsonObject } from '../core/json';
import { descriptorOf } from '../envs/list';
import type { SimulatorPool } from '../rollout/pool';

export type Ending = Partial<Pick<AgentSpec, 'stopsAtResult'>>;

/** The settings decide. Where they leave it open, an imported adapter ends its loop as it did in training. */
export function stopsAtResult({ env }: RunConfig, stored?: Ending): boolean {
  const option = descriptorOf(env).stopOption;
  return option !== undefined && Boolean((env as JsonObject)[option] ?? stored?.stopsAtResult);
}

export function specFrom(
  config: RunConfig,
  { system, tools, user, varies }: Briefing,
  stopTokens: readonly number[],
  stored?: Ending,
): AgentSpec {
  const { maxTurns, maxTurnTokens, maxReplyTokens, maxTokens } = config.rollout;
  return {
    system,
    tools,
    user,
    varies,
    stopsAtResult: stopsAtResult(config, stored),
    stopTokens: [...stopTokens],
    limits: { maxTurns, maxTurnTokens, maxReplyTokens, maxTokens },
  };
}

/** To open a task on a server may end the episode of another client, so that is done only for a user who asks. */
export const opensFreely = ({ env }: RunConfig): boolean => descriptorOf(env).origin !== 'server';

/** A task that cannot be opened is a fault when it is played, and no reason to refuse the run. */
export async function specToStore(
  config: RunConfig,
  simulator: Pick<SimulatorPool, 'briefing'>,
  stored?: AgentSpec,
): Promise<AgentSpec | undefined> {
  // A resume or a branch cannot change what the agent is told, but may change its limits.
  if (stored) return specFrom(config, stored, stored.stopTokens, stored);
  const told = opensFreely(config) ? await simulator.briefing().catch(() => undefined) : undefined;
  return told && specFrom(config, ...told);
}
