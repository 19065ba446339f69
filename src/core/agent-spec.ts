/** What an agent needs beside its weights to do the job that it was trained for. See docs/guides/agent.md. */
import { z } from 'zod';
import { isJsonObject, type JsonObject } from './json';

const count = z.number().int().min(1);

export const agentSpecSchema = z.object({
  /** With whatever the environment puts in it, such as a database's schema. */
  system: z.string().optional(),
  tools: z.array(
    z.object({ name: z.string(), description: z.string(), parameters: z.custom<JsonObject>(isJsonObject) }),
  ),
  /** The environment's own words around what a user asks. */
  user: z.object({ before: z.string(), after: z.string() }),
  /** The system message or the tools differ from task to task, and these are the first task's. */
  varies: z.boolean(),
  /** The loop ends at the first tool reply that is neither an error nor empty, and that reply is the answer. */
  stopsAtResult: z.boolean(),
  stopTokens: z.array(z.number().int().min(0)),
  limits: z.object({ maxTurns: count, maxTurnTokens: count, maxReplyTokens: count, maxTokens: count }),
});

export type AgentSpec = z.output<typeof agentSpecSchema>;

/** The part of it that only the environment can tell. */
export type Briefing = Pick<AgentSpec, 'system' | 'tools' | 'user' | 'varies'>;
