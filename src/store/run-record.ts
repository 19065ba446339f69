/** The small record that says what a run holds. A write takes effect at the moment when this is replaced. */
import { z } from 'zod';
import { agentSpecSchema } from '../core/agent-spec';
import { isJsonObject, type JsonObject, nestsBeyond } from '../core/json';
import type { RunHeader } from '../core/run-store';
import { runConfigSchema } from '../settings/schema';
import { damaged, tooNew } from './errors';

const FORMAT = 'rehearse-run';
const VERSION = 1;

/** Deeper values would overflow the stack of whatever copies or stores them. It leaves room for a tool call's 100. */
const MAX_DEPTH = 200;

const count = z.number().int().min(0);
export const jsonObject = z
  .custom<JsonObject>(isJsonObject, 'expected a JSON object')
  .refine((value) => !nestsBeyond(value, MAX_DEPTH), `values are nested more than ${MAX_DEPTH} deep`);
const entrySchema = z.object({ step: count, sha256: z.string().regex(/^[0-9a-f]{64}$/) });
const recordSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  header: jsonObject.optional(),
  /** How many events belong to the run. */
  events: count,
  checkpoints: z
    .array(entrySchema)
    .refine((all) => all.every(({ step }, i) => i === 0 || step > all[i - 1].step), 'the steps must rise'),
});
const headerSchema = z.looseObject({
  config: runConfigSchema,
  dataSha256: z.string(),
  modelHashes: z.record(z.string(), z.string()).optional(),
  teacherSha256: z.string().optional(),
  kernelChoice: jsonObject.optional(),
  evalTaskSeconds: z.number().optional(),
  agent: agentSpecSchema.optional(),
});

export type CheckpointEntry = z.output<typeof entrySchema>;
export type RunRecord = z.output<typeof recordSchema>;

export function emptyRecord(): RunRecord {
  return { format: FORMAT, version: VERSION, header: undefined, events: 0, checkpoints: [] };
}

export function parseRecord(stored: unknown, place: string): RunRecord {
  const version = isJsonObject(stored) && stored.format === FORMAT ? stored.version : undefined;
  if (typeof version === 'number' && version > VERSION) throw tooNew(place);
  return parseStored(recordSchema, stored, place);
}

/** Settings that were added after the run was saved take their defaults. */
export function headerOf(record: RunRecord, place: string): RunHeader | undefined {
  return record.header && parseStored(headerSchema, record.header, place);
}

export function headerAsJson(header: RunHeader): JsonObject {
  return JSON.parse(JSON.stringify(header));
}

export function parseStored<T>(schema: z.ZodType<T>, stored: unknown, place: string): T {
  const result = schema.safeParse(stored);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw damaged(place, path.length > 0 ? `at ${path.join('.')}, ${message}` : message);
}
