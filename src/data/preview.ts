/** What a file was found to hold, for a person to check before training on it. */
import type { Entry } from './shapes';
import type { Findings } from './source';

const SAMPLES = 2;
const SAMPLE_CHARACTERS = 120;
const MAX_NOTES = 30;

export interface Preview extends Findings {
  name: string;
  /** Before identical passages are merged. */
  counts: { question: number; passage: number; chat: number; row: number };
  /** The first of each kind, shortened. */
  samples: { kind: keyof Preview['counts']; head: string; body: string }[];
  error?: string;
}

export function emptyPreview(name: string): Preview {
  return {
    name,
    format: '',
    columns: [],
    notes: [],
    counts: { question: 0, passage: 0, chat: 0, row: 0 },
    samples: [],
  };
}

function shortened(text: string): string {
  const characters = [...text.slice(0, 4 * SAMPLE_CHARACTERS).replace(/\s+/g, ' ')];
  return characters.slice(0, SAMPLE_CHARACTERS).join('') + (characters.length > SAMPLE_CHARACTERS ? '…' : '');
}

export function addToPreview(
  { name, notes, counts, samples }: Preview,
  { questions, passages, chat, row, sqlQuestions = [], notes: leftOut }: Entry,
): void {
  for (const text of leftOut ?? []) {
    const note = `${name}: ${notes.length < MAX_NOTES ? text : 'more fields than these are not read'}.`;
    if (!notes.includes(note) && !notes.includes(`${name}: ${text}.`)) notes.push(note);
  }
  const add = (kind: keyof Preview['counts'], head: string, body: string): void => {
    if (counts[kind]++ < SAMPLES) samples.push({ kind, head: shortened(head), body: shortened(body) });
  };
  for (const { question, answers } of questions) add('question', question, answers.join(' | ') || '(unanswerable)');
  for (const { question, query } of sqlQuestions) add('question', question, query);
  for (const { title, text } of passages) add('passage', title, text);
  if (row) add('row', '', counts.row < SAMPLES ? JSON.stringify(row) : '');
  if (chat) {
    const said = (who: string): string => chat.messages.find(({ role }) => role === who)?.content ?? '';
    add('chat', said('user'), said('assistant'));
  }
}

/** Such as `CSV: 3 questions, 3 passages`. */
export function shapeOf({ format, counts }: Preview): string {
  const held = Object.entries(counts).filter(([, count]) => count > 0);
  if (format === 'SQLite') return format;
  return `${format}: ${held.map(([kind, count]) => `${count.toLocaleString('en')} ${kind}${count === 1 ? '' : 's'}`).join(', ')}`;
}

export function previewText(preview: Preview): string {
  const columns = preview.columns.map(({ name, field }) =>
    field === name ? name : `${name} (${field ?? 'not read'})`,
  );
  return [
    preview.name,
    shapeOf(preview),
    ...(columns.length > 0 ? [`Columns: ${columns.join(', ')}`] : []),
    ...preview.samples.map(({ kind, head, body }) => `${kind[0].toUpperCase()}  ${head && `${head} → `}${body}`),
  ].join('\n  ');
}
