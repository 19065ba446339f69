/** A row that is a chat. It adds to the common readers what a file needs: places, clean text, and a turn to learn from. */
import type { Conversation } from '../core/corpus';
import type { Message } from '../core/environment';
import type { Json, JsonObject } from '../core/json';
import { inOrderOfCalls, type ReadMessage, readMessage } from '../core/read-messages';
import { readTools } from '../core/read-tools';
import type { Reading } from '../core/reading';
import { MEDIA_FIELDS, MESSAGE_FIELDS, SYSTEM_FIELDS, turnsOf } from './chat-shapes';
import { isFields, type Value } from './json';
import type { Row } from './row';
import { valueAt } from './source';

function plain(row: Row, value: Value): Json {
  if (Array.isArray(value)) return value.map((item) => plain(row, item));
  if (!isFields(value)) return value;
  if (value.notFinite)
    throw row.error('a call, a reply or a tool has NaN or Infinity, which JSON lacks. Write a number or null.');
  return Object.fromEntries(value.entries.map(([key, field]) => [key, plain(row, field)]));
}

function noteRounding(value: unknown, notes: Set<string>): void {
  if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) noteRounding(inner, notes);
  else if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    notes.add(
      'numbers beyond 2^53 in the tools and messages may have lost their last digits. ' +
        'To keep them, write a call’s arguments or a tool’s reply as JSON text',
    );
}

function readingOf(row: Row, notes: Set<string>): Reading {
  return {
    refuse(problem): never {
      throw row.error(problem);
    },
    note: (text) => void notes.add(text),
    text: (value, what) => row.asText(valueAt(row.place, value), what),
  };
}

/** The names that both OpenAI's and Hugging Face's formats take. */
function checkName(row: Row, name: string, what: string): void {
  if (!/^[\w-]{1,64}$/.test(name))
    throw row.error(`${what} needs a "name" of up to 64 letters, digits, underscores and hyphens.`);
}

function messageOf(row: Row, where: string, notes: Set<string>): ReadMessage {
  // `get` refuses a field that is given twice.
  const fields = Object.fromEntries(row.keys.map((key) => [key, plain(row, row.get(key) ?? null)]));
  const read = readMessage(fields as JsonObject, { where, reading: readingOf(row, notes) });
  const { role, content, toolCalls = [] } = read.message;
  noteRounding([fields, toolCalls], notes);
  for (const { name } of toolCalls) checkName(row, name, `a call in ${where}`);
  if (role !== 'tool' && content === '' && toolCalls.length === 0)
    throw row.error(`${where} is empty. Fill in "content", or remove the message.`);
  if (role === 'assistant' && read.untrained) {
    throw row.error(
      `${where} has ${read.untrained}, but every turn of the assistant is trained on. Remove it, or the chat.`,
    );
  }
  return read;
}

function refuseUnfit(row: Row): void {
  const media = MEDIA_FIELDS.find((name) => !['', '[]'].includes(String(row.get(name) ?? '')));
  if (media) throw row.error(`the chat has "${media}", and only text can be learnt. Remove the row.`);
  // LLaMA-Factory's and TRL's marks for KTO. Beside messages, a `label` may mean anything.
  const marks = row.has('completion') ? ['kto_tag', 'label'] : ['kto_tag'];
  const verdict = marks.find((name) => /^false$/i.test(String(row.get(name))));
  if (verdict)
    throw row.error(`"${verdict}" marks the chat as a bad example, but a warm start would imitate it. Remove the row.`);
}

/** As in LLaMA-Factory, a system message among the turns wins over the row's. */
function withSystem(row: Row, messages: Message[], notes: Set<string>): Message[] {
  const content = row.text(...SYSTEM_FIELDS);
  if (content === '') return messages;
  if (messages[0].role !== 'system') return [{ role: 'system', content }, ...messages];
  if (messages[0].content !== content) notes.add('"system" is not read where a chat has a system message of its own');
  return messages;
}

/** `notes` gains whatever is left out. */
export function chatOf(row: Row, notes: Set<string>): Conversation {
  refuseUnfit(row);
  const rows = turnsOf(row);
  const read = rows.map((message, index) => messageOf(message, `message ${index + 1}`, notes));
  const roles = read.map(({ message }) => message.role);
  if (row.get('chosen') !== undefined && row.has(...MESSAGE_FIELDS) && roles.at(-1) !== 'assistant')
    throw row.error('the row is a pair of preferences. To imitate "chosen", make it the last message of the chat.');
  const first = roles.indexOf('assistant');
  if (first < 0) throw row.error('the chat has no turn of the assistant to learn from. Add one, or remove the row.');
  if (!roles.slice(0, first).includes('user'))
    throw rows[first].error('the assistant speaks before the user does. Put a message of the user first.');
  const late = roles.indexOf('system', first);
  if (late >= 0) throw rows[late].error(`message ${late + 1} is a system message in mid-chat. Move it to the start.`);
  const messages = withSystem(row, inOrderOfCalls(read), notes);
  const tools = readTools(plain(row, row.get('tools', 'functions') ?? null), readingOf(row, notes));
  noteRounding(tools, notes);
  for (const [index, { name }] of tools.entries()) checkName(row, name, `tool ${index + 1}`);
  return tools.length > 0 ? { messages, tools } : { messages };
}
