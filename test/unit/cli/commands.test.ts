/** The built program, run as a user would. `npm test` builds it first. */
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { randomModel } from '../../support/random-model';
import { tinyChatFiles } from '../../support/tiny-chat';

const home = mkdtempSync(join(tmpdir(), 'rehearse-cli-'));
afterAll(() => rmSync(home, { recursive: true }));

const { tokenizer, tokenizerConfig } = tinyChatFiles();
const rows = Array.from({ length: 40 }, (_, i) => ({
  question: `hue of gem${i}`,
  answers: [i % 2 ? 'red' : 'tan'],
  ctxs: [{ title: `gem${i}`, text: i % 2 ? 'It is red.' : 'It is tan.' }],
}));
const lines = rows.map((row) => JSON.stringify(row)).join('\n');
const settings = {
  tasksPerStep: 2,
  groupSize: 6,
  tuning: 'full',
  warmStart: { demonstrations: 20, epochs: 8, learningRate: 0.005 },
  eval: { every: 2, devTasks: 2, testTasks: 3 },
};
mkdirSync(join(home, 'tiny'));
for (const [name, content] of Object.entries({
  ...randomModel({ hidden_size: 64 }),
  'tokenizer.json': tokenizer,
  'tokenizer_config.json': tokenizerConfig,
})) {
  writeFileSync(join(home, 'tiny', name), content);
}
writeFileSync(join(home, 'gems.jsonl'), lines);
writeFileSync(join(home, 'fewer.jsonl'), lines.slice(lines.indexOf('\n')));
writeFileSync(join(home, 'cut.jsonl'), lines.slice(0, -9));
writeFileSync(join(home, 'small.json'), `\uFEFF${JSON.stringify(settings)}`);
writeFileSync(join(home, 'typo.json'), '{"groupsize": 4}');

const job = '--preset search-qa --model tiny --data gems.jsonl --config small.json --backend simd';

function rehearse(command, { input = '', onOutput = (_child, _stdout) => {} } = {}) {
  const child = spawn(process.execPath, [resolve('bin/rehearse.js'), ...command.split(' ')], { cwd: home });
  const result = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => {
    result.stdout += chunk;
    onOutput(child, result.stdout);
  });
  child.stderr.on('data', (chunk) => {
    result.stderr += chunk;
  });
  child.stdin.end(input);
  return new Promise((done) =>
    child.on('close', (code) => {
      const events = command.includes('--json')
        ? result.stdout
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [];
      done({ ...result, code, events });
    }),
  );
}

