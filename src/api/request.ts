/** Reads the body of `POST /v1/chat/completions`. A setting is honoured, or changes nothing in a reply, or is refused. */
import { z } from 'zod';
import type { Message, ToolSchema } from '../core/environment';
import { isJsonObject, type JsonObject, objectIn } from '../core/json';
import { plainWords } from '../core/plain-words';
import { inOrderOfCalls, type ReadMessage, readMessage } from '../core/read-messages';
import { readTools } from '../core/read-tools';
import { type Reading, verbatim } from '../core/reading';
import { ApiError } from './errors';

export interface CompletionRequest {
  messages: Message[];
  /** For each message, the id of its first call. */
  callIds: (string | undefined)[];
  /** Unset for the job's own. */
  tools?: ToolSchema[];
  /** How many calls of a turn the client takes. */
  maxCalls: number;
  temperature: number;
  /** Any whole number, for clients send 64 bits and a sign. */
  seed?: number;
  maxTokens?: number;
  stop: string[];
  stream: boolean;
  includeUsage: boolean;
}

const MAX_STOPS = 16;

const objects = (what: string): z.ZodArray<z.ZodRecord> =>
  z.array(z.record(z.string(), z.any()), `Give a list of ${what}`);
const count = z.number().int().min(1);

const bodySchema = z.strictObject({
  model: z.string().optional(),
  messages: objects('messages').min(1, 'Give at least one message'),
  tools: objects('tools').optional(),
  tool_choice: z.enum(['auto', 'none'], 'Give "auto" or "none". The model cannot be made to call a tool').optional(),
  parallel_tool_calls: z.boolean().optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  seed: z.number().refine(Number.isInteger, 'Give a whole number').optional(),
  max_tokens: count.optional(),
  max_completion_tokens: count.optional(),
  stop: z
    .union([z.string().min(1), z.array(z.string().min(1)).max(MAX_STOPS)], {
      error: `Give text that is not empty, or a list of up to ${MAX_STOPS} such texts`,
    })
    .optional(),
  stream: z.boolean().optional(),
  stream_options: z
    .strictObject({ include_usage: z.boolean().nullish(), include_obfuscation: z.boolean().nullish() })
    .optional(),
});

/** These are for OpenAI's own records and billing. */
const BOOKKEEPING = [
  'user',
  'metadata',
  'store',
  'safety_identifier',
  'prompt_cache_key',
  'prompt_cache_retention',
  'service_tier',
];

/** Features that the server lacks, each with the value that does not ask for it. Many clients always send that. */
const NEUTRAL = new Map<string, unknown>(
  Object.entries({
    n: 1,
    frequency_penalty: 0,
    presence_penalty: 0,
    logit_bias: {},
    logprobs: false,
    top_logprobs: 0,
    response_format: { type: 'text' },
    modalities: ['text'],
    reasoning_effort: 'none',
  }),
);

function unsupported(param: string, remedy: string): never {
  throw new ApiError(400, `This server does not support ${remedy}.`, { param, code: 'unsupported_parameter' });
}

/** Whether the schema is to read this field. A null is no field. */
function isAsked([name, value]: [string, unknown]): boolean {
  if (value === null || BOOKKEEPING.includes(name)) return false;
  if (Object.hasOwn(bodySchema.shape, name)) return true;
  if (!NEUTRAL.has(name)) unsupported(name, `the field "${name}". Check its spelling, or leave it out`);
  const neutral = JSON.stringify(NEUTRAL.get(name));
  if (JSON.stringify(value) !== neutral) unsupported(name, `any ${name} but ${neutral}. Leave it out`);
  return false;
}

function readFields(body: unknown): z.output<typeof bodySchema> {
  if (!isJsonObject(body)) throw new ApiError(400, 'The body must be a JSON object with "messages".');
  const asked = Object.fromEntries(Object.entries(body).filter(isAsked));
  const { data, error } = bodySchema.safeParse(asked, { error: plainWords(bodySchema) });
  if (!error) return data;
  const [{ path, message }] = error.issues;
  const param = path.join('.');
  throw new ApiError(400, `${param} is wrong. ${message}.`, { param });
}

