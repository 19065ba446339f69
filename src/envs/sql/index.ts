/** Questions about the user's SQLite database. The agent queries it, and is paid if its last rows are the gold query's. */
import type { Dataset } from '../../core/dataset';
import type { Environment, Note, Outcome } from '../../core/environment';
import { InputError } from '../../core/errors';
import { type QueryResult, resultText } from '../../core/query-result';
import { named, type Reply, reply } from '../author';
import type { Builder } from '../descriptor';
import { fromDefinition } from '../from-definition';
import type { Catalog } from './catalog';
import { isOrdered, sameRows } from './compare';
import type { sql } from './descriptor';
import { afterError, afterNoRows } from './hints';
import { CLOSING, SQL_TOOL, systemMessage, userMessage } from './prompt';
import type { SqlData } from './tasks';

interface State extends SqlData {
  queries: number;
  /** Of the last query that ran without an error. */
  last?: QueryResult;
}

function sizeOf({ rows, columns }: QueryResult): string {
  return `${rows.length} row${rows.length === 1 ? '' : 's'} of ${columns.length} column${columns.length === 1 ? '' : 's'}`;
}

function grade({ query, queries, last }: State, gold: QueryResult): Outcome {
  const success = last !== undefined && sameRows(last.rows, gold.rows, isOrdered(query));
  const given = last ? `The last query that ran gave ${sizeOf(last)}.` : 'No query ran without an error.';
  const reason = `${given} The gold query gives ${sizeOf(gold)}: ${query}`;
  return {
    reward: Number(success),
    success,
    checks: [{ name: 'gold rows', passed: success, reason }],
    metrics: {
      first_try: Number(success && queries === 1),
      returns_rows: Number((last?.rows.length ?? 0) > 0),
      queries,
    },
  };
}

function checkComplete({ databases = [], sqlQuestions = [] }: Dataset): void {
  if (databases.length === 0)
    throw new InputError('The data has no database. Add the SQLite file that the questions are about.');
  if (sqlQuestions.length === 0) {
    throw new InputError(
      'The data has a database but no questions. Add a file with rows such as {"question": "…", "query": "SELECT …"}.',
    );
  }
}

export const build: Builder<typeof sql> = (options, { dataset }): Environment => {
  checkComplete(dataset);
  let opened: Promise<Catalog> | undefined;
  function catalog(): Promise<Catalog> {
    // Only this job loads SQLite.
    opened ??= import('./catalog').then(({ Catalog }) => Catalog.open(dataset, options));
    return opened;
  }

  const environment = fromDefinition<SqlData, State>({
    tasks: async (split) => (await catalog()).tasks.bySplit[split].map(named),
    state: (task) => ({ ...task, queries: 0 }),
    system: async ({ task }) => systemMessage((await catalog()).database(task.database).schema, options.callExample),
    prompt: ({ task }) => userMessage(task),
    tools: {
      sql: {
        ...SQL_TOOL,
        async run(args, { state }): Promise<string | Reply> {
          const database = (await catalog()).database(state.database);
          state.queries++;
          try {
            state.last = database.query(args.query);
          } catch (error) {
            if (!(error instanceof Error && error.name === 'QueryError')) throw error;
            return reply({ content: afterError(database, args.query, error.message), isError: true });
          }
          if (state.last.rows.length === 0) return afterNoRows(database, args.query);
          return reply({ content: resultText(state.last, options.results), done: options.stopAtRows });
        },
      },
    },
    grade: async ({ state }): Promise<Outcome> =>
      grade(state, (await catalog()).database(state.database).query(state.query)),
    solve: ({ query }) => [{ tool: 'sql', args: { query } }, CLOSING],
  });

  return {
    ...environment,
    notes: async (): Promise<Note[]> => (await catalog()).notes,
    async checkRoom(tokensOf, room): Promise<void> {
      const all = await catalog();
      const longest = new Map<string, SqlData>();
      const lengthOf = (data?: SqlData): number => (data ? data.question.length + data.hint.length : 0);
      for (const { data } of Object.values(all.tasks.bySplit).flat())
        if (lengthOf(data) > lengthOf(longest.get(data.database))) longest.set(data.database, data);
      for (const [id, task] of longest) {
        const { file, schema, shown } = all.database(id);
        const tokens = tokensOf({
          messages: [
            { role: 'system', content: systemMessage(schema, options.callExample) },
            { role: 'user', content: userMessage(task) },
          ],
          tools: [{ name: 'sql', ...SQL_TOOL }],
        });
        if (tokens <= room) continue;
        throw new InputError(
          `${file.name}: the schema is too large for the context. With its ${shown.length} tables the prompt has ${tokens} tokens, and there is room for ${room}. Choose tables, as in env.tables=${shown.slice(0, 2).join(',')}, or raise rollout.maxTokens by ${tokens - room}.`,
        );
      }
    },
  };
};