test('train, interrupt, resume and eval', { tags: 'slow' }, async () => {
  const whole = await rehearse(`train ${job} --out whole --steps 4 --json --workers 1 --set engine.threads=1`);
  expect(whole).toMatchObject({ code: 0, stderr: '' });
  const outline = whole.events
    .filter(({ event }) => event !== 'warning')
    .map(({ event, step, split }) => [split ?? event, step].join(''));
  expect(outline.join(' ')).toBe('start warm-start dev0 test0 step1 step2 dev2 step3 step4 dev4 test4 done4');
  expect(whole.events[0]).toMatchObject({ backend: 'simd', model: join(home, 'tiny') });
  expect(whole.events.some(({ metrics }) => metrics?.trained_trajectories > 0)).toBe(true);

  const onOutput = (child, stdout) => stdout.includes('"warm-start"') && !child.killed && child.kill('SIGINT');
  const broken = await rehearse(`train ${job} --out broken --steps 1000 --json --workers 3 --set engine.threads=3`, {
    onOutput,
  });
  expect(broken).toMatchObject({ code: 130, stderr: expect.stringContaining('--resume') });
  const resumed = await rehearse('train --out broken --resume --steps 4 --json');
  expect(resumed.events.at(-1)).toMatchObject({
    event: 'done',
    step: 4,
    weightsSha256: whole.events.at(-1).weightsSha256,
  });

  const onTest = whole.events.filter(({ split }) => split === 'test');
  expect((await rehearse('eval --run whole --json')).events).toEqual([onTest[1]]);
  expect((await rehearse('eval --run whole --step 0 --split all --json')).events.at(-1)).toEqual(onTest[0]);

  const compared = await rehearse('eval --run broken --against whole --against-step 0 --json');
  expect(compared.events.slice(-3)).toMatchObject([
    ...onTest,
    { pairs: 3, before: onTest[0].success, differences: [] },
  ]);

  const record = readFileSync(join(home, 'whole/run.json'), 'utf8');
  for (const [command, message] of [
    [`train ${job} --out whole`, /already holds a run.*--resume/],
    ['train --out whole --resume --steps 9 --data fewer.jsonl', /data is not what this run was started on/],
    ['eval --run whole --step 77', /77/],
    ['eval --run whole --against 4', /Both sides are whole at step 4/],
    ['eval --run whole --against ./whole/', /Both sides are whole at step 4/],
    ['eval --run whole --against=', /--against takes a step/],
    ['eval --run whole --against 0 --against-step 3', /--against-step needs another run/],
  ]) {
    expect(await rehearse(command)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
  expect(readFileSync(join(home, 'whole/run.json'), 'utf8')).toBe(record);
});

test('a person gets a table, and the transcripts if asked', async () => {
  const { stdout } = await rehearse(`train ${job} --out table --steps 1 --set warmStart.demonstrations=0 --episodes`);
  expect(stdout).toMatch(
    /on simd: WebAssembly.*test at step 0: success 0\.000 \(95% interval.*user> hue of gem.*step +reward.*Done at step 1/s,
  );
  expect(stdout).not.toMatch(/[^\P{Cc}\n\t]/u);
});

test('training whose reader leaves does not claim success, and lets go of its lock', { tags: 'slow' }, async () => {
  const { code, stderr } = await rehearse(`train ${job} --out left --steps 999 --set warmStart.demonstrations=0`, {
    onOutput: (child) => child.stdout.destroy(),
  });
  expect({ code, stderr }).toEqual({ code: 141, stderr: expect.stringMatching(/output was closed.*--resume/) });
  expect(readdirSync(join(home, 'left')).filter((name) => name.startsWith('lock'))).toEqual([]);
});

test('play takes whole turns, and grades the last', async () => {
  const [{ messages }] = (await rehearse(`play ${job} --task 0 --json`)).events;
  const row = rows.find(({ question }) => question === messages.at(-1).content);
  const input = ['<search>', `<search>${row.question}</search>`, row.answers[0]]
    .map((turn) => `${JSON.stringify(turn)}\r\n`)
    .join('');
  expect((await rehearse(`play ${job} --task 0 --json`, { input })).events.slice(1)).toMatchObject([
    { event: 'observation', text: expect.stringMatching(/^Error/) },
    { event: 'observation', text: expect.stringContaining(row.ctxs[0].text) },
    { event: 'observation', text: '' },
    { event: 'outcome', reward: 1, success: true },
  ]);
});

test('check and data count', async () => {
  expect((await rehearse('check --preset search-qa --model tiny --data gems.jsonl --json')).events).toEqual([
    { event: 'sample', prompt: expect.stringMatching(/only the short answer.*hue of gem\d+/s) },
    { event: 'check', tasks: 40, solved: 40, idleSolved: 0 },
  ]);
  const { events } = await rehearse('data gems.jsonl --dump --json');
  expect(events[0]).toEqual({ event: 'question', question: 'hue of gem0', answers: ['tan'] });
  expect(events[40]).toEqual({ event: 'passage', title: 'gem0', text: 'It is tan.' });
  expect(events.slice(80)).toEqual([{ event: 'data', questions: 40, unanswerable: 0, passages: 40 }]);
});

test.each([
  ['trian', /no command "trian"/],
  ['train --outt x', /--outt/],
  ['check --resume', /check does not take --resume/],
  [`train ${job}`, /--out DIR/],
  ['train --out never --preset search-qa --model tiny', /--data FILE/],
  ['train --out never --data gems.jsonl', /would ignore .*gems.jsonl.*search-qa preset/],
  ['eval --model bundled:other', /no model "bundled:other".*bundled:assistant-v1/],
  ['pretrain --out tiny', /tiny already holds a model/],
  ['pretrain --out never --preset search-qa', /no recipe for "search-qa"/],
  ['train --out never --preset nope', /no preset "nope".*search-qa/],
  [`train ${job} --out never --steps ten`, /--steps takes a whole number/],
  [`train ${job} --out never --set lora.rnak=2`, /Did you mean "lora\.rank"/],
  ['train --out never --config typo.json', /typo\.json: There is no setting "groupsize"\. Did you mean "groupSize"/],
  [`train ${job} --out never --model ./missing`, /missing is not a folder/],
  [`train ${job} --out never --set engine.memoryMiB=1`, /too large for the simd backend/],
  ['data cut.jsonl', /cut\.jsonl.*line 40/],
  ['data absent.jsonl', /absent\.jsonl: there is no such file/],
  ['eval --run tiny', /tiny/],
  [`play ${job} --task 999`, /no task 999/],
])('%s exits with 2 and says why', async (command, message) => {
  const { code, stdout, stderr } = await rehearse(command);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(home, 'never/run.json'))).toBe(false);
});
