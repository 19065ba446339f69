import type { ChatFormat } from '../core/chat';
import type { Conversation } from '../core/corpus';
import type { Sequence } from '../core/policy';

/** The tokens that a rollout would have had. Only the assistant's are targets. */
export function exampleOf({ messages, tools }: Conversation, chat: ChatFormat): Sequence {
  const tokens: number[] = [];
  const targets: number[] = [];
  let turn: Int32Array | undefined;
  let from = 0;
  messages.forEach((message, index) => {
    if (message.role !== 'assistant') return;
    const before = messages.slice(from, index);
    tokens.push(...(turn ? chat.extend(turn, before) : chat.begin(before, tools)));
    turn = chat.write(message, tools);
    for (const token of turn) targets.push(tokens.push(token) - 1);
    from = index + 1;
  });
  return { tokens: Int32Array.from(tokens), targets: Int32Array.from(targets) };
}
