/**
 * Reads JSON and JSON Lines alike, as a run of values. `JSON.parse` cannot say on which line an object stood, and
 * words its errors differently in each browser. Python's `NaN`, comments and trailing commas are let through.
 * No library fits: jsonc-parser, JSON5 and Momoa read only one value, the first refuses `NaN`, and the other two silently
 * read "C:\data" as "C:data".
 */
import { checkParts, MAX_DEPTH } from './limits';
import { errorAt } from './place';

export type Value = null | boolean | number | string | Value[] | Fields;

/** A JSON object, with repeated keys kept. */
export interface Fields {
  line: number;
  column: number;
  entries: [key: string, value: Value][];
  /** A null inside it stands for NaN or infinity. */
  notFinite?: true;
}

export function isFields(value: Value | undefined): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const BLANK = /\s+|\/\/[^\n]*|\/\*.*?\*\//sy;
const LITERAL = /true|false|null|NaN|-?Infinity|-?\d+(\.\d+)?([eE][+-]?\d+)?/y;
/** A line that opens an object and says more, and then an object on a line of its own. */
const JSON_LINES = /\{ *[^\s][^\n]*\n\s*(?<=\n)\{[^\n]*\}[ \t]*(\n|$)/y;

class Parser {
  private at = 0;
  private line = 1;
  private lineStart = 0;
  private notFinite = 0;
  /** Where the current top-level value began. */
  private top = { at: 0, line: 1, values: 0 };

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {}

  private get column(): number {
    return this.at - this.lineStart + 1;
  }

  *values(): Generator<{ value: Value; line: number }> {
    while (this.peek() !== undefined) {
      this.top = { at: this.at, line: this.line, values: 0 };
      if (this.peek() !== '{' && this.peek() !== '[') this.expected('a row in JSON, starting with {');
      yield { value: this.value(0), line: this.top.line };
      this.take(',');
    }
  }

  private value(depth: number): Value {
    if (depth > MAX_DEPTH) this.fail(`values are nested more than ${MAX_DEPTH} deep`);
    checkParts(this.file, ++this.top.values, 'values in one JSON row or list', 'Save it as JSON Lines, or use a part.');
    if (this.peek() === '"') return this.string();
    if (this.take('[')) return this.items(']', () => this.value(depth + 1));
    const { line, column, notFinite } = this;
    if (this.take('{')) {
      const entries = this.items('}', () => this.entry(depth + 1));
      return this.notFinite > notFinite ? { line, column, entries, notFinite: true } : { line, column, entries };
    }
    const literal = this.match(LITERAL) ?? this.expected('a value');
    if (literal === 'true' || literal === 'false') return literal === 'true';
    if (Number.isFinite(Number(literal))) return Number(literal);
    if (literal !== 'null') this.notFinite++;
    return null;
  }

  private items<T>(close: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.take(close)) {
      items.push(read());
      if (!this.take(',') && this.peek() !== close) this.expected(`a comma or ${close}`);
    }
    return items;
  }

  private entry(depth: number): [string, Value] {
    if (this.peek() !== '"') this.expected('a field name in double quotes');
    const key = this.string();
    if (!this.take(':')) this.expected('a colon');
    return [key, this.value(depth)];
  }

  private string(): string {
    const { text, at: start } = this;
    let end = start + 1;
    while (end < text.length && text[end] !== '"' && text[end] !== '\n') end += text[end] === '\\' ? 2 : 1;
    if (text[end] !== '"') {
      if (text.slice(end).trim() === '') this.cutOff();
      this.fail('the line ends inside a string (a line break in a string is written \\n)');
    }
    this.at = end + 1;
    try {
      return JSON.parse(text.slice(start, this.at).replaceAll('\t', '\\t'));
    } catch {
      return this.fail('a string has a control character or a bad escape (a backslash is written \\\\)');
    }
  }

  /** The next character that is not blank. */
  private peek(): string | undefined {
    for (let blank = this.match(BLANK); blank !== undefined; blank = this.match(BLANK)) {
      if (!blank.includes('\n')) continue;
      this.line += blank.split('\n').length - 1;
      this.lineStart = this.text.lastIndexOf('\n', this.at - 1) + 1;
    }
    return this.text[this.at];
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private expected(what: string): never {
    // In JSON Lines an unfinished row swallows the next, and the trouble shows only there.
    JSON_LINES.lastIndex = this.top.at;
    if (this.line > this.top.line && JSON_LINES.test(this.text)) {
      const place = { file: this.file, line: this.top.line };
      throw errorAt(place, 'the line ends before its row is complete. Mend or remove the line.');
    }
    const rest = this.text.slice(this.at);
    if (rest === '' || rest === '\ufffd' || (this.at > this.top.at && /^[\w.-]{1,8}$/.test(rest))) this.cutOff();
    return this.fail(`expected ${what}, but found ${JSON.stringify(rest.slice(0, 30).split('\n')[0])}`);
  }

  private cutOff(): never {
    const line = this.text.trimEnd().split('\n').length;
    throw errorAt(
      { file: this.file, line },
      'the file is cut off in the middle of its JSON. Download or save it again.',
    );
  }

  private fail(cause: string): never {
    const { file, line, column } = this;
    throw errorAt({ file, line, column }, `this is not valid JSON: ${cause}. Mend or remove the line.`);
  }
}

export function readJson(file: string, text: string): Iterable<{ value: Value; line: number }> {
  return new Parser(file, text).values();
}