function readingOf(param: string, note: Reading['note']): Reading {
  return verbatim((problem) => {
    throw new ApiError(400, `In ${param}: ${problem}`, { param });
  }, note);
}

/** A client sends a reply back with what OpenAI's libraries added to it, and with any call that could not be read. */
function withoutAdditions({ annotations: _, parsed: __, malformed_call, ...message }: JsonObject): JsonObject {
  if (malformed_call) return { ...message, content: objectIn(malformed_call).text ?? message.content };
  if (!Array.isArray(message.tool_calls)) return message;
  const calls = message.tool_calls.map((call) =>
    isJsonObject(call) && isJsonObject(call.function)
      ? { ...call, function: { ...call.function, parsed_arguments: null } }
      : call,
  );
  return { ...message, tool_calls: calls };
}

/** A model is shown no ids, and knows which call a reply answers only by its place. */
function checkAnswers(read: readonly ReadMessage[], { refuse }: Reading): void {
  let open: string[] = [];
  for (const [index, { message, callIds, answers }] of read.entries()) {
    if (message.role !== 'tool') {
      if (open.length > 0) break;
      open = [...callIds];
    } else if (answers === '') open.shift();
    else if (open.includes(answers)) open.splice(open.indexOf(answers), 1);
    else refuse(`messages[${index}] answers the call "${answers}", but no such call is waiting for a reply.`);
  }
  if (open.length > 0) refuse(`the call "${open[0]}" has no reply. Follow it with a tool message for each call.`);
}

function readMessages(given: readonly JsonObject[], reading: Reading): ReadMessage[] {
  const read = given.map((message, index) => {
    const where = `messages[${index}]`;
    if (message.role !== 'assistant' && (message.content ?? null) === null)
      reading.refuse(`${where} has no "content".`);
    return readMessage(withoutAdditions(message), { where, reading });
  });
  checkAnswers(read, reading);
  return read;
}

function readFunctions(given: readonly JsonObject[], reading: Reading): ToolSchema[] {
  const functions = given.map((tool) => {
    if ((tool.type ?? 'function') !== 'function') unsupported('tools', 'any type of tool but "function"');
    if (!isJsonObject(tool.function)) return tool;
    if (tool.function.strict) reading.note('a tool is "strict", but nothing holds the model to its schema');
    return { ...tool, function: { ...tool.function, strict: null } };
  });
  const tools = readTools(functions, reading);
  const twice = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (twice) reading.refuse(`two tools are called "${twice.name}". Give each its own name.`);
  return tools;
}

/** Frameworks add fields to messages and tools that their users cannot take out, so `note` is told of those instead. */
export function readCompletionRequest(body: unknown, note: Reading['note']): CompletionRequest {
  const fields = readFields(body);
  const { temperature = 0, top_p = 1, seed, stop = [], stream = false } = fields;
  // Greedy decoding takes the likeliest token, which every top_p keeps.
  if (temperature > 0 && top_p < 1) unsupported('top_p', 'a top_p below 1, unless the temperature is 0');
  const read = readMessages(fields.messages as JsonObject[], readingOf('messages', note));
  const limits = [fields.max_tokens, fields.max_completion_tokens].flatMap((limit) => limit ?? []);
  return {
    messages: inOrderOfCalls(read),
    callIds: read.map(({ callIds }) => callIds[0]),
    tools: fields.tools && readFunctions(fields.tools as JsonObject[], readingOf('tools', note)),
    maxCalls: fields.tool_choice === 'none' ? 0 : fields.parallel_tool_calls === false ? 1 : Infinity,
    temperature,
    seed,
    maxTokens: limits.length > 0 ? Math.min(...limits) : undefined,
    stop: [stop].flat(),
    stream,
    includeUsage: fields.stream_options?.include_usage === true,
  };
}
