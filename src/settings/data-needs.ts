/** Which of the user's files a run needs, and which it would ignore. */
import type { RunConfig } from '../core/config';
import type { AsTasks, Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import { descriptorOf } from '../envs/list';

/** Whether the run reads the user's files. Files that would be ignored are refused. */
export function takesData({ env, data, warmStart }: RunConfig): boolean {
  const reads = descriptorOf(env).data !== undefined || warmStart.source === 'chats';
  if (reads || data.length === 0) return reads;
  if (descriptorOf(env).takesRows) return true;
  throw new InputError(
    `The ${env.name} environment makes its own tasks, and would ignore ${data.join(', ')}. To train on your files, use the search-qa preset, the sql preset for a database, or your own environment for rows of tasks. For chats, set warmStart.source=chats.`,
  );
}

/** Refuses data of which the run would ignore a part, or that lacks the chats it is to start on. */
export function checkAllUsed({ env, data, warmStart }: RunConfig, dataset: Dataset): void {
  const { questions, passages, chats = [], sqlQuestions = [], databases = [], rows = [] } = dataset;
  const kind = descriptorOf(env).data?.kind;
  const files = data.join(', ');
  if (rows.length > 0 && !descriptorOf(env).takesRows)
    throw new InputError(`The ${env.name} environment would ignore the tasks in ${files}. Use your own environment.`);
  if (warmStart.source !== 'chats' && chats.length > 0) {
    throw new InputError(
      `The chats in ${files} would be ignored. Set warmStart.source=chats and warmStart.demonstrations=${chats.length}, or leave them out.`,
    );
  }
  if (warmStart.source === 'chats' && chats.length === 0)
    throw new InputError('The data has no chats to warm-start on. Add a file with rows such as {"messages": […]}.');
  if (kind !== 'databases' && sqlQuestions.length + databases.length > 0) {
    throw new InputError(
      `The ${env.name} environment would ignore the ${databases.length > 0 ? 'database' : 'gold queries'} in ${files}. Use the sql preset.`,
    );
  }
  if (kind === 'databases' && questions.length + passages.length > 0) {
    throw new InputError(
      `The ${env.name} environment would ignore the passages, and the questions with no gold query, in ${files}. Give it a SQLite file and rows such as {"question": "…", "query": "SELECT …"}.`,
    );
  }
  if (kind !== 'passages' && questions.length + passages.length > 0) {
    throw new InputError(
      `The ${env.name} environment makes its own tasks, and would ignore the questions and passages in ${files}. Give it only chats, or use the search-qa preset.`,
    );
  }
}

/** Refuses a run that reads files and has none. `ask` says how to give the wanted ones on this platform. */
export function checkDataGiven(config: RunConfig, ask: (wanted: string) => string): void {
  if (takesData(config) && config.data.length === 0)
    throw new InputError(`No data was given. ${ask(descriptorOf(config.env).data?.wanted ?? 'chats')}`);
}

/** For an environment that takes rows, every file is tasks, unless the warm start needs chats and it holds those. */
export function asTasksIn({ env, warmStart }: RunConfig): AsTasks | undefined {
  if (!descriptorOf(env).takesRows) return undefined;
  return warmStart.source === 'chats' ? 'unless chats' : 'always';
}

/** A folder's files are chosen otherwise for a job on databases. */
export function readsDatabases({ env }: RunConfig): boolean {
  return descriptorOf(env).data?.kind === 'databases';
}
