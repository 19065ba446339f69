/** `rehearse.json`: what an export says of its run, so that an import can set up the same job. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { parseJson } from '../core/json';
import type { ModelSource } from '../core/model-source';
import { type Plan, planOf, settingsOf } from '../settings/plan';
import { listSettings } from '../settings/resolve';
import { isBundledName } from '../store/bundled';
import { skill } from '../store/event-schema';

export const PROVENANCE = 'rehearse.json';
/** The user's own environment has a file to itself, so that she can leave it out of what she shares. */
export const ENVIRONMENT_FILE = 'environment.ts';
/** The agent's system message and tools. They may quote her data, so they too have a file to themselves. */
export const AGENT_FILE = 'agent.json';

const schema = z.object({
  preset: z.string(),
  settings: z.record(z.string(), z.string()),
  skills: z.array(skill).optional(),
  /** As in the agent's own file, which may have been left out. It is no setting, because it must not change an evaluation. */
  stopsAtResult: z.boolean().optional(),
  /** Of a base model that the adapter names by its path. */
  modelHashes: z.record(z.string(), z.string()).optional(),
});

export type Provenance = z.output<typeof schema>;

/**
 * Those that decide the episodes, and how they are evaluated. No path or address is among these, so an export tells none
 * and an import follows none.
 */
function jobSettings(settings: Plan['settings']): Plan['settings'] {
  const paths = new Set(
    listSettings().flatMap(({ path, shapesPrompts }) => (shapesPrompts || path.startsWith('eval.') ? path : [])),
  );
  return Object.fromEntries(
    Object.entries(settings).filter(([path, text]) => paths.has(path) || (path === 'model' && isBundledName(text))),
  );
}

export function provenanceOf(config: RunConfig): Plan {
  return { preset: planOf(config).preset, settings: jobSettings(settingsOf(config)) };
}

export async function readProvenance(adapter: ModelSource): Promise<Provenance | undefined> {
  const text = await adapter.text(PROVENANCE);
  if (text === undefined) return undefined;
  const { data } = schema.safeParse(parseJson(text));
  if (!data) throw new InputError(`${adapter.name}: ${PROVENANCE} is damaged. Remove it, and choose the job yourself.`);
  return { ...data, settings: jobSettings(data.settings) };
}
