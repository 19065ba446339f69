/** Which field each column is read as: by its name, or as the user maps it. */
import { InputError } from '../core/errors';
import { fold } from '../core/reading';
import { CHAT_FIELDS, isChat, MESSAGE_FIELDS } from './chat-shapes';
import { type Fields, isFields, type Value } from './json';
import { ATTACHED_FIELDS, TEXT_FIELDS } from './passages';
import { type Column, stepsOf, valueIn } from './paths';
import { ANSWER_FIELDS, QUESTION_FIELDS } from './questions';
import { composed } from './row';
import { DATABASE_FIELDS, GOLD_FIELDS, HINT_FIELDS } from './sql-questions';

/** What a column can be mapped to, each with the names that mean the same. */
const ROLES = new Map([
  ['question', QUESTION_FIELDS],
  ['answers', ANSWER_FIELDS],
  ['title', ['title']],
  ['text', TEXT_FIELDS],
  ['context', ATTACHED_FIELDS],
  ['answerable', ['answerable']],
  ['messages', MESSAGE_FIELDS],
  ['sql', GOLD_FIELDS],
  ['db_id', DATABASE_FIELDS],
  ['evidence', HINT_FIELDS],
  ['split', ['split']],
]);
/** Read only in rows that have a gold query, except that any question may have a split. */
const SQL_ROLES = ['sql', 'db_id', 'evidence', 'split'];
const OTHER_FIELDS = ['answer_aliases', 'is_impossible', 'tools', 'functions', ...CHAT_FIELDS];
const FIELDS = new Map([...[...ROLES.values()].flat(), ...OTHER_FIELDS].map((field) => [fold(field), field]));

const keyOf = (name: string): string => fold(composed(name));

export function roleOf(field: string | undefined): string | undefined {
  return [...ROLES].find(([, fields]) => fields.includes(field ?? ''))?.[0];
}

/** Whether rows of these fields can be questions, passages or chats. */
export function holdsData(fields: readonly (string | undefined)[]): boolean {
  return (
    fields.some((field) => ['question', 'text'].includes(roleOf(field) ?? '')) ||
    isChat((field) => fields.includes(field))
  );
}

export function areChatColumns(names: readonly string[]): boolean {
  const fields = names.map(fieldOfHeading);
  return isChat((field) => fields.includes(field)) && !fields.some((field) => roleOf(field) === 'question');
}

/** Whether rows with these columns are meant as questions with answers or gold queries, as passages or as chats. */
export function isKnownKind(names: readonly string[]): boolean {
  const fields = names.map(fieldOfHeading);
  const has = (role: string): boolean => fields.some((field) => roleOf(field) === role);
  const isAnswered =
    ['answers', 'answerable', 'sql'].some(has) || (fields.includes('question') && fields.includes('query'));
  return (has('question') && isAnswered) || has('text') || fields.includes('paragraphs') || areChatColumns(names);
}

