import type { AgentSpec, Briefing } from '../core/agent-spec';
import type { RunConfig } from '../core/config';
import type { JsonObject } from '../core/json';
import { descriptorOf } from '../envs/list';

/** The settings decide. Where they leave it open, an imported adapter ends its loop as it did in training. */
export function stopsAtResult({ env }: RunConfig, stored?: AgentSpec): boolean {
  const option = descriptorOf(env).stopOption;
  return option !== undefined && Boolean((env as JsonObject)[option] ?? stored?.stopsAtResult);
}

export function specFrom(
  config: RunConfig,
  { system, tools, user, varies }: Briefing,
  stopTokens: readonly number[],
  stored?: AgentSpec,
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
