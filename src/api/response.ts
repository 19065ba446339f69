/** A reply in OpenAI's two shapes: one object, or server-sent events. */
import type { ServerResponse } from 'node:http';
import { jsonLine } from '../core/json';
import { type Listener, type Reply, randomId } from './completions';

export const unixTime = (): number => Math.floor(Date.now() / 1000);

const headOf = (object: string, model: string): object => ({
  id: randomId('chatcmpl-'),
  object,
  created: unixTime(),
  model,
});

const callsOf = ({ calls }: Reply): object[] =>
  calls.map(({ id, ...called }) => ({ id, type: 'function', function: called }));

function usageOf({ usage: { promptTokens, completionTokens } }: Reply): object {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
  };
}

export function completionOf(reply: Reply, model: string): object {
  const { content, reasoning, calls, malformed, finishReason } = reply;
  const message = {
    role: 'assistant',
    content: content === '' && calls.length > 0 ? null : content,
    refusal: null,
    reasoning_content: reasoning,
    tool_calls: calls.length > 0 ? callsOf(reply) : undefined,
    malformed_call: malformed,
  };
  const choice = { index: 0, message, logprobs: null, finish_reason: finishReason };
  return { ...headOf('chat.completion', model), choices: [choice], usage: usageOf(reply) };
}

export const eventOf = (data: object): string => `data: ${jsonLine(data)}\n\n`;

export class ChunkStream implements Listener {
  private readonly head: object;
  private hasReasoned = false;

  constructor(
    private readonly response: ServerResponse,
    model: string,
    private readonly includeUsage: boolean,
  ) {
    this.head = { ...headOf('chat.completion.chunk', model), ...(includeUsage && { usage: null }) };
  }

  begin(): void {
    this.response.writeHead(200, { 'Content-Type': 'text/event-stream; charset=utf-8', 'Cache-Control': 'no-cache' });
    this.send({ role: 'assistant', content: '' });
  }

  reasoning(text: string): void {
    if (text !== '' && !this.hasReasoned) this.send({ reasoning_content: text });
    this.hasReasoned = true;
  }

  content(piece: string): void {
    this.send({ content: piece });
  }

  /** Calls come last and whole, because one broken call spoils a turn. */
  end(reply: Reply): void {
    this.reasoning(reply.reasoning ?? '');
    for (const [index, call] of callsOf(reply).entries()) this.send({ tool_calls: [{ index, ...call }] });
    if (reply.malformed) this.send({ malformed_call: reply.malformed });
    this.send({}, reply.finishReason);
    if (this.includeUsage) this.response.write(eventOf({ ...this.head, choices: [], usage: usageOf(reply) }));
    this.response.end('data: [DONE]\n\n');
  }

  private send(delta: object, finishReason: string | null = null): void {
    const choice = { index: 0, delta, logprobs: null, finish_reason: finishReason };
    this.response.write(eventOf({ ...this.head, choices: [choice] }));
  }
}
