/**
 * `export` and `import`, run as a user would.
 * @module-tag slow
 */
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { largestGap } from '../../support/model-checks';
import { programIn, scoresOf } from '../../support/program';

const home = mkdtempSync(join(tmpdir(), 'rehearse-export-'));
const at = (path: string) => join(home, path);
const read = (path: string) => readFileSync(at(path), 'utf8');
const { run, attempt } = programIn(home);
afterAll(() => rmSync(home, { recursive: true }));

const small =
  '--backend simd --workers 1 --set engine.threads=1 --set tasksPerStep=4 --set eval.devTasks=12 --set eval.test=false';
const tokens = Array.from({ length: 24 }, (_, i) => 5 + ((i * 37) % 600));
let trained: ReturnType<typeof run>;
beforeAll(() => {
  trained = run(
    `train --preset search ${small} --set method=ppo --set lora.rank=2 --set lora.alpha=6 --steps 2 --out run`,
  );
  run('export --run run --format peft --out peft');
});

function refusal(command: string) {
  const { status, stderr } = attempt(command);
  expect(status).toBe(2);
  return stderr;
}

test('an adapter comes back without its critic, scores the same, and trains on', async () => {
  run(`import --adapter peft --out back ${small}`);
  const [before, after] = [await folderStore(at('run')).checkpoint(2), await folderStore(at('back')).checkpoint(0)];
  expect(after.learner.weights).toEqual(before.learner.weights.slice(0, -65));
  const events = run('train --out back --resume --steps 1');
  const dev = trained.findLast(({ event }) => event === 'eval');
  expect(events.find(({ event }) => event === 'eval')).toEqual({ ...dev, step: 0 });
  expect(events.at(-1)).toMatchObject({ event: 'done', step: 1 });
  expect(read('peft/README.md')).toContain(`| dev | 2 | 12 | ${dev.success.toFixed(3)} |`);
});

test('a merged model scores as the run does, and the shipped base as the bundled one', async () => {
  run('export --run run --format merged --out merged');
  const [ours, base] = [
    await scoresOf({ run: at('run') }, tokens),
    await scoresOf({ model: 'bundled:search-v1' }, tokens),
  ];
  expect(largestGap(await scoresOf({ model: at('merged') }, tokens), ours)).toBeLessThan(1e-3);
  expect(largestGap(await scoresOf({ model: at('peft/base') }, tokens), base)).toBeLessThan(1e-3);
  expect(largestGap(ours, base)).toBeGreaterThan(0.02);
});

test('a run on a quantised base merges as it was measured, and its adapter says what it was trained on', async () => {
  run(`train --preset search ${small} --set baseWeights=int4 --set eval.every=0 --steps 1 --out rounded`);
  for (const format of ['merged', 'peft']) run(`export --run rounded --format ${format} --out rounded-${format}`);
  run(`import --adapter rounded-peft --out rounded-back ${small}`);
  const ours = await scoresOf({ run: at('rounded') }, tokens);
  expect(largestGap(await scoresOf({ model: at('rounded-merged') }, tokens), ours)).toBeLessThan(1e-3);
  expect(await scoresOf({ run: at('rounded-back') }, tokens)).toEqual(ours);
  expect(read('rounded-merged/README.md')).toMatch(/rounded to int4.*plus the adapter/);
  expect(read('rounded-peft/README.md')).toMatch(/rounded to int4.*unrounded base/);
  expect(refusal('train --out rounded --resume --steps 2 --set baseWeights=int8')).toContain('baseWeights="int4"');
});

test('a run of every weight exports as merged only', async () => {
  run(`train --preset search ${small} --set tuning=full --set eval.every=0 --steps 1 --out full`);
  expect(refusal('export --run full --format peft --out none')).toContain('tuning=full');
  run('export --run full --format merged --out whole');
  expect(
    largestGap(await scoresOf({ model: at('whole') }, tokens), await scoresOf({ run: at('full') }, tokens)),
  ).toBeLessThan(1e-4);
  expect(read('whole/README.md')).toContain('did not evaluate step 1');
});

test('every episode is counted, and --data reads the chats back', () => {
  const [{ passed, failed, empty }] = run('export --run run --format chat --out chats');
  expect(passed + failed + empty).toBe(2 * 4 * 8);
  expect(run('data chats/passed.jsonl chats/failed.jsonl')[0].chats).toBe(passed + failed);
  const { messages, tools, success } = JSON.parse(read('chats/passed.jsonl').split('\n')[0]);
  expect(success).toBe(true);
  expect(messages.find(({ role }) => role === 'assistant').tool_calls[0].function.name).toBe(tools[0].function.name);
});

test('nothing is overwritten, and a refusal leaves nothing behind', () => {
  const [card, record] = [read('peft/README.md'), read('run/run.json')];
  expect(refusal('export --run run --step 0 --format peft --out peft')).toContain('never overwritten');
  expect(refusal('import --adapter peft --out run')).toContain('already holds a run');
  expect([read('peft/README.md'), read('run/run.json')]).toEqual([card, record]);
  expect(refusal('export --run run --step 9 --format peft --out none')).toContain('no checkpoint of step 9');
  expect(refusal('import --adapter peft --model bundled:assistant-v1 --out none')).toContain('own base model');
  expect(readdirSync(home).filter((name) => name.startsWith('none'))).toEqual([]);
});

test('an import takes only the job from rehearse.json', async () => {
  cpSync(at('peft'), at('told'), { recursive: true });
  const settings = { model: 'bundled:search-v1', 'teacher.run': 'run', 'env.results': '2' };
  writeFileSync(at('told/rehearse.json'), JSON.stringify({ preset: 'search', settings }));
  run('import --adapter told --out heard');
  const config = (await folderStore(at('heard')).header())?.config;
  expect([config?.teacher, config?.env.results]).toEqual([{}, 2]);
});
