import { expect, test } from 'vitest';
import type { Command } from '../../../src/cli/command';
import { COMMON_FLAGS } from '../../../src/cli/flags';
import { code, generatedPage, table } from '../../support/markdown';

const modules = import.meta.glob<object>(['../../../src/cli/*.ts', '!**/main.ts'], { eager: true });
const nameOf = ({ usage }: Command) => usage.split(' ')[0];
const COMMANDS: Command[] = Object.values(modules)
  .flatMap((module) => Object.values(module))
  .filter((exported) => typeof exported.usage === 'string')
  .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));

/** Each flag with its argument, and what it means. */
const MEANINGS = {
  'preset NAME': 'The [preset](presets.md) to start from',
  'config FILE': '[Settings](settings.md) as nested JSON',
  'set PATH=VALUE': 'One setting; repeatable',
  'model ID|DIR': 'The [model](models.md)',
  'env FILE|URL': '[Your own environment](../guides/environments.md), or [a server](../guides/remote-environments.md)',
  trust: 'Run your environment [as an ordinary Node module](../guides/trust.md)',
  'task-ids DIR': 'AppWorld’s lists of tasks',
  'data FILE': 'A [data file](data.md), folder or URL; repeatable',
  'seed N': 'The random seed',
  'backend NAME': '`auto`, `webgpu`, `simd` or `reference`',
  'workers N': 'The number of simulator workers',
  json: 'Prints [events](command-line.md#events) instead of tables',
  'adapter DIR': 'The PEFT adapter to import',
  'against BASELINE': 'What to [compare](../guides/comparing.md) with: a step of the run, `untrained`, or another run',
  'against-step N': 'The checkpoint of that other run; `last` by default',
  'columns MAP': 'A [mapping of columns](data.md#mapping-columns)',
  'connections N': 'The most sessions or requests at once; by default 1,024 for `serve` and 256 for `api`',
  'count N': 'The number of questions to write; 100 by default',
  dump: 'Lists every row that was read',
  endpoint: 'Evaluates the [endpoint](../guides/endpoints.md#as-a-baseline), and reports its cost',
  episodes: 'Also prints transcripts',
  'format NAME': 'The [kind of export](../guides/export.md)',
  'host ADDRESS': '`127.0.0.1` by default; any but loopback needs a token',
  'idle SECONDS': 'Closes a session after this much silence; 900 by default',
  'jobs N': 'The number of runs to train at once',
  'origin URL': 'A web origin that may connect; repeatable',
  'out PATH': 'Where to write',
  'port N': 'The port; 0 takes any free one',
  'precision NAME': 'Of a [GGUF file](../guides/gguf.md): `f16` or `q8_0`',
  resume: 'Continues from the last checkpoint',
  'run DIR': 'A saved run, with its settings',
  'samples N': 'Plays each task N times, and reports [pass@k](../guides/comparing.md#several-samples)',
  'split S': '`train`, `dev`, `test` or `challenge`',
  'step N': 'A kept checkpoint, `best` on `dev`, or `last`',
  'steps N': 'The step to stop after',
  'task INDEX': 'The task to play, counted from 0; `chat` also takes its id',
  fresh: 'Makes each line [a new conversation](../guides/agent.md#chat)',
  'follow-up': 'Makes each line continue the conversation',
  tensorboard: 'Also writes [TensorBoard’s event files](../guides/long-runs.md#tensorboard)',
  trial: 'Also loads and tries the model',
};
const flagOf = (written: string) => written.split(' ')[0];
const withArgument = (flag: string) => Object.keys(MEANINGS).find((written) => flagOf(written) === flag);

function flagTable(common: boolean) {
  const rows = Object.entries(MEANINGS).filter(([flag]) => COMMON_FLAGS.includes(flagOf(flag)) === common);
  return table(
    ['Flag', 'Meaning'],
    rows.map(([flag, meaning]) => [code(`--${flag}`), meaning]),
  );
}

function section(command: Command) {
  const { usage, summary, flags } = command;
  const takesCommon = COMMON_FLAGS.every((flag) => flags.includes(flag));
  const inUsage = usage.match(/(?<=--)[a-z-]+/g) ?? [];
  const others = flags.filter((flag) => !inUsage.includes(flag) && !(takesCommon && COMMON_FLAGS.includes(flag)));
  const line = [
    'rehearse',
    usage,
    ...others.map((flag) => `[--${withArgument(flag)}]`),
    ...(takesCommon ? ['[COMMON FLAGS]'] : []),
  ];
  return [`## ${code(nameOf(command))}`, summary, ['```text', line.join(' '), '```'].join('\n')];
}

test('the manual explains exactly the flags that the commands take', () => {
  const taken = new Set(COMMANDS.flatMap(({ flags }) => flags));
  expect(Object.keys(MEANINGS).map(flagOf).sort()).toEqual([...taken].sort());
});

test('the list of commands is what the commands say', async () => {
  const page = generatedPage('Commands and flags', 'commands-doc', [
    'In a clone, write `npm run -s rehearse --` for `rehearse`. The flags are explained [at the end](#common-flags).',
    ...COMMANDS.flatMap(section),
    '## Common flags',
    flagTable(true),
    '## Other flags',
    flagTable(false),
  ]);
  await expect(page).toMatchFileSnapshot('../../../docs/reference/commands.md');
});
