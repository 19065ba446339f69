/** Tells, while a turn is being written, which of its text is sure to be content and no part of a call. */
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';

/** Where these begin, the text may turn out to be a call, reasoning, or a base model's invented next turn. */
const MARKERS = ['<tool_call', '</tool_call', '<|', '<think', '\n\nUser:', '\n\nSystem:', '\n\nAssistant:'];

export function settledPart(content: string, tools: readonly ToolSchema[]): string {
  if (tools.length > 0 && content.trimStart().startsWith('{')) return '';
  const markers = [...MARKERS, ...tools.flatMap(({ name }) => [`<${name}`, `</${name}`])];
  const start = [...content.matchAll(/[<\n]/g)].find(({ index }) =>
    markers.some((marker) => marker.startsWith(content.slice(index, index + marker.length))),
  );
  // Spaces before a call are trimmed, and a character may take several tokens.
  return content.slice(0, start?.index).replace(/[\s\uFFFD]+$/, '');
}

/** The pieces add up to the turn's content, but for spaces at its start that a later call would have trimmed. */
export class ContentStream {
  private sent = '';

  constructor(
    private readonly chat: ChatFormat,
    private readonly tools: readonly ToolSchema[],
    private readonly onText: (piece: string) => void,
  ) {}

  hear(tokens: Int32Array): void {
    const { content, toolCalls } = this.chat.parse(tokens, this.tools);
    if (!toolCalls) this.send(settledPart(content, this.tools));
  }

  end({ content, toolCalls }: Message): void {
    if (toolCalls) this.sent = this.sent.trimStart();
    this.send(content);
  }

  private send(text: string): void {
    if (text.length <= this.sent.length || !text.startsWith(this.sent)) return;
    const piece = text.slice(this.sent.length);
    this.sent = text;
    this.onText(piece);
  }
}
