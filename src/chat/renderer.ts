/** Hands our messages to a template in the shapes that transformers uses, and gives back marked text. */
import type { Message, ToolSchema } from '../core/environment';
import { argumentsJson } from './calls';
import type { TemplateSource } from './files';
import { compile, type Render } from './jinja';
import { tagJson, untagJson } from './python-json';
import type { Shield } from './shield';

export class Renderer {
  readonly file: string;
  private readonly run: Render;

  constructor(
    readonly source: TemplateSource,
    readonly variables: Record<string, unknown>,
    private readonly shield: Shield,
  ) {
    this.file = source.file;
    this.run = compile(source);
  }

  /** The conversation, and the start of the model's next turn. */
  prompt(messages: readonly Message[], tools: readonly ToolSchema[] = []): string {
    return this.render(messages, tools, true);
  }

  /** The conversation alone. */
  transcript(messages: readonly Message[]): string {
    return this.render(messages, [], false);
  }

  private render(messages: readonly Message[], tools: readonly ToolSchema[], open: boolean): string {
    const functions = tools.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    }));
    const rendered = this.run({
      ...this.variables,
      messages: messages.map((message) => this.convert(message)),
      tools: tools.length ? tagJson(JSON.stringify(functions), this.shield) : null,
      documents: null,
      add_generation_prompt: open,
    });
    return untagJson(rendered);
  }

  /** Templates test for keys (`'tool_calls' in message`), so an empty field must be left out. */
  private convert({ role, content, reasoning, toolCalls }: Message): Record<string, unknown> {
    const { shield } = this;
    const message: Record<string, unknown> = { role: shield.hide(role), content: shield.hide(content) };
    if (reasoning) message.reasoning_content = shield.hide(reasoning);
    if (toolCalls?.length) {
      message.tool_calls = toolCalls.map((call) => ({
        type: 'function',
        function: { name: shield.hide(call.name), arguments: tagJson(argumentsJson(call), shield) },
      }));
    }
    return message;
  }
}
