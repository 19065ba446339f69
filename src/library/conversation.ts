/** From a caller's messages to the tokens that an episode of training would have had. */
import { z } from 'zod';
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';

const object = z.record(z.string(), z.unknown());
const requestSchema = z.object({
  messages: z
    .array(
      z.object({
        role: z.enum(['system', 'user', 'assistant', 'tool']),
        content: z.string(),
        toolCalls: z.array(z.object({ name: z.string(), arguments: z.union([object, z.string()]) })).optional(),
      }),
    )
    .min(1),
  options: z.strictObject({
    tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: object })).optional(),
    temperature: z.number().min(0).optional(),
    seed: z.number().int().min(0).optional(),
    maxTokens: z.number().int().min(1).optional(),
  }),
});

export function checkRequest(messages: unknown, options: unknown): void {
  const { error } = requestSchema.safeParse({ messages, options });
  if (error) throw new InputError(`The agent cannot reply to this.\n${z.prettifyError(error)}`);
}

/** Turns are appended one by one, since a chat template may render history otherwise than the model wrote it. */
export function contextOf(chat: ChatFormat, messages: readonly Message[], tools?: ToolSchema[]): Int32Array {
  const turns = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  if (turns[0] === 0) throw new InputError('messages[0] is the assistant’s. Begin with a system or a user message.');
  const parts = [chat.begin(messages.slice(0, turns[0]), tools)];
  for (const [count, index] of turns.entries()) {
    const answers = messages.slice(index + 1, turns[count + 1]);
    if (answers.length === 0)
      throw new InputError(`messages[${index}] is the assistant’s. Follow it with a user or a tool message.`);
    const turn = chat.write(messages[index], tools);
    parts.push(turn, chat.extend(turn, answers));
  }
  return Int32Array.from(parts.flatMap((part) => [...part]));
}
