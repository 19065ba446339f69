/** `--env` and the check before training, in the built program. `npm test` builds it first. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runCheckup, runShortCheckup } from '../../../src/check/checkup';
import { fromDefinition } from '../../../src/envs/from-definition';
import { nodePlatform } from '../../../src/platform/node/platform';
import { determinism, playAll } from '../../../src/rollout/soundness';
import { configOf, planOf } from '../../../src/settings/plan';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { randomModel } from '../../support/random-model';
import { tinyChatFiles } from '../../support/tiny-chat';

const home = mkdtempSync(join(tmpdir(), 'rehearse-check-'));
afterAll(() => rmSync(home, { recursive: true }));
const model = join(home, 'tiny');
const { tokenizer, tokenizerConfig } = tinyChatFiles();
mkdirSync(model);
const files = {
  ...randomModel({ hidden_size: 64 }),
  'tokenizer.json': tokenizer,
  'tokenizer_config.json': tokenizerConfig,
};
for (const [name, content] of Object.entries(files)) writeFileSync(join(model, name), content);

const file = (parts = '') => `export default {
  tasks: Array.from({ length: 10 }, (_, n) => ({ n })),
  prompt: ({ task }) => 'Répète ' + task.n,
  rewards: { right: ({ task, answer }) => answer === String(task.n) },
  solve: (task) => [String(task.n)],
  ${parts}
};`;
const small = {
  model,
  backend: 'simd',
  workers: 1,
  engine: { threads: 1 },
  tasksPerStep: 2,
  groupSize: 2,
  rollout: { maxTurnTokens: 8, maxTokens: 128 },
  warmStart: { demonstrations: 2 },
};
writeFileSync(join(home, 'small.json'), JSON.stringify(small));

function rehearse(line) {
  const args = [resolve('bin/rehearse.js'), ...line.split(' '), '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: home, encoding: 'utf8' });
  const events = stdout.split('\n').flatMap((text) => (text ? JSON.parse(text) : []));
  return { status, stderr, events };
}

async function complaints(parts, settings = {}) {
  const config = resolveConfig([
    PRESETS.own,
    small,
    { rollout: { maxTokens: parts.includes('tools') ? 2000 : undefined } },
    settings,
    { env: { source: file(parts) } },
  ]);
  const found = [];
  await runCheckup(
    { config, dataset: { questions: [], passages: [] }, platform: nodePlatform(import.meta.url) },
    (each) => found.push(each),
  );
  return found.filter(({ status }) => status !== 'pass').map(({ status, name, text }) => `${status} ${name}: ${text}`);
}

const TOOL = "tools: { dial: { description: 'Dial.', parameters: { n: 'integer' }, run: () => 'ok' } },";

test('a sound environment gets no complaint', async () => {
  expect(await complaints('')).toEqual([]);
});

test.each([
  ["solve: () => ['x'],", {}, /^fail solutions: .*10 of 10.*on right/],
  [
    `${TOOL} solve: ({ n }) => [{ tool: 'dial', args: { n: 'x' } }],`,
    {},
    /turn 1, dial\(\{"n":"x"\}\).*\n.*wrong arguments.*"n"/,
  ],
  [`${TOOL} solve: ({ n }) => [{ tool: 'dial', args: { m: n } }],`, {}, /^fail solutions: .*\n.*"n" is missing/],
  [`${TOOL} solve: ({ n }) => [{ tool: 'dail', args: { n } }],`, {}, /dail.*\n.*unknown tool. The tools are: dial/],
  ["prompt: (task) => 'Say ' + task.n,", {}, /^fail prompts: .*different solutions.*"Say undefined"/],
  ['prompt: () => null.x,', {}, /^fail faults: .*5 of 5 tasks.*stopped after 5 equal faults/s],
  ['', { model: './nowhere' }, /^fail model: .*nowhere is not a folder/],
  ['solve: undefined,', {}, /^fail solutions: .*warm start/],
  ['rewards: { right: () => true },', {}, /^fail idling/],
  ["rewards: { right: ({ answer }) => answer !== '', tidy: () => 1 },", {}, /^warn idling/],
  ['tasks: () => [{ n: 1 }],', {}, /^fail overlap/],
  ['tasks: (split) => [{ n: 1, split }],', {}, /^warn overlap/],
  ['tasks: [{ n: 1 }],', {}, /^fail overlap: There are no dev tasks/],
  ['state: ({ n }) => n === 3 && null.x,', {}, /^fail faults: .*1 of 10.*\nenvironment\.ts:6: in state/],
  ["system: 'word '.repeat(200),", {}, /^fail context: The prompt/],
  ["onText: () => 'go on', solve: ({ n }) => ['a', 'b', String(n)],", { rollout: { maxTurns: 2 } }, /maxTurns=2/],
  ['', { reward: { parts: 'rihgt=1' } }, /^fail rewards: .*reward, right/],
])('the check finds what is wrong with %j %j', async (parts, settings, complaint) => {
  expect(await complaints(parts, settings)).toEqual([expect.stringMatching(complaint)]);
});

test.each([
  ['a reply tells them apart', "onText: (text, { task }) => String(task.n), solve: ({ n }) => ['?', String(n)],"],
  ['either solution passes both', "rewards: { right: ({ answer }) => answer !== '' },"],
])('tasks may have the same prompt if %s', async (_reason, parts) => {
  expect(await complaints(`prompt: () => 'Well?', ${parts}`)).toEqual([]);
});

test('without a solution, the check warns if every prompt is the same', async () => {
  expect(await complaints("prompt: (task) => 'Say ' + task.n, solve: undefined,")).toContainEqual(
    expect.stringMatching(/^warn prompts: All 10 tasks have the same prompt: "Say undefined"/),
  );
});

test('the check fails a model of a kind that cannot be loaded', async () => {
  const other = join(home, 'other');
  cpSync(model, other, { recursive: true });
  writeFileSync(join(other, 'config.json'), files['config.json'].replace('llama', 'mamba'));
  expect(await complaints('', { model: other })).toEqual([expect.stringMatching(/^fail model: .*mamba/)]);
});

test('the check finds an environment whose episodes depend on each other', async () => {
  const build = () => {
    let opened = 0;
    return fromDefinition({
      tasks: () => [1, 2],
      state: () => opened++,
      prompt: ({ state }) => String(state),
      grade: () => ({ reward: 0, success: false }),
    });
  };
  expect(await determinism(await playAll(build()), build())).toMatchObject({ status: 'fail' });
});

test('a plan carries the text, and the settings of a link cannot', () => {
  const config = configOf({ preset: 'own', settings: {}, source: 'code' });
  expect(planOf(config)).toEqual({ preset: 'own', settings: {}, source: 'code' });
  for (const settings of [{ 'env.source': 'code' }, { env: '{"source":"code"}' }])
    expect(() => configOf({ preset: 'own', settings })).toThrow('There is no setting');
});

test(
  'check --trial reports on a file saved as UTF-16, and fails a model that does not fit',
  { tags: 'slow' },
  () => {
    writeFileSync(join(home, 'wide.js'), `\uFEFF${file().replaceAll('\n', '\r\n')}`, 'utf16le');
    const { status, events } = rehearse('check --env wide.js --config small.json --trial');
    expect(events.pop()).toEqual({ event: 'check', tasks: 10, solved: 10, idleSolved: 0 });
    expect(events.find(({ event }) => event === 'sample').prompt).toMatch(/Répète \d/);
    expect(events.map(({ event, name = event }) => name).join()).toBe(
      'faults,determinism,solutions,prompts,idling,overlap,context,sample,memory,signal,episode,time',
    );
    expect(status).toBe(0);
    const tight = rehearse('check --env wide.js --config small.json --trial --set engine.memoryMiB=1');
    expect(tight).toMatchObject({ status: 2, stderr: 'The check failed: memory.\n' });
  },
  120_000,
);

test(
  'a run keeps its environment: it resumes and exports without the file, and refuses a changed one',
  { tags: 'slow' },
  () => {
    writeFileSync(join(home, 'mine.js'), file());
    const first = rehearse('train --env mine.js --config small.json --out run --steps 1');
    expect(first.events.find(({ event }) => event === 'step').metrics).toMatchObject({
      faults: 0,
      right: expect.any(Number),
    });
    writeFileSync(join(home, 'mine.js'), file('system: "Hi",'));
    expect(rehearse('train --env mine.js --out run --steps 2 --resume').stderr).toMatch(/mine\.js has changed/);
    rmSync(join(home, 'mine.js'));
    expect(rehearse('train --out run --steps 2 --resume').events.at(-1)).toMatchObject({ event: 'done', step: 2 });

    expect(rehearse('export --run run --format peft --out adapter').status).toBe(0);
    rmSync(join(home, 'adapter', 'environment.ts'));
    expect(rehearse('import --adapter adapter --out back')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--env FILE'),
    });
    writeFileSync(join(home, 'again.js'), file());
    expect(rehearse('import --adapter adapter --env again.js --backend simd --out back').status).toBe(0);
    const headerOf = (run) => JSON.parse(readFileSync(join(home, run, 'run.json'), 'utf8')).header;
    expect(headerOf('back').config.env.source).toBe(file());
    expect(headerOf('back').modelHashes).toEqual(headerOf('run').modelHashes);
  },
  120_000,
);

test('the short check refuses the settings that training would', async () => {
  const config = resolveConfig([PRESETS.assistant, { groupSize: 1 }]);
  await expect(runShortCheckup({ config }, () => {})).rejects.toThrow('would learn nothing');
});
