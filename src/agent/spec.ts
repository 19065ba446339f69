/** The job that an agent carries: its system message, tools and limits. */
import type { AgentSpec } from '../core/agent-spec';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Message } from '../core/environment';
import type { RunHeader } from '../core/run-store';
import { briefingOf, sampleOpenings } from '../rollout/briefing';
import { accessFor, type Reach } from '../run/access';
import { type Ending, specFrom } from '../run/agent-spec';
import { chatFormatOf } from '../run/chat-format';
import type { Platform } from '../run/platform';

export type { AgentSpec };

export interface SpecRequest {
  config: RunConfig;
  platform: Reach['platform'] & Pick<Platform, 'openModel'>;
  /** Of the run, if there is one. */
  header?: RunHeader;
  /** Called only if the run has not stored its spec, or `config` names another job. */
  readData(): Promise<Dataset>;
}

const jobOf = ({ env, data }: RunConfig): string => JSON.stringify([env, data]);

/** From the run if it has one, and otherwise from the environment and its data. */
export async function specOf({ config, platform, header, readData }: SpecRequest): Promise<AgentSpec> {
  const stored = header?.agent;
  if (stored && jobOf(config) === jobOf(header.config)) return specFrom(config, stored, stored.stopTokens, stored);
  return derivedSpec(config, platform, await readData(), stored);
}

export async function derivedSpec(
  config: RunConfig,
  platform: SpecRequest['platform'],
  dataset: Dataset,
  stored?: Ending,
): Promise<AgentSpec> {
  const { buildEnvironment } = await import('../envs');
  const samples = await sampleOpenings(buildEnvironment(config, dataset, accessFor({ config, platform })));
  return specFrom(config, briefingOf(samples), (await chatFormatOf(config, platform)).stopTokens, stored);
}

/** A user's text as the environment words a task. Text that is worded so already is left alone. */
export function wrapped({ before, after }: AgentSpec['user'], text: string): string {
  return text.startsWith(before) && text.endsWith(after) ? text : before + text + after;
}

/** Begins a conversation as training began its episodes, unless it brings a system message of its own. */
export function withJob({ system, user }: AgentSpec, messages: readonly Message[]): Message[] {
  if (messages.some(({ role }) => role === 'system')) return [...messages];
  const first = messages.findIndex(({ role }) => role === 'user');
  return [
    ...(system === undefined ? [] : [{ role: 'system', content: system } as const]),
    ...messages.map((message, i) => (i === first ? { ...message, content: wrapped(user, message.content) } : message)),
  ];
}
