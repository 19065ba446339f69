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

type Request = Omit<z.output<typeof optionsSchema>, 'tools'> & { messages: Message[]; tools: ToolSchema[] };

function refuse(problem: string): never {
  throw new InputError(`The agent cannot reply to this: ${problem}`);
}

function readOptions(options: unknown): z.output<typeof optionsSchema> {
  const { data, error } = optionsSchema.safeParse(options, { error: plainWords(optionsSchema) });
  if (!error) return data;
  const [issue] = error.issues;
  if (issue.code !== 'unrecognized_keys')
    return refuse(`${['options', ...issue.path].join('.')} is wrong. ${issue.message}.`);
  return refuse(
    `there is no option "${issue.keys[0]}". The options are ${Object.keys(optionsSchema.shape).join(', ')}.`,
  );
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
  const { tools, ...others } = readOptions(options);
  return { ...others, messages: inOrderOfCalls(read), tools: readTools(tools, reading) };
}
