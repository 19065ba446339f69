/** Where a row keeps the turns of its chat: in a list of messages, or in the fields of an instruction and its response. */
import { parseJson } from '../core/json';
import { roleNamed } from '../core/read-messages';
import { isFields, type Value } from './json';
import { TEXT_FIELDS } from './passages';
import type { Row } from './row';
import { rowAt, valueAt } from './source';

export const MESSAGE_FIELDS = ['messages', 'conversations', 'conversation'];
const PROMPT_FIELDS = ['instruction', 'prompt', 'input'];
const RESPONSE_FIELDS = ['output', 'response', 'completion'];
export const SYSTEM_FIELDS = ['system', 'system_prompt'];
export const MEDIA_FIELDS = ['images', 'videos', 'audios'];
/** Read only in rows that are chats. */
export const CHAT_FIELDS = [
  ...PROMPT_FIELDS,
  ...RESPONSE_FIELDS,
  ...SYSTEM_FIELDS,
  ...MEDIA_FIELDS,
  'kto_tag',
  'label',
  'history',
  'conversations',
  'conversation',
];

/** Whether the fields that `has` finds make a chat. A passage may well have an `input` or a `conversation` too. */
export function isChat(has: (field: string) => boolean): boolean {
  if (TEXT_FIELDS.some(has)) return has('messages') || has('conversations') || (has('instruction') && has('output'));
  return MESSAGE_FIELDS.some(has) || (PROMPT_FIELDS.some(has) && RESPONSE_FIELDS.some(has));
}

/** Whether a list of objects that each have a role is the messages of one chat, and not a list of rows. */
export function isMessageList(rows: readonly Row[]): boolean {
  return (
    rows.every((row) => !row.has('question', 'text', ...MESSAGE_FIELDS)) &&
    rows.some((row) => roleNamed(String(row.get('role', 'from')).trim()) === 'assistant')
  );
}

/** What a row lacks that has half of an instruction and its response. */
export function missingHalf(row: Row): string | undefined {
  const [prompt, response] = [PROMPT_FIELDS, RESPONSE_FIELDS].map((names) => names.find((name) => row.get(name)));
  if (prompt && !response) return `"${prompt}" and no "output"`;
  if (response && !prompt) return `"${response}" and no "instruction"`;
}

function listIn(row: Row, ...names: string[]): Value[] {
  const given = row.get(...names) || [];
  const list = typeof given === 'string' ? valueAt(row.place, parseJson(given)) : given;
  if (!Array.isArray(list)) throw row.error(`"${names.find((name) => row.has(name))}" must be a list.`);
  return list;
}

function turn(row: Row, role: string, content: Value): Value {
  return rowAt(row.place, [
    ['role', role],
    ['content', content],
  ]).value;
}

/** Alpaca's `instruction`, `input`, `output` and `history`, and TRL's `prompt` and `completion`, which may be lists. */
function turnsOfPair(row: Row): Value[] {
  const history = listIn(row, 'history').flatMap((pair) => {
    if (isFields(pair)) return [pair];
    if (!Array.isArray(pair) || pair.length !== 2) throw row.error('"history" must be a list of [prompt, response].');
    return [turn(row, 'user', pair[0]), turn(row, 'assistant', pair[1])];
  });
  const [prompt, response] = [row.get(...PROMPT_FIELDS), row.get(...RESPONSE_FIELDS) ?? null];
  // As in LLaMA-Factory, the input follows the instruction on a new line. Beside both, `prompt` only repeats them.
  const asked = (): string =>
    [row.text('instruction') || row.text('prompt'), row.text('input')].filter(Boolean).join('\n');
  return [
    ...history,
    ...(Array.isArray(prompt) ? prompt : [turn(row, 'user', asked())]),
    ...(Array.isArray(response) ? response : [turn(row, 'assistant', response)]),
  ];
}

export function turnsOf(row: Row): Row[] {
  const turns = row.get(...MESSAGE_FIELDS) === undefined ? turnsOfPair(row) : listIn(row, ...MESSAGE_FIELDS);
  if (!turns.every(isFields)) throw row.error('the messages must be a list of objects.');
  return turns.map((each) => row.child(each));
}
