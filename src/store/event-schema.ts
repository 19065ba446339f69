/** What a stored event must look like. A file from elsewhere is checked against this before anything shows it. */
import { z } from 'zod';
import { SPLITS } from '../core/environment';
import type { RunEvent } from '../core/events';
import { runConfigSchema } from '../settings/schema';
import { jsonObject, parseStored } from './run-record';

/** JSON has `null` for a number that was not finite. */
const number = z.number().nullable();
const count = z.number().int().min(0);
const text = z.string();
const metrics = z.record(text, number);
const split = z.enum(SPLITS);

const trace = z.object({
  group: count,
  reward: number,
  bonuses: metrics.optional(),
  offset: number.optional(),
  turnRewards: z.array(number).optional(),
  refused: z.boolean().optional(),
  tokens: z.array(count),
  turns: z.array(z.tuple([count, count])),
  advantages: z.array(number),
  logprobs: z.array(number),
  updated: z.array(number).optional(),
  scores: z.array(number).optional(),
  plainAdvantage: number.optional(),
  plainAdvantages: z.array(number).optional(),
  starts: z.array(count).optional(),
  edges: z.array(count).optional(),
});
const message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: text,
  toolCalls: z.array(z.object({ name: text, arguments: z.union([text, z.looseObject({})]) })).optional(),
  reasoning: text.optional(),
  malformed: text.optional(),
});
const transcript = z.object({
  task: text,
  messages: z.array(message),
  reward: number,
  success: z.boolean(),
  checks: z.array(z.object({ name: text, passed: z.boolean(), reason: text.optional() })),
  changes: z.array(text).optional(),
  stop: text,
  trace: trace.optional(),
});

export const skill = z.object({ name: text, code: text, instructions: z.array(text) });

const kind = <Name extends string>(event: Name, shape: z.ZodRawShape): z.ZodObject =>
  z.object({ event: z.literal(event), ...shape });

const eventSchema = z.discriminatedUnion('event', [
  kind('start', { backend: text, device: text, model: text, resumedFrom: count.optional() }),
  kind('warm-start', { demonstrations: count, losses: z.array(number), seconds: number }),
  kind('step', { step: count, seconds: number, metrics }),
  kind('eval', { step: count, split, tasks: count, success: number, interval: z.tuple([number, number]), metrics }),
  kind('episodes', {
    step: count,
    split,
    episodes: z.array(transcript),
    vocabulary: z.record(text, text).optional(),
    skills: z.array(skill).optional(),
    credit: runConfigSchema.pick({ method: true, stepCredit: true }).optional(),
  }),
  kind('warning', { step: count, code: text, message: text }),
  kind('done', { step: count, seconds: number, weightsSha256: text, bestStep: count.optional() }),
]);

/** Fields that it does not know are left as they are. */
export function checkEvent(event: RunEvent, place: string): void {
  parseStored(eventSchema, parseStored(jsonObject, event, place), place);
}
