/**
 * Tasks from a file, through the command line and the library.
 * @module-tag slow
 */
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { service } from '../../../src/library/service';
import { namedEnvironment } from '../../../src/platform/node/own-file';
import { folderHome } from '../../../src/platform/node/run-home';
import { folderStore } from '../../../src/store/node/folder-store';
import { platform, programIn } from '../../support/program';
import { writeTinyModel } from '../../support/tiny-folder';
import { lines } from '../data/files';

const home = mkdtempSync(join(tmpdir(), 'rehearse-rows-'));
const at = (path: string) => join(home, path);
const { run, attempt } = programIn(home);
afterAll(() => rmSync(home, { recursive: true }));

const SOURCE = `export default {
  prompt: ({ task }) => 'Say ' + task.word,
  rewards: { short: ({ answer }) => 1 / (1 + answer.length) },
};`;
const SPLITS = ['train', 'train', 'train', 'validation', 'test', 'test'];
const CSV = `word,split\n${SPLITS.map((split, n) => `w${n},${split}`).join('\n')}\n`;
const SETTINGS = {
  backend: 'simd',
  workers: 1,
  engine: { threads: 1 },
  steps: 1,
  tasksPerStep: 2,
  groupSize: 2,
  warmStart: { demonstrations: 0 },
  rollout: { maxTurnTokens: 4 },
};
const SMALL = '--model tiny --config small.json';
const promptsOf = async (folder, split) =>
  (await folderStore(at(folder)).episodes(0, split)).episodes
    .map(({ messages }) => messages.find(({ role }) => role === 'user').content)
    .sort();
const refusal = (message) => ({ status: 2, stderr: expect.stringContaining(message) });

beforeAll(() => {
  writeTinyModel(at('tiny'));
  writeFileSync(at('say.js'), SOURCE);
  writeFileSync(at('words.csv'), CSV);
  writeFileSync(at('small.json'), JSON.stringify(SETTINGS));
  run(`train --env say.js --data words.csv ${SMALL} --out run`);
});

test('data dumps the rows, and counts each split', () => {
  const events = run('data words.csv --dump');
  expect(events[3]).toEqual({ event: 'row', row: { word: 'w3', split: 'dev' } });
  expect(events[6]).toMatchObject({ rows: 6, columns: ['word', 'split'], tasks: { train: 3, dev: 1, test: 2 } });
  expect(attempt('data words.csv --preset search-qa')).toMatchObject(refusal('no column is named "question"'));
});

test('a run is evaluated on the rows marked so, and resumes only on the same rows', async () => {
  expect([await promptsOf('run', 'dev'), await promptsOf('run', 'test')]).toEqual([['Say w3'], ['Say w4', 'Say w5']]);
  writeFileSync(at('moved.csv'), CSV.replace('w0,train', 'w0,test'));
  expect(attempt('train --out run --resume --data moved.csv')).toMatchObject(refusal('The data is not what'));
  writeFileSync(at('same.csv'), CSV.replaceAll(',', ';'));
  expect(run('train --out run --resume --steps 2 --data same.csv').at(-1)).toMatchObject({ event: 'done', step: 2 });
});

test('a missing column is refused before the weights are read', () => {
  cpSync(at('tiny'), at('hollow'), { recursive: true });
  writeFileSync(at('hollow/model.safetensors'), 'no weights');
  writeFileSync(at('price.js'), SOURCE.replace('prompt:', 'state: (row) => row.price, prompt:'));
  expect(attempt('train --env price.js --data words.csv --model hollow --config small.json --out never')).toMatchObject(
    refusal('the data has no column "price". Its columns are "word", "split".'),
  );
});

test('an export is imported with the rows, and not without', async () => {
  run('export --run run --format trl --out trl');
  expect(readFileSync(at('trl/README.md'), 'utf8')).toContain('serve --config environment.json --data FILE');
  expect(
    readFileSync(at('trl/tasks.jsonl'), 'utf8')
      .match(/Say w\d/g)
      .sort(),
  ).toEqual(['Say w0', 'Say w1', 'Say w2']);
  expect(attempt('import --adapter trl/adapter --out back')).toMatchObject(refusal('--data FILE'));
  run('import --adapter trl/adapter --data words.csv --out back');
  const [before, after] = await Promise.all(['run', 'back'].map((folder) => folderStore(at(folder)).header()));
  expect(after.dataSha256).toBe(before.dataSha256);
});

test('chats warm the model up beside rows, or beside the tasks of the file', () => {
  const messages = ['user', 'assistant'].map((role) => ({ role, content: 'Hello' }));
  writeFileSync(at('chats.jsonl'), lines({ messages }));
  writeFileSync(at('listed.js'), SOURCE.replace('prompt:', "tasks: [...'abcd'].map((word) => ({ word })), prompt:"));
  const warm = `--data chats.jsonl --set warmStart.source=chats --set warmStart.demonstrations=1 ${SMALL} --steps 0`;
  for (const job of ['--env say.js --data words.csv --out both', '--env listed.js --out listed'])
    expect(run(`train ${job} ${warm}`)).toContainEqual(
      expect.objectContaining({ event: 'warm-start', demonstrations: 1 }),
    );
});

test('the library and an experiment take rows', async () => {
  const { train } = service({ ...folderHome, platform, readEnvironment: namedEnvironment }, () => {});
  const settings = { ...SETTINGS, model: at('tiny'), env: { file: at('say.js') } };
  await train({ run: at('library'), preset: 'own', settings, data: [at('words.csv')] });
  const design = {
    title: 'Rows',
    preset: 'own',
    seeds: [1],
    settings: { ...settings, data: ['words.csv'] },
    variants: { one: {} },
  };
  writeFileSync(at('design.json'), JSON.stringify(design));
  run('experiment design.json --out compared');
  for (const folder of ['library', 'compared/runs/one/seed-1'])
    expect(await promptsOf(folder, 'test')).toEqual(['Say w4', 'Say w5']);
});

test('a run that did not read a split column keeps its split, and a new run uses the column', async () => {
  const rows = Array.from({ length: 12 }, (_, n) => ({ question: `box ${n}`, answer: 'rye', context: 'rye' }));
  const job = `--preset search-qa --data boxes.jsonl ${SMALL} --steps 0`;
  writeFileSync(at('boxes.jsonl'), lines(...rows));
  run(`train ${job} --out hashed`);
  const hashed = await promptsOf('hashed', 'test');
  expect(hashed.length).toBeGreaterThan(1);

  writeFileSync(at('boxes.jsonl'), lines(...rows.map((row, n) => ({ ...row, split: n === 0 ? 'test' : 'train' }))));
  for (const command of ['train --out hashed --resume --steps 1', 'eval --run hashed']) {
    const events = run(command);
    expect(events.findLast(({ event }) => event === 'eval')).toMatchObject({ split: 'test', tasks: hashed.length });
    expect(events).toContainEqual(expect.objectContaining({ message: expect.stringContaining('keeps the split') }));
  }
  run(`train ${job} --out marked`);
  expect(await promptsOf('marked', 'test')).toEqual(['box 0']);
});
