/** The presets as the page offers them. */

import type { Plan } from '../settings/plan';
import { isFromHub, shortModelName } from './format';
import type { RunSummary } from './workers/library';

export interface JobText {
  label: string;
  about: string;
  /** The user brings the model and the data. */
  ownInputs?: boolean;
  /** The data is databases, and questions about them. */
  databases?: boolean;
  /** The user writes the environment, which makes its own tasks. */
  ownEnvironment?: boolean;
  /** Bundled models that know this job's world. */
  sizes?: readonly (readonly [model: string, text: string])[];
}

const ASSISTANT_SIZES = [
  ['bundled:assistant-v1', '0.27M parameters'],
  ['bundled:assistant-medium-v1', '0.52M parameters, slower'],
  ['bundled:assistant-large-v1', '0.91M parameters, slowest'],
] as const;

export const JOBS: Record<string, JobText> = {
  assistant: {
    label: 'Demo: a personal assistant',
    about:
      'An agent writes JavaScript against apps for files, notes, messages, payments, music and to-dos. It must pick up ' +
      'house rules that nobody states, from a pass or a fail alone. The model is tiny and comes with this page: it was ' +
      'pretrained on scripted demonstrations from many other households, and knows no English beyond this world.',
    sizes: ASSISTANT_SIZES,
  },
  skills: {
    label: 'Demo: an assistant that keeps skills',
    about:
      'The same tiny assistant, trained with SAGE. It first imitates a few solutions written as functions. Then it does ' +
      'tasks in pairs, and earns a bonus when a function from the first serves in the second. Inspect shows its library.',
    sizes: ASSISTANT_SIZES,
  },
  search: {
    label: 'Demo: search an encyclopedia',
    about:
      'An agent searches an encyclopedia of invented facts, and must give the bare answer or say that there is none. ' +
      'The model is tiny and comes with this page: it was pretrained on scripted demonstrations from other editions, ' +
      'and knows no English beyond this world.',
  },
  sql: {
    label: 'A real model on your database',
    about:
      'A small language model learns to answer questions from your SQLite database. It writes a query, reads the rows ' +
      'or the error, and may try again. It is rewarded when its rows match those of your gold query, which it never ' +
      'sees. The database is only read, and your data stays here.',
    ownInputs: true,
    databases: true,
  },
  'search-qa': {
    label: 'A real model on your questions',
    about: 'A small language model learns to search your passages and answer your questions. Your data stays here.',
    ownInputs: true,
  },
  own: {
    label: 'Your own environment',
    about:
      'Write the tasks, tools and rewards in one file, and check it. A small language model first imitates your ' +
      'solution, then learns from the rewards. Your code runs here, in a sandbox.',
    ownInputs: true,
    ownEnvironment: true,
  },
};

/** Whether these settings give the `sql` environment, which `env.name` can choose in any job. */
export function usesDatabases({ preset, settings }: Plan): boolean {
  const name = settings['env.name']?.trim();
  return name ? name === 'sql' : JOBS[preset]?.databases === true;
}

/** What the user called it, or else its model and seed. */
export function runName(summary: RunSummary | undefined): string {
  const { name, header } = summary ?? {};
  return name || (header ? `${shortModelName(header.config.model)}, seed ${header.config.seed}` : 'Unreadable run');
}

/** What training with these models would fetch, in words. */
export function downloadsFor(...models: (string | undefined)[]): string | undefined {
  const fetched = models.filter((model) => model && isFromHub(model));
  return fetched.length > 0 ? `${fetched.join(' and ')} from Hugging Face` : undefined;
}
