/** The commands that only look: at an environment, at data files, at the settings. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Message } from '../core/environment';
import { InputError } from '../core/errors';
import { jsonAt } from '../core/json';
import { descriptorOf } from '../envs/list';
import { Rows } from '../envs/own/rows';
import { longAnswerNotes } from '../envs/search/long-answers';
import { inspectDataFiles } from '../platform/node/files';
import { noteText } from '../rollout/dry-run';
import { asTasksIn, readsDatabases } from '../settings/data-needs';
import { listSettings } from '../settings/resolve';
import type { Command } from './command';
import { COMMON_FLAGS, configFrom } from './flags';
import { messageLines, type Output } from './output';

function withCalls(message: Message): Message {
  const calls = (message.toolCalls ?? []).map(
    ({ name, arguments: given }) => `${name}(${typeof given === 'string' ? given : JSON.stringify(given)})`,
  );
  return { ...message, content: [message.content, ...calls].filter(Boolean).join(' ') };
}

function dump({ questions, passages, chats = [], sqlQuestions = [], rows = [] }: Dataset, output: Output): void {
  for (const { question, answers, split } of questions)
    output.print(
      { event: 'question', question, answers, split },
      `Q  ${question}\nA  ${answers.join(' | ') || '(unanswerable)'}`,
    );
  for (const each of sqlQuestions)
    output.print({ event: 'sql-question', ...each }, `Q  ${each.question}\nS  ${each.query}`);
  for (const { title, text } of passages) output.print({ event: 'passage', title, text }, `P  ${title}: ${text}`);
  for (const row of rows) output.print({ event: 'row', row }, `R  ${JSON.stringify(row)}`);
  for (const chat of chats)
    output.print({ event: 'chat', ...chat }, `C  ${messageLines(chat.messages.map(withCalls))}`);
}

interface Totals {
  fields: object;
  lines: string[];
}

function searchTotals(dataset: Dataset): Totals {
  const { questions, passages, chats } = dataset;
  const notes = longAnswerNotes(dataset);
  const unanswerable = questions.filter(({ answers }) => answers.length === 0).length;
  const lines = [
    ...notes.map((note) => `${noteText(note, 3)}\n`),
    `Questions: ${questions.length} (unanswerable: ${unanswerable})`,
    `Passages: ${passages.length}`,
  ];
  return {
    fields: {
      questions: questions.length,
      unanswerable,
      passages: passages.length,
      chats: chats?.length,
      ...(notes.length > 0 && { notes }),
    },
    lines: chats ? [...lines, `Chats: ${chats.length}`] : lines,
  };
}

function rowTotals({ rows: all }: Dataset): Totals | undefined {
  if (!all) return undefined;
  const rows = new Rows(all);
  const [{ sizes, columns }, notes] = [rows, rows.notes()];
  return {
    fields: { rows: all.length, columns, tasks: sizes, ...(notes.length > 0 && { notes }) },
    lines: [
      ...notes.map((note) => `${noteText(note, 3)}\n`),
      `Rows: ${all.length} (${sizes.train} in train, ${sizes.dev} in dev and ${sizes.test} in test)`,
    ],
  };
}

/** Where it has both questions and their databases, it runs the gold queries. */
async function sqlTotals(config: RunConfig, dataset: Dataset): Promise<Totals | undefined> {
  const fields = { sqlQuestions: dataset.sqlQuestions?.length ?? 0, databases: dataset.databases?.length ?? 0 };
  if (fields.sqlQuestions + fields.databases === 0) return undefined;
  const lines = [`Databases: ${fields.databases}`, `Questions with a gold query: ${fields.sqlQuestions}`];
  if (fields.sqlQuestions === 0 || fields.databases === 0) return { fields, lines };
  const { screenQuestions } = await import('../check/dry-runs');
  const { tasks, notes } = await screenQuestions(config, dataset);
  const usable = `Usable: ${tasks.train} in train, ${tasks.dev} in dev and ${tasks.test} in test`;
  return {
    fields: { ...fields, tasks, notes },
    lines: [...notes.map((note) => `${noteText(note)}\n`), ...lines, usable],
  };
}

export const data: Command = {
  usage: 'data FILE… [--columns MAP] [--dump]',
  summary:
    'Preview the tasks, questions, passages, chats and databases in files, folders or URLs, or list them as they were read.',
  flags: [...COMMON_FLAGS, 'columns', 'dump'],
  takesFiles: true,
  async run({ flags, files, output }) {
    const config = await configFrom(flags);
    const paths = [...files, ...config.data];
    if (paths.length === 0) throw new InputError('Name the files to read, as in `rehearse data questions.jsonl`.');
    // A job that was named reads the files as its runs would.
    const asTasks = asTasksIn(config) ?? (descriptorOf(config.env).data ? undefined : 'unless known');
    const columns = flags.columns ?? config.columns;
    const { dataset, summary } = await inspectDataFiles(paths, columns, readsDatabases(config), asTasks);
    if (flags.dump) dump(dataset, output);
    const [search, sql, rows] = [searchTotals(dataset), await sqlTotals(config, dataset), rowTotals(dataset)];
    const onlyOthers = (sql ?? rows) && dataset.questions.length + dataset.passages.length === 0 && !dataset.chats;
    const lines = [...(sql?.lines ?? []), ...(rows?.lines ?? []), ...(onlyOthers ? [] : search.lines)];
    output.print(
      { event: 'data', ...search.fields, ...sql?.fields, ...rows?.fields },
      `${flags.dump ? '' : summary}${lines.join('\n')}`,
    );
  },
};

export const settings: Command = {
  usage: 'settings',
  summary: 'List every setting, with the value that these flags give it.',
  flags: COMMON_FLAGS,
  async run({ flags, output }) {
    const config = await configFrom(flags);
    for (const { path, description, choices } of listSettings()) {
      const value = jsonAt(config, path);
      const text = `${path} = ${JSON.stringify(value) ?? 'unset'}\n    ${description}${choices ? ` One of: ${choices.join(', ')}.` : ''}`;
      output.print({ event: 'setting', path, value, description, choices }, text);
    }
  },
};
