import type { ChatFormat } from '../core/chat';
import type { Conversation } from '../core/corpus';
import type { Message } from '../core/environment';
import type { Sequence } from '../core/policy';

/** The tokens that a rollout would have had. Only the assistant's are targets. */
export function exampleOf(
  { messages, tools }: Conversation,
  chat: ChatFormat,
  write: (message: Message, index: number) => Int32Array = (message) => chat.write(message, tools),
): Sequence {
  const tokens: number[] = [];
  const targets: number[] = [];
  let turn: Int32Array | undefined;
  let from = 0;
  messages.forEach((message, index) => {
    if (message.role !== 'assistant') return;
    const before = messages.slice(from, index);
    for (const token of turn ? chat.extend(turn, before) : chat.begin(before, tools)) tokens.push(token);
    turn = write(message, index);
    for (const token of turn) targets.push(tokens.push(token) - 1);
    from = index + 1;
  });
  return { tokens: Int32Array.from(tokens), targets: Int32Array.from(targets) };
}
