import type { Message, ToolSchema } from './environment';

/** The small files of a model that its chat format is built from, as text. */
export interface ChatFiles {
  /** `tokenizer.json` */
  tokenizer: string;
  /** `tokenizer_config.json` */
  tokenizerConfig?: string;
  /** `chat_template.jinja` */
  chatTemplate?: string;
  /** `additional_chat_templates/tool_use.jinja` */
  toolTemplate?: string;
  /** `generation_config.json` */
  generationConfig?: string;
  /** `config.json` */
  modelConfig: string;
}

/** Turns messages into tokens and back. It only ever appends: it cannot render history again. */
export interface ChatFormat {
  /** Each of these ends a turn. */
  readonly stopTokens: readonly number[];
  /** Whether a turn can hold reasoning. With `off`, it could if `chat.thinking` were set. */
  readonly thinking: 'on' | 'off' | 'never';
  /** The opening of an episode, up to where the model starts to write. */
  begin(messages: readonly Message[], tools?: readonly ToolSchema[]): Int32Array;
  /** What follows the sampled `turn`: its closing, if it was cut off; `reply`; and the start of the model's next turn. */
  extend(turn: Int32Array, reply: readonly Message[]): Int32Array;
  /** The action in a sampled turn. It never throws: a broken tool call comes back as `malformed`. */
  parse(turn: Int32Array, tools?: readonly ToolSchema[]): Message;
  /** The same for a turn given as text. */
  parseText(text: string, tools?: readonly ToolSchema[]): Message;
  /** A turn from a file or a caller, with the reasoning and the calls that its content spells out in their own fields. */
  interpret(action: Message, tools?: readonly ToolSchema[]): Message;
  /** The tokens that a model would sample to take `action`, the stop token included. */
  write(action: Message, tools?: readonly ToolSchema[]): Int32Array;
  /** `text`, or if that has more than `maxTokens`, its beginning with a marker of the cut, together within the limit. */
  clip(text: string, maxTokens: number): string;
  /** Text for people to read, control tokens included. */
  decode(tokens: Int32Array): string;
}
