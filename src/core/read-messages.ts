/** The one reader of messages, in the shapes of OpenAI, Hugging Face, ShareGPT and our own. */
import type { Message } from './environment';
import { isJsonObject, type Json, type JsonObject } from './json';
import { listedCalls, readCall } from './read-tools';
import { Keys, keyword, type Reading, unpacked } from './reading';

const ROLES = new Map(
  Object.entries({
    system: ['developer'],
    user: ['human'],
    assistant: ['gpt', 'chatgpt', 'model', 'function_call', 'tool_call'],
    tool: ['function', 'observation', 'function_response', 'tool_response', 'ipython'],
  }).flatMap(([role, others]) => [role, ...others].map((name) => [name, role as Message['role']])),
);

export function roleNamed(speaker: string): Message['role'] | undefined {
  return ROLES.get(keyword(speaker));
}

/** One message, with what a file may say about it besides. */
export interface ReadMessage {
  message: Message;
  callIds: string[];
  /** The id of the call that it answers. */
  answers: string;
  /** The field which says that it, or a part of it, is not to be trained on. */
  untrained?: string;
}

export interface Place {
  /** Such as `message 2`. */
  where: string;
  reading: Reading;
}

function contentOf(content: Json | undefined, role: Message['role'], { where, reading }: Place): string {
  const what = `the content of ${where}`;
  if (typeof content !== 'object') return reading.text(content, what);
  const parts =
    Array.isArray(content) && content.every(isJsonObject) ? content.map((part) => new Keys(part)) : undefined;
  const texts = parts?.map((part) => part.get('text') ?? (part.get('type') === 'text' ? part.get('value') : undefined));
  const isText = texts?.every((text) => text !== undefined);
  if (role === 'tool' && !(isText && parts?.length && parts.every((part) => part.get('type'))))
    return JSON.stringify(content);
  if (!texts) return reading.refuse(`${what} must be text, or a list of objects with "text".`);
  if (!isText) reading.refuse(`${where} has a part that is not text. Remove it, or the chat.`);
  return texts.map((text) => reading.text(text, what)).join('\n');
}

/** ShareGPT gives calls a turn of their own, whose text is their JSON, perhaps in tags and after reasoning. */
function callsOfTurn(value: Json | undefined, { where, reading }: Place): { before: string; calls: Json[] } {
  if (typeof value !== 'string') return { before: '', calls: [value ?? null].flat() };
  const reasoningEnd = /^\s*<think>.*?<\/think>/s.exec(value)?.[0].length ?? 0;
  const texts = value
    .slice(reasoningEnd)
    .trim()
    .replace(/^<tool_call>(.*)<\/tool_call>$/s, '$1');
  const whole = unpacked(texts, reading);
  const calls = whole ? [whole] : texts.split(/<\/tool_call>\s*<tool_call>/).map((text) => unpacked(text, reading));
  if (calls.includes(undefined))
    reading.refuse(`${where} must hold a call as JSON, such as {"name": "search", "arguments": {"query": "mill"}}.`);
  return { before: value.slice(0, reasoningEnd), calls: (calls as Json[]).flat() };
}

function untrainedBy(keys: Keys): string | undefined {
  const flags = ['weight', 'train', 'training', 'loss'].map((name) => [name, keys.get(name)] as const);
  const [name, value] = flags.find(([, flag]) => /^(false|no|0)$/i.test(String(flag).trim())) ?? [];
  if (name) return `"${name}": ${value}`;
  return ['train_detail', 'training_detail'].filter((detail) => keys.get(detail)).map((detail) => `"${detail}"`)[0];
}

export function readMessage(given: JsonObject, place: Place): ReadMessage {
  const { where, reading } = place;
  const keys = new Keys(given);
  const speaker = keyword(reading.text(keys.get('role', 'from'), `the "role" of ${where}`));
  const role = roleNamed(speaker);
  if (!role) {
    const found = JSON.stringify(speaker.slice(0, 30));
    return reading.refuse(`${where} needs a "role" of system, user, assistant or tool, not ${found}.`);
  }
  const said = keys.get('content', 'value');
  const turn = speaker.endsWith('_call') ? callsOfTurn(said, place) : undefined;
  const content = contentOf(turn ? turn.before : said, role, place);
  const calls = [...(turn?.calls ?? []), ...listedCalls(keys, reading)].map((call) => readCall(call, where, reading));
  if (role !== 'assistant' && calls.length > 0) reading.refuse(`${where} calls a tool, which only the assistant can.`);
  const thought = role === 'assistant' ? keys.get('reasoning_content', 'reasoning', 'thinking') : undefined;
  // A chat program may keep a flag under one of these names.
  const reasoning = reading.text(typeof thought === 'boolean' ? '' : thought, `the reasoning of ${where}`);
  const toolCalls = calls.map(({ call }) => call);
  const read = {
    message: { role, content, ...(toolCalls.length > 0 && { toolCalls }), ...(reasoning && { reasoning }) },
    callIds: calls.map(({ id }) => id),
    answers: String(keys.get('tool_call_id') ?? '').trim(),
    untrained: untrainedBy(keys),
  };
  keys.skip('id', 'is_error', 'malformed', 'truncated', ...(role === 'tool' ? ['name'] : []));
  keys.noteUnread('a message', reading);
  return read;
}

/** Our replies answer their calls in order, while OpenAI's may come in any order and name their call. */
export function inOrderOfCalls(read: readonly ReadMessage[]): Message[] {
  const messages = read.map(({ message }) => message);
  for (const [index, { callIds }] of read.entries()) {
    const following = read.slice(index + 1, index + 1 + callIds.length);
    const replies = new Map(following.map(({ answers, message }) => [answers, message]));
    if (new Set(callIds).size === callIds.length && callIds.every((id) => id !== '' && replies.has(id)))
      for (const [offset, id] of callIds.entries()) messages[index + 1 + offset] = replies.get(id) as Message;
  }
  return messages;
}
