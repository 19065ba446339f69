/** A stored episode as a chat in Hugging Face's shape. */
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';

/** A tool as OpenAI's and Hugging Face's libraries take it. */
export const asFunction = ({ name, description, parameters }: ToolSchema): object => ({
  type: 'function',
  function: { name, description, parameters },
});

function written({ role, content, reasoning, toolCalls }: Message): object {
  const calls = toolCalls?.map((call) => ({ type: 'function', function: call }));
  return { role, content, reasoning_content: reasoning, tool_calls: calls };
}

/**
 * A transcript has the model's turns as it wrote them, so their calls are parsed again. The chat ends on the model's last
 * turn. There is none if a turn is empty, which no trainer could learn from.
 */
export function chatOf(stored: readonly Message[], tools: readonly ToolSchema[], chat: ChatFormat): object | undefined {
  const messages = stored
    .slice(0, stored.findLastIndex(({ role }) => role === 'assistant') + 1)
    .map((message) =>
      message.role === 'assistant' && !message.toolCalls ? chat.parseText(message.content, tools) : message,
    );
  const isEmpty = ({ role, content, toolCalls }: Message): boolean =>
    role !== 'tool' && !content.trim() && !toolCalls?.length;
  if (messages.length === 0 || messages.some(isEmpty)) return undefined;
  return { messages: messages.map(written), tools: tools.length > 0 ? tools.map(asFunction) : undefined };
}
