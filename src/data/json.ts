/**
 * Reads JSON and JSON Lines alike, as a run of values. `JSON.parse` cannot say on which line an object stood, and
 * words its errors differently in each browser. Python's `NaN`, comments and trailing commas are let through.
 */
import { errorAt } from './place';

export type Value = null | boolean | number | string | Value[] | Fields;

/** A JSON object, with repeated keys kept. */
export interface Fields {
  line: number;
  entries: [key: string, value: Value][];
}

export function isFields(value: Value | undefined): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const MAX_DEPTH = 100;
const BLANK = /\s+|\/\/[^\n]*|\/\*.*?\*\//sy;
const LITERAL = /true|false|null|NaN|-?Infinity|-?\d+(\.\d+)?([eE][+-]?\d+)?/y;
/** A line that opens an object and says more, and then a line that opens another. */
const JSON_LINES = /\{[^\n]*"[^\n]*(?<![[,]|\[\s+)\n\s*(?<=\n)\{|\{[^\n]*,[ \t]*\n\s*(?<=\n)\{/y;

class Parser {
  private at = 0;
  private line = 1;
  /** Where the current top-level value began. */
  private top = { at: 0, line: 1 };

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {}

  *values(): Generator<{ value: Value; line: number }> {
    while (this.peek() !== undefined) {
      this.top = { at: this.at, line: this.line };
      if (this.peek() !== '{' && this.peek() !== '[') this.expected('a row in JSON, starting with {');
      yield { value: this.value(0), line: this.top.line };
      this.take(',');
    }
  }

  private value(depth: number): Value {
    if (depth > MAX_DEPTH) this.fail(`values are nested more than ${MAX_DEPTH} deep`);
    if (this.peek() === '"') return this.string();
    if (this.take('[')) return this.items(']', () => this.value(depth + 1));
    if (this.take('{')) return { line: this.line, entries: this.items('}', () => this.entry(depth + 1)) };
    const literal = this.match(LITERAL) ?? this.expected('a value');
    if (literal === 'true' || literal === 'false') return literal === 'true';
    return Number.isFinite(Number(literal)) ? Number(literal) : null;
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
      for (const character of blank) if (character === '\n') this.line++;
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
      this.line = this.top.line;
      this.fail('the line ends before its row is complete');
    }
    const rest = this.text.slice(this.at);
    if (rest === '' || (this.at > this.top.at && /^[\w.-]{1,8}$/.test(rest))) this.cutOff();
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
    throw errorAt({ file: this.file, line: this.line }, `this is not valid JSON: ${cause}. Mend or remove the line.`);
  }
}

export function readJson(file: string, text: string): Iterable<{ value: Value; line: number }> {
  return new Parser(file, text).values();
}
