/** One object of a file. Its fields are read by any of several names, and its errors say where it stands. */
import type { InputError } from '../core/errors';
import { fold } from '../core/reading';
import { type Fields, isFields, type Value } from './json';
import { errorAt, type Place } from './place';

/** Colour codes and other control characters, which terminals and fixed-width exports leave behind. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for.
const DEBRIS = /\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]/g;

const MARKS = /\p{M}{100}/uy;

/** Marks are sorted in quadratic time, so a text with a run of them that no script has is left as it is. */
export function composed(text: string): string {
  // A search from every position would take far longer than the normalising.
  for (let at = 0; at + 100 <= text.length; at += 500) {
    MARKS.lastIndex = at;
    if (MARKS.test(text)) return text;
  }
  return text.normalize('NFC');
}

export function cleaned(text: string): string {
  return composed(text.replace(/\r\n?/g, '\n').replace(DEBRIS, '')).trim();
}

export class Row {
  readonly place: Place;
  private readonly fields: Fields;
  private readonly byName = new Map<string, Value[]>();

  constructor(value: Value, within: Place) {
    if (!isFields(value)) {
      throw errorAt(within, 'a row must be an object, such as {"question": "…", "answers": ["…"]}. Mend or remove it.');
    }
    this.fields = value;
    this.place = { ...within, line: value.line, column: value.column };
    for (const [key, field] of value.entries) {
      const values = this.byName.get(fold(key)) ?? [];
      values.push(field);
      this.byName.set(fold(key), values);
    }
  }

  get keys(): string[] {
    return this.fields.entries.map(([key]) => key);
  }

  /** Whether one of the fields is there, even as null. */
  has(...names: string[]): boolean {
    return names.some((name) => this.byName.has(fold(name)));
  }

  /** The first of the fields that is there and not null. */
  get(...names: string[]): Exclude<Value, null> | undefined {
    for (const name of names) {
      const [value, ...repeats] = this.byName.get(fold(name)) ?? [];
      if (repeats.some((repeat) => JSON.stringify(repeat) !== JSON.stringify(value))) {
        throw this.error(`"${name}" is given twice, with different values. Keep one.`);
      }
      if (value !== undefined && value !== null) return value;
    }
    return undefined;
  }

  /** Empty if none of the fields is there. */
  text(...names: string[]): string {
    const name = names.find((candidate) => this.get(candidate) !== undefined);
    return name === undefined ? '' : this.asText(this.get(name), `"${name}"`);
  }

  flag(name: string): boolean | undefined {
    const word = this.text(name).toLowerCase();
    if (word === '') return undefined;
    if (['true', 'yes', '1'].includes(word)) return true;
    if (['false', 'no', '0'].includes(word)) return false;
    throw this.error(`"${name}" must be true or false.`);
  }

  asText(value: Value | undefined, what: string): string {
    if (typeof value === 'object' && value !== null) {
      throw this.error(`${what} must be text, not ${Array.isArray(value) ? 'a list' : 'an object'}.`);
    }
    if (typeof value === 'number' && (Math.abs(value) > Number.MAX_SAFE_INTEGER || String(value).includes('e'))) {
      throw this.error(`${what} is a number with too many digits to keep exactly. Put it in quotes.`);
    }
    return cleaned(String(value ?? ''));
  }

  /** An object inside this one. */
  child(value: Value): Row {
    return new Row(value, this.place);
  }

  error(problem: string): InputError {
    return errorAt(this.place, problem);
  }
}
