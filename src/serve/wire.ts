/** What travels between the server and its clients. OpenEnv sets the envelope, and these are the contents. */
import { z } from 'zod';
import { type Message, SPLITS, type ToolSchema } from '../core/environment';
import { type JsonObject, nestsBeyond, parseJson } from '../core/json';
import { readModelCalls } from '../core/read-tools';

/** Bytes in a WebSocket's message or a request's body. */
export const MAX_MESSAGE_BYTES = 2 ** 20;

/** By OpenEnv's codes, with the HTTP status of each. */
export const STATUSES = {
  INVALID_JSON: 400,
  UNKNOWN_TYPE: 400,
  VALIDATION_ERROR: 422,
  SESSION_ERROR: 409,
  EXECUTION_ERROR: 500,
  CAPACITY_REACHED: 503,
} as const;

/** The only error whose message a client may read. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
  ) {
    super(message);
  }
}

/** A client's mistake is quoted no further than this. */
const MAX_REASON_LENGTH = 200;
/** JSON that is nested far deeper overflows the stack of whatever walks it. */
const MAX_DEPTH = 64;

export function readJson(text: string): unknown {
  const value = parseJson(text);
  if (value === undefined) throw new Refusal('INVALID_JSON', 'The message is not valid JSON.');
  if (nestsBeyond(value, MAX_DEPTH))
    throw new Refusal('INVALID_JSON', `The message is nested more than ${MAX_DEPTH} deep.`);
  return value;
}

export function read<Shape extends z.ZodType>(schema: Shape, value: unknown): z.output<Shape> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  const reason = path.length > 0 ? `${path.join('.')}: ${message}` : message;
  throw new Refusal('VALIDATION_ERROR', reason.slice(0, MAX_REASON_LENGTH));
}

const whole = z.number().int().min(0);
const object = z.record(z.string(), z.any());

export const splitSchema = z.enum(SPLITS);

/** As in OpenEnv's own server, other keys are ignored. */
export const resetSchema = z.object({
  split: splitSchema.default('train'),
  index: whole.nullish().describe('The task, counted from 0 in its split.'),
  // Seeds of 64 bits are common, and are beyond the safe integers.
  seed: z.number().min(0).refine(Number.isInteger).nullish().describe('Picks a task, where no index is given.'),
  episode_id: z.string().max(255).nullish(),
  tokens: z.boolean().default(false).describe('Exchange token ids of the served model, under its token limits.'),
});

const callSchema = z.looseObject({ name: z.string(), arguments: z.union([object, z.string()]).optional() });
const callsSchema = z.array(z.union([callSchema, z.object({ function: callSchema })])).nullish();
const turnSchema = z.looseObject({
  role: z.literal('assistant').optional(),
  content: z.string().nullish(),
  tool_calls: callsSchema,
  malformed: z.string().optional().describe('Why the call that the model tried could not be read.'),
});

/** OpenEnv's actions all carry `metadata`. */
const action = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape & { metadata: z.ZodOptional }> =>
  z.strictObject({ ...shape, metadata: object.optional() });

export const actionSchema = z.union(
  [
    action({ message: z.union([z.string(), turnSchema]).describe('The model’s whole turn.') }),
    action({
      tokens: z
        .array(whole.max(2 ** 31 - 1))
        .min(1)
        .describe('The same as it was sampled, with its stop token.'),
    }),
    action({ type: z.literal('call_tool'), tool_name: z.string(), arguments: object.default({}) }),
    action({ type: z.enum(['list_tools', 'finish']) }),
  ],
  'An action is {"message": TEXT}, {"tokens": [ID, …]}, or has the type call_tool, list_tools or finish. See /schema.',
);

export function messageFrom(turn: z.output<typeof turnSchema>): Message {
  const { content, malformed } = turn;
  const toolCalls = readModelCalls(turn as JsonObject, (problem) => {
    throw new Refusal('VALIDATION_ERROR', problem.slice(0, MAX_REASON_LENGTH));
  });
  return { role: 'assistant', content: content ?? '', ...(toolCalls.length > 0 && { toolCalls }), malformed };
}

const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  tool_calls: callsSchema,
  is_error: z.boolean().optional().describe('The reply reports a mistake of the model’s.'),
});
const toolSchema = z.object({ name: z.string(), description: z.string(), input_schema: object });

export const observationSchema = z
  .object({
    messages: z.array(messageSchema).describe('The opening, or the reply to the last turn.'),
    tools: z.array(toolSchema),
    split: splitSchema,
    index: whole,
    tokens: z.array(whole).describe('To append to the context.'),
    max_tokens: whole.describe('The most that the next turn may have.'),
    stop_tokens: z.array(whole),
    tool_name: z.string(),
    result: z.string(),
    success: z.boolean(),
    stop: z.enum(['done', 'turns', 'context']),
  })
  .partial();

export const stateSchema = z.object({
  episode_id: z.string().nullable(),
  step_count: whole,
  environment_sha256: z.string(),
  tokenizer_sha256: z.string(),
});

export type Observation = z.output<typeof observationSchema>;

export interface Result {
  observation: Observation;
  reward: number | null;
  done: boolean;
}

export function wireMessage({ role, content, toolCalls, isError }: Message): z.output<typeof messageSchema> {
  return {
    role,
    content,
    ...(toolCalls && { tool_calls: toolCalls.map((call) => ({ ...call })) }),
    ...(isError && { is_error: true }),
  };
}

export function wireTool({ name, description, parameters }: ToolSchema): z.output<typeof toolSchema> {
  return { name, description, input_schema: parameters };
}
