/** Passages, as rows of their own or attached to a question. */
import type { Passage } from '../core/dataset';
import { isFields, type Value } from './json';
import type { Row } from './row';

export const TEXT_FIELDS = ['text', 'paragraph_text', 'contents', 'content', 'passage'];
export const ATTACHED_FIELDS = ['ctxs', 'paragraphs', 'context', 'contexts', 'passages'];

/** A corpus may hold a page that is only a title, and that can still be found. */
function passage(row: Row, title: string, text: string): Passage {
  if (title === '' && text === '') throw row.error('a passage has no text. Fill in "text", or remove the passage.');
  return { title, text };
}

/** FlashRAG's `contents`: a title, often quoted as in CSV, a line break, and the text. */
function fromContents(row: Row): Passage {
  const contents = row.text('contents');
  const [first, ...rest] = contents.split('\n');
  const heading = /^".*"$/.test(first.trim()) ? first.trim().slice(1, -1).replaceAll('""', '"') : first.trim();
  const title = row.text('title');
  if (rest.length === 0 || (title !== '' && title !== heading)) return passage(row, title, contents);
  return passage(row, heading, rest.join('\n').trim());
}

export function passageOf(row: Row): Passage {
  const field = TEXT_FIELDS.find((name) => row.get(name) !== undefined);
  if (field === undefined) throw row.error('a passage has no text. Fill in "text", or remove the passage.');
  return field === 'contents' ? fromContents(row) : passage(row, row.text('title'), row.text(field));
}

/** HotpotQA's `[title, sentences]`. */
function fromPair(row: Row, pair: Value[]): Passage {
  if (pair.length !== 2) throw row.error('a passage given as a list must be [title, sentences].');
  const sentences = [pair[1]].flat().map((sentence) => row.asText(sentence, 'a sentence'));
  return passage(row, row.asText(pair[0], 'a title'), sentences.filter((sentence) => sentence !== '').join(' '));
}

/** The hub's copies turn a list of objects into an object of lists. */
function fromColumns(row: Row, titles: Value[]): Passage[] {
  const texts = row.get('sentences', ...TEXT_FIELDS);
  if (!Array.isArray(texts) || texts.length !== titles.length) {
    throw row.error('the lists "title" and "sentences" (or "text") must be of the same length.');
  }
  return titles.map((title, index) => fromPair(row, [title, texts[index]]));
}

function fromValue(row: Row, value: Value, title: string): Passage[] {
  if (Array.isArray(value)) return [fromPair(row, value)];
  if (!isFields(value)) return [passage(row, title, row.asText(value, 'a passage'))];
  const child = row.child(value);
  const titles = child.get('title');
  return Array.isArray(titles) ? fromColumns(child, titles) : [passageOf(child)];
}

/** The passages that come with a question. */
export function attachedPassages(row: Row): Passage[] {
  return ATTACHED_FIELDS.flatMap((name) => {
    const value = row.get(name);
    if (value === undefined || value === '') return [];
    if (Array.isArray(value)) return value.flatMap((item) => fromValue(row, item, ''));
    return fromValue(row, value, row.text('title'));
  });
}
