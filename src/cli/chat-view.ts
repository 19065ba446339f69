/** Shows a chat: one event for each message to a program, and a transcript that streams to a person. */
import type { Answer } from '../agent/conversation';
import type { Turn } from '../agent/exchange';
import type { ToolCall } from '../core/environment';
import { isJsonObject } from '../core/json';
import type { Output } from './output';
import { printable } from './printable';

export const PROMPT = 'you> ';
const INDENT = '  ';

/** Only our own labels begin a line, so no text can pass for another's message. */
const indented = (text: string): string => text.replace(/\r?\n/g, `\n${INDENT}`);
const labelled = (label: string, text: string): string => `${label}> ${indented(text)}`;

function callText({ name, arguments: given }: ToolCall): string {
  const values = isJsonObject(given) ? Object.values(given) : [];
  return `${name}: ${values.length === 1 && typeof values[0] === 'string' ? values[0] : JSON.stringify(given)}`;
}

export class ChatView {
  /** The line of the agent's text is being written. */
  private streaming = false;

  /** `echoes` is for input that no terminal has shown. */
  constructor(
    private readonly output: Output,
    private readonly json: boolean,
    private readonly echoes: boolean,
  ) {}

  said(content: string): void {
    const record = { event: 'message', role: 'user', content };
    this.output.print(record, this.echoes ? PROMPT + indented(content) : undefined);
  }

  readonly onText = (piece: string): void => {
    if (this.json) return;
    process.stdout.write(printable(this.streaming ? indented(piece) : labelled('agent', piece)));
    this.streaming = true;
  };

  /** A turn's `content` is as the model wrote it, calls included, as in a run's transcripts. */
  readonly onMessage = ({ role, content, text = content, ...rest }: Turn): void => {
    const { toolCalls = [], isError, reasoning } = rest;
    const isSilent = content === '' && toolCalls.length === 0;
    const lines =
      role === 'assistant'
        ? [
            ...(isSilent ? [labelled('agent', reasoning ? '(only reasoning)' : '(nothing)')] : []),
            ...toolCalls.map((call) => labelled('call', callText(call))),
          ]
        : [labelled(isError ? 'error' : 'reply', content)];
    this.endLine();
    this.output.print({ event: 'message', role, content: text, ...rest }, lines.join('\n') || undefined);
  };

  readonly onNotice = (message: string): void => {
    this.output.print({ event: 'notice', message }, labelled('note', message));
  };

  ended({ stop, changes }: Answer): void {
    const lines = changes?.length === 0 ? ['nothing'] : (changes ?? []);
    const text = lines.map((line) => `${labelled('changed', line)}\n`).join('');
    this.output.print({ event: 'end', stop, changes }, text);
  }

  failed(stop: 'error' | 'interrupted', message: string): void {
    this.endLine();
    this.output.print({ event: 'end', stop, message }, `${labelled('note', message)}\n`);
  }

  private endLine(): void {
    if (this.streaming) process.stdout.write('\n');
    this.streaming = false;
  }
}
