/** From a caller's messages to the tokens that an episode of training would have had. */
import { writeAsMeant } from '../chat/read-back';
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';

/** Turns are appended one by one, since a chat template may render history otherwise than the model wrote it. */
export function contextOf(
  chat: ChatFormat,
  messages: readonly Message[],
  tools: ToolSchema[] = [],
  note?: (text: string) => void,
): Int32Array {
  const turns = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  if (turns[0] === 0) throw new InputError('messages[0] is the assistant’s. Begin with a system or a user message.');
  const parts = [chat.begin(messages.slice(0, turns[0]), tools)];
  for (const [count, index] of turns.entries()) {
    const answers = messages.slice(index + 1, turns[count + 1]);
    if (answers.length === 0)
      throw new InputError(`messages[${index}] is the assistant’s. Follow it with a user or a tool message.`);
    const { tokens: turn, meant, lost } = writeAsMeant(chat, messages[index], tools);
    if (lost && meant.malformed === undefined)
      note?.(`this model’s format cannot hold the ${lost.part} of messages[${index}] as given`);
    parts.push(turn, chat.extend(turn, answers));
  }
  return Int32Array.from(parts.flatMap((part) => [...part]));
}
