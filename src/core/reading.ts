/** What the readers of tools and messages share. They read files, a caller's objects and a server's replies alike. */
import { isJsonObject, type Json, type JsonObject, nestsBeyond, parseJson } from './json';

const MAX_DEPTH = 100;

/** What differs from one source to the next. */
export interface Reading {
  /** Throws, with the place before the problem. */
  refuse(problem: string): never;
  /** Tells the user of a part that is left out. */
  note(text: string): void;
  /** A file's text is trimmed and normalised, and a program's is kept as it is. */
  text(value: Json | undefined, what: string): string;
}

/** For what a program gives. */
export function verbatim(refuse: Reading['refuse'], note: Reading['note'] = () => {}): Reading {
  return {
    refuse,
    note,
    text: (value = '', what) => (typeof value === 'string' ? value : refuse(`${what} must be text.`)),
  };
}

/** `Golden Answers`, `goldenAnswers` and `golden_answers` are one name. */
export function fold(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

/** One of a fixed set of words, however it was typed: `Assistant.` and `ｄｅｖ` too. */
export function keyword(text: string): string {
  return text.slice(0, 60).normalize('NFKC').toLowerCase().replace(/[.:]$/, '');
}

/** Tables hold nested values as JSON text. Text that is no JSON gives `undefined`. */
export function unpacked(value: unknown, { refuse }: Reading): Json | undefined {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  if (nestsBeyond(parsed, MAX_DEPTH)) refuse(`values are nested more than ${MAX_DEPTH} deep. Mend or remove them.`);
  return parsed as Json | undefined;
}

/** An object's fields, by any spelling of their names. It knows which were never asked for. A null is no field. */
export class Keys {
  private readonly entries: [string, Json][];
  private readonly asked = new Set<string>();

  constructor(object: JsonObject) {
    this.entries = Object.entries(object).filter(([, value]) => value !== null && value !== undefined);
  }

  /** The first of the fields that is there. Another of them counts as read only if it says the same. */
  get(...names: string[]): Json | undefined {
    const found = names.flatMap((name) => this.entries.filter(([key]) => fold(key) === fold(name)));
    for (const [key, value] of found) if (value === found[0][1]) this.asked.add(key);
    return found[0]?.[1];
  }

  /** These fields say nothing that a model is shown. */
  skip(...names: string[]): void {
    for (const name of names) this.get(name);
  }

  /** The object under `name` in place of this one, if there is one, as OpenAI wraps tools and calls in `function`. */
  unwrap(name: string): Keys {
    const inner = this.get(name);
    return isJsonObject(inner) ? new Keys({ ...Object.fromEntries(this.unread), ...inner }) : this;
  }

  get unread(): [string, Json][] {
    return this.entries.filter(([key, value]) => !this.asked.has(key) && value !== '');
  }

  noteUnread(owner: string, { note }: Reading): void {
    for (const [key] of this.unread) note(`the field ${JSON.stringify(key.slice(0, 60))} of ${owner} is not read`);
  }
}
