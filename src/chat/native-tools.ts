/** Reads tool calls in the two forms that templates write: tagged JSON (Qwen, Granite 4) and bare JSON (Llama). */
import type { ToolCall, ToolSchema } from '../core/environment';
import { isJsonObject } from '../core/json';
import { type Action, malformed, readObject } from './calls';
import type { Vocabulary } from './vocabulary';

export type CallParser = (marked: string, tools: readonly ToolSchema[], vocabulary: Vocabulary) => Action;

/** `<tool_call>{"name": …, "arguments": …}</tool_call>`, any number of times, after any text. */
const parseTagged: CallParser = (marked, _tools, vocabulary) => {
  const [open, close] = ['<tool_call>', '</tool_call>'].map((tag) => vocabulary.mark(tag));
  const text = vocabulary.shield.reveal(marked);
  const [before, ...attempts] = marked.split(open);
  const toolCalls: ToolCall[] = [];
  let outside = before;
  for (const attempt of attempts) {
    const end = attempt.indexOf(close);
    if (end < 0) return malformed(text, 'The tool call is not closed.');
    const call = readCall(vocabulary.shield.reveal(attempt.slice(0, end)));
    if (typeof call === 'string') return malformed(text, call);
    toolCalls.push(call);
    outside += attempt.slice(end + close.length);
  }
  if (outside.includes(close)) return malformed(text, 'The tool call is not opened.');
  return toolCalls.length ? { content: vocabulary.shield.reveal(outside).trim(), toolCalls } : { content: text };
};

/** `{"name": …, "parameters": …}` as the whole turn, perhaps after `<|python_tag|>`. */
const parseBare: CallParser = (marked, tools, vocabulary) => {
  const tag = vocabulary.mark('<|python_tag|>');
  const text = vocabulary.shield.reveal(marked);
  const tagAt = marked.indexOf(tag);
  if (tagAt < 0 && !looksLikeCall(text, tools)) return { content: text };
  const [before, json] = tagAt < 0 ? ['', marked] : [marked.slice(0, tagAt), marked.slice(tagAt + tag.length)];
  const call = readCall(vocabulary.shield.reveal(json));
  if (typeof call === 'string') return malformed(text, call);
  return { content: vocabulary.shield.reveal(before).trim(), toolCalls: [call] };
};

export const CALL_PARSERS: readonly CallParser[] = [parseTagged, parseBare];

/** An answer may be JSON too, such as `{"name": "Dune", "year": 1965}`. */
function looksLikeCall(text: string, tools: readonly ToolSchema[]): boolean {
  if (tools.length === 0) return false;
  const value = readObject(text);
  if (!value) return /^\s*\{\s*["'](name|parameters|arguments|type["']\s*:\s*["']function)["']/.test(text);
  if (value.type === 'function' || tools.some((tool) => tool.name === value.name)) return true;
  return 'name' in value && ('parameters' in value || 'arguments' in value);
}

/** The call, or the reason that there is none. Whether the tool exists is for the environment to say. */
function readCall(json: string): ToolCall | string {
  const value = readObject(json);
  if (!value) return 'The tool call is not one valid JSON object.';
  if (typeof value.name !== 'string' || !value.name) return 'The tool call has no "name".';
  const key = 'arguments' in value ? 'arguments' : 'parameters';
  const given = key in value ? value[key] : {};
  const args = typeof given === 'string' ? readObject(given) : given;
  return isJsonObject(args) ? { name: value.name, arguments: args } : `"${key}" must be a JSON object.`;
}
