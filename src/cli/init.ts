import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../core/errors';
import { writeText } from '../export/sink';
import { type Command, interruption } from './command';
import { fillNewFolder } from './new-folder';
import { asWord } from './printable';

/** The declarations of `rehearse/env` as one file. The build puts them here: see scripts/env-types.ts. */
declare const ENV_TYPES: string;

/** It has neither the types of Node nor those of the DOM, because the sandbox has neither. */
const TSCONFIG = {
  compilerOptions: {
    target: 'ES2023',
    lib: ['ES2023'],
    module: 'Preserve',
    allowImportingTsExtensions: true,
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

function nextSteps(folder: string): [purpose: string, command: string][] {
  const [file, tasks, run] = ['environment.ts', 'tasks.csv', 'run'].map((name) => asWord(join(folder, name)));
  const job = `--env ${file} --data ${tasks}`;
  return [
    ['Check the environment. This downloads only a tokenizer', `rehearse check ${job}`],
    ['See whether the model ever succeeds. This downloads its weights', `rehearse check --trial ${job}`],
    ['Train', `rehearse train ${job} --out ${run}`],
  ];
}

export const init: Command = {
  usage: 'init DIR',
  summary: 'Write a small project to start from, in a new or empty folder: an environment, its tasks and its types.',
  flags: ['json'],
  takesFiles: true,
  async run({ files: named, output }) {
    const [folder] = named;
    if (!folder || named.length > 1) throw new InputError('Name one folder for the project: rehearse init DIR');
    const starter = fileURLToPath(new URL('../../examples/starter', import.meta.url));
    const texts = {
      'environment.ts': await readFile(join(starter, 'environment.ts'), 'utf8'),
      'tasks.csv': await readFile(join(starter, 'tasks.csv'), 'utf8'),
      'rehearse-env.d.ts': ENV_TYPES,
      'tsconfig.json': `${JSON.stringify(TSCONFIG, null, 2)}\n`,
    };
    await fillNewFolder(folder, interruption(), async (sink) => {
      for (const [name, text] of Object.entries(texts)) await writeText(sink, name, text);
    });
    const steps = nextSteps(folder);
    output.print(
      { event: 'init', out: folder, files: Object.keys(texts), commands: steps.map(([, command]) => command) },
      [
        `Wrote a project in ${folder}. Put your tools and rewards in environment.ts, and your tasks in tasks.csv.`,
        ...steps.map(([purpose, command]) => `${purpose}:\n  ${command}`),
      ].join('\n\n'),
    );
  },
};