/** A table's headings are often decorated or numbered, as `Question*`, `Answer(s):` and `Answer 2`. */
function fieldOfHeading(name: string): string | undefined {
  const key = keyOf(name).replace(/^#|\([^()]*\)|\[[^[\]]*\]|[*:\p{Cf}]/gu, '');
  if (/^answers?\.?\d+$/.test(key)) return 'answer_aliases';
  return key === 'questions' ? 'question' : FIELDS.get(key);
}

/** Keeps the fields of one kind of row: a question with a gold query, a chat, or any other. Beside `question`, `query` is gold. */
function ofOneKind(fields: readonly (string | undefined)[], besideDatabase: boolean): (string | undefined)[] {
  const roles = fields.map((field) => (field === 'query' ? 'sql' : (roleOf(field) ?? '')));
  const answered = roles.includes('answers') || roles.includes('answerable') || fields.includes('is_impossible');
  if (!roles.includes('question') || !(besideDatabase || (roles.includes('sql') && !answered))) {
    const chats =
      fields.includes('messages') || (!roles.includes('question') && isChat((field) => fields.includes(field)));
    const isForeign = (field = ''): boolean =>
      field === 'split'
        ? !roles.includes('question')
        : SQL_ROLES.includes(roleOf(field) ?? '') || (!chats && CHAT_FIELDS.includes(field));
    return fields.map((field) => (isForeign(field) ? undefined : field));
  }
  return roles.map((role) => (role === 'question' || SQL_ROLES.includes(role) ? role : undefined));
}

export class ColumnMap {
  private readonly byKey = new Map<string, { role: string; name: string; found: boolean }>();

  /** From `question=Frage, answers=Antwort`. A column's name may hold commas. */
  constructor(
    setting = '',
    private readonly besideDatabase = false,
    /** Whether the rows are tasks. Then every column is read under its own name, and only `split` can be mapped. */
    readonly forTasks = false,
  ) {
    for (const pair of setting.split(/[,;](?=\s*\w+\s*=|\s*$)/).filter((text) => text.trim() !== '')) {
      const [, given = '', name = ''] = /^\s*(\w+)\s*=\s*(\S.*?)\s*$/s.exec(pair) ?? [];
      const role = besideDatabase && fold(given) === 'query' ? 'sql' : roleOf(FIELDS.get(fold(given)));
      if (!role) {
        throw new InputError(
          `columns: "${pair.trim()}" is not understood. Write FIELD=COLUMN, as in "question=Frage, answers=Antwort". The fields are ${[...ROLES.keys()].join(', ')}.`,
        );
      }
      if (this.byKey.has(keyOf(name))) throw new InputError(`columns: "${name}" is mapped twice. Keep one.`);
      if (!forTasks || role === 'split') this.byKey.set(keyOf(name), { role, name, found: false });
    }
  }

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  get pairs(): [role: string, column: string][] {
    return [...this.byKey.values()].map(({ role, name }) => [role, name]);
  }

  /** Whether a file has had this mapped column. */
  hasFound(name: string): boolean {
    return this.byKey.get(keyOf(name))?.found === true;
  }

  /** A file's own columns, and then the values inside them that are mapped by a path. */
  columnsIn(names: readonly string[]): Column[] {
    const keys = names.map(keyOf);
    const inside = [...this.byKey].flatMap(([key, { name }]) => {
      const [root, ...steps] = stepsOf(name);
      const index = keys.indexOf(keyOf(root));
      return keys.includes(key) || index < 0 ? [] : [{ name, index, steps }];
    });
    return [...names.map((name, index) => ({ name, index, steps: [] })), ...inside];
  }

  /** An object's own fields, and then the values that mapped paths find in it. */
  entriesIn({ entries }: Fields): Fields['entries'] {
    return this.columnsIn(entries.map(([name]) => name)).flatMap(({ name, index, steps }): Fields['entries'] => {
      const field = valueIn(entries[index][1], steps);
      return field === null && steps.length > 0 ? [] : [[name, field]];
    });
  }

  /** A mapped column displaces those that have its field by name. */
  fieldsOf(names: readonly string[], isTable: boolean): (string | undefined)[] {
    if (this.forTasks) return names.map((name) => this.taskField(name));
    const mapped = names.map((name) => this.byKey.get(keyOf(name)));
    const taken = new Set(mapped.flatMap((column) => column?.role ?? []));
    const named = names.map(
      (name, index) => mapped[index]?.role ?? (isTable ? fieldOfHeading(name) : FIELDS.get(fold(name))),
    );
    // An entry of text2sql-data, whose questions lie inside it.
    if (!isTable && names.includes('sentences') && names.includes('sql'))
      return names.map((name) => (['sql', 'sentences', 'variables'].includes(name) ? name : undefined));
    return ofOneKind(named, this.besideDatabase).map((field, index) => {
      const column = mapped[index];
      if (column) {
        column.found = true;
        return field;
      }
      // Spider has both, and its `sql` is a syntax tree.
      if (field === 'sql' && named[index] !== 'query' && named.includes('query')) return undefined;
      return taken.size > 0 && taken.has(roleOf(field) ?? '') ? undefined : field;
    });
  }

  private taskField(name: string): string | undefined {
    const mapped = this.isEmpty ? undefined : this.byKey.get(keyOf(name));
    if (mapped) mapped.found = true;
    if (mapped || /^\s*split[\s*:]*$/i.test(name)) return mapped || this.isEmpty ? 'split' : undefined;
    return (
      composed(name)
        .replace(/\p{Cf}/gu, '')
        .trim() || undefined
    );
  }

  /** JSON with the mapped fields renamed, in rows at any depth. */
  rename(value: Value): Value {
    if (Array.isArray(value)) return value.map((item) => this.rename(item));
    if (!isFields(value)) return value;
    const entries = this.entriesIn(value);
    const names = entries.map(([name]) => name);
    const inner = entries.map(([, field]) => (Array.isArray(field) ? this.rename(field) : field));
    if (!names.some((name) => this.byKey.has(keyOf(name))))
      return { ...value, entries: names.map((name, index) => [name, inner[index]]) };
    const fields = this.fieldsOf(names, false).map((field, index) =>
      FIELDS.has(fold(names[index])) ? field : (field ?? names[index]),
    );
    return { ...value, entries: entriesFor(fields, inner) };
  }
}

/** One row of cells as fields. Several columns may hold answers, and a text beside a question is its passage. */
export function entriesFor(fields: readonly (string | undefined)[], cells: readonly Value[]): [string, Value][] {
  const entries: [string, Value][] = [];
  const answers: Value[] = [];
  const asks = fields.some((field, index) => QUESTION_FIELDS.includes(field ?? '') && (cells[index] ?? null) !== null);
  const attached = fields.includes('context') ? 'passages' : 'context';
  for (const [index, field] of fields.entries()) {
    const cell = cells[index] ?? null;
    if (field === undefined) continue;
    if (ANSWER_FIELDS.includes(field) || field === 'answer_aliases') {
      if (cell !== null) answers.push(cell);
    } else if (asks && TEXT_FIELDS.includes(field)) {
      if (cell !== null) entries.push([attached, cell]);
    } else entries.push([field, cell]);
  }
  return answers.length > 0 ? [...entries, ['answers', answers]] : entries;
}
