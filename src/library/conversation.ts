/** Reads a caller's messages and options, in any of the shapes that they come in. */
import { z } from 'zod';
import type { Message, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import { isJsonObject } from '../core/json';
import { plainWords } from '../core/plain-words';
import { inOrderOfCalls, readMessage } from '../core/read-messages';
import { readTools } from '../core/read-tools';
import { verbatim } from '../core/reading';

const optionsSchema = z.strictObject({
  tools: z.unknown().optional(),
  temperature: z.number().min(0).optional(),
  seed: z.number().int().min(0).optional(),
  maxTokens: z.number().int().min(1).optional(),
});

const runOptionsSchema = optionsSchema.extend({ maxTurns: z.number().int().min(1).optional() });

type Request = Omit<z.output<typeof optionsSchema>, 'tools'> & { messages: Message[]; tools: ToolSchema[] };

function refuse(problem: string): never {
  throw new InputError(`The agent cannot reply to this: ${problem}`);
}

/** `local` are the options that stay on the caller's side. */
function readOptions<Schema extends z.ZodObject>(
  schema: Schema,
  local: string[],
  options: unknown = {},
): z.output<Schema> {
  const { data, error } = schema.safeParse(options, { error: plainWords(schema) });
  if (!error) return data;
  const [issue] = error.issues;
  if (issue.code !== 'unrecognized_keys')
    return refuse(`${['options', ...issue.path].join('.')} is wrong. ${issue.message}.`);
  const known = [...Object.keys(schema.shape), ...local];
  return refuse(`there is no option "${issue.keys[0]}". The options are ${known.join(', ')}.`);
}

/** `note` is told of each field that is left out. */
export function readRequest(messages: unknown, options: unknown, note: (text: string) => void): Request {
  if (!Array.isArray(messages) || messages.length === 0 || !messages.every(isJsonObject))
    return refuse("messages must be a list of objects, such as [{ role: 'user', content: 'Hello' }].");
  const reading = verbatim(refuse, note);
  const read = messages.map((given, index) => {
    const where = `messages[${index}]`;
    const each = readMessage(given, { where, reading });
    const { content, toolCalls } = each.message;
    if (content === '' && !toolCalls && (given.content ?? given.value) === undefined)
      refuse(`${where} has no "content".`);
    return each;
  });
  const { tools, ...others } = readOptions(optionsSchema, ['onText', 'signal'], options);
  return { ...others, messages: inOrderOfCalls(read), tools: readTools(tools, reading) };
}

/** Text is one message of a user's. Without the option, `tools` is unset, which is not the same as none. */
export function readRunRequest(
  input: unknown,
  options: unknown,
  note: (text: string) => void,
): Omit<Request, 'tools'> & { tools?: ToolSchema[]; maxTurns?: number } {
  const { maxTurns, ...others } = readOptions(
    runOptionsSchema,
    ['functions', 'onText', 'onMessage', 'signal'],
    options,
  );
  if (typeof input === 'string' && input.trim() === '') refuse('the message is empty.');
  const request = readRequest(typeof input === 'string' ? [{ role: 'user', content: input }] : input, others, note);
  // The reader of messages drops this mark, by which a failed call is told from a result.
  const failed = new Set(Array.isArray(input) ? input.flatMap(({ isError, content }) => (isError ? content : [])) : []);
  const messages = request.messages.map((message) =>
    failed.has(message.content) ? { ...message, isError: true } : message,
  );
  return { ...request, messages, maxTurns, tools: others.tools === undefined ? undefined : request.tools };
}
