/** Requests as the chat-completions protocol writes them. */
import type { Message, ToolSchema } from '../core/environment';
import type { Json, JsonObject } from '../core/json';

/** What a provider wants back with its turn: its thinking, its signatures, and the ids that those refer to. */
export interface Echo {
  fields: JsonObject;
  calls: { id?: string | null; extra_content?: Json }[];
  /** How long the provider said that this turn's prompt was. It is not sent back. */
  promptTokens?: number;
}

export interface EndpointMessage extends Message {
  /** For the endpoint alone. No environment, transcript or student gets it. */
  echo?: Echo;
}

export interface ChatRequest {
  messages: readonly EndpointMessage[];
  tools?: readonly ToolSchema[];
  temperature?: number;
}

/** A reply names its call by an id. Our replies have none, and answer their calls in order. */
function wireMessages(messages: readonly EndpointMessage[]): JsonObject[] {
  const ids = new Set<string>();
  function uniqueId(given?: string | null): string {
    let id = given;
    for (let n = ids.size; !id || ids.has(id); n++) id = `call${String(n).padStart(5, '0')}`;
    ids.add(id);
    return id;
  }
  let unanswered: string[] = [];
  return messages.map(({ role, content, toolCalls = [], echo }): JsonObject => {
    if (role === 'tool') {
      const id = unanswered.shift();
      return id === undefined ? { role: 'user', content } : { role, tool_call_id: id, content };
    }
    unanswered = toolCalls.map((_, i) => uniqueId(echo?.calls[i]?.id));
    if (toolCalls.length === 0) return { role, content, ...echo?.fields };
    const written = toolCalls.map(({ name, arguments: given }, i) => ({
      ...echo?.calls[i],
      id: unanswered[i],
      type: 'function',
      function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
    }));
    return { role, content: content || null, ...echo?.fields, tool_calls: written };
  });
}

export function requestBody(
  model: string,
  { messages, tools = [], temperature }: ChatRequest,
  extra: JsonObject = {},
): string {
  return JSON.stringify({
    model,
    messages: wireMessages(messages),
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    temperature,
    ...extra,
  });
}
