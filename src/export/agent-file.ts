/** `agent.json`: the job that an exported agent carries. See docs/guides/agent.md. */
import { type AgentSpec, type SpecRequest, specOf } from '../agent/spec';
import { agentSpecSchema } from '../core/agent-spec';
import { InputError, messageOf } from '../core/errors';
import { parseJson } from '../core/json';
import type { ModelSource } from '../core/model-source';
import { opensFreely } from '../run/agent-spec';
import { AGENT_FILE } from './provenance';

/** The weights are worth having without it, as when the data of a run that stored no job is gone. */
export function specIfKnown(request: SpecRequest, warn?: (text: string) => void): Promise<AgentSpec | undefined> {
  const onlyServer = (): Promise<never> => Promise.reject(new InputError('Only its server knows them.'));
  const readData = opensFreely(request.config) ? request.readData : onlyServer;
  return specOf({ ...request, readData }).catch((error) => {
    warn?.(`The export has no ${AGENT_FILE}, with the run's system message and tools. ${messageOf(error)}`);
    return undefined;
  });
}

export async function readAgentFile(adapter: ModelSource): Promise<AgentSpec | undefined> {
  const text = await adapter.text(AGENT_FILE);
  if (text === undefined) return undefined;
  const { data } = agentSpecSchema.safeParse(parseJson(text));
  if (!data) throw new InputError(`${adapter.name}: ${AGENT_FILE} is damaged. Get it again, or remove it.`);
  return data;
}
