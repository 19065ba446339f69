/**
 * `chat` and the job that a run carries, as a user meets them.
 * @module-tag slow
 */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { programIn } from '../../support/program';
import { writeTinyModel } from '../../support/tiny-folder';

const home = mkdtempSync(join(tmpdir(), 'rehearse-chat-'));
const at = (path: string) => join(home, path);
const readJson = (path: string) => JSON.parse(readFileSync(at(path), 'utf8'));
const { run, attempt } = programIn(home);
afterAll(() => rmSync(home, { recursive: true }));

function chat(flags: string, input: string) {
  const args = [resolve('bin/rehearse.js'), 'chat', ...flags.split(' '), '--json'];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: home, input, encoding: 'utf8' });
  const events = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  const messages = events.filter(({ event }) => event === 'message').map(({ role, content }) => ({ role, content }));
  return { status, events, messages };
}

const SMALL = '--backend simd --workers 1 --set engine.threads=1 --set eval.test=false';
let episodes = [];
beforeAll(() => {
  const settings = '--set tasksPerStep=4 --set eval.devTasks=4 --steps 1';
  const events = run(`train --preset search ${SMALL} ${settings} --out run`);
  expect(events.at(-1).step).toBe(1);
  ({ episodes } = run('eval --run run --split dev --episodes').find(({ event }) => event === 'episodes'));
});

test('piped questions get the turns that eval gives, and one that is too long costs only itself', () => {
  const played = episodes.flatMap(({ messages }) => messages.slice(1).map(({ role, content }) => ({ role, content })));
  const questions = played.filter(({ role }) => role === 'user').map(({ content }) => content);
  const long = 'who '.repeat(500).trim();
  const { status, events, messages } = chat(`--run run ${SMALL}`, `\ufeff${long}\r\n\r\n${questions.join('\r\n')}`);
  expect(messages).toEqual([{ role: 'user', content: long }, ...played]);
  expect(events.find(({ event }) => event === 'end')).toMatchObject({
    stop: 'error',
    message: expect.stringContaining('room for 384'),
  });
  expect(status).toBe(2);
});

test('the job goes from a run to its export and back, and a run that stored none has it derived', () => {
  cpSync('test/fixtures/sql', at('data'), { recursive: true });
  writeTinyModel(at('tiny'), { max_position_embeddings: 4096 });
  const data = '--data data/shop.sqlite --data data/questions.jsonl';
  const settings = '--set env.stopAtRows=true --set rollout.maxTokens=4096 --set eval.every=0 --steps 0';
  run(`train --preset sql --model tiny ${data} ${SMALL} ${settings} --out shop`);
  const record = readJson('shop/run.json');
  const { agent, ...older } = record.header;
  expect(agent).toMatchObject({
    system: expect.stringContaining('CREATE TABLE'),
    tools: [{ name: 'sql' }],
    stopsAtResult: true,
  });

  writeFileSync(at('shop/run.json'), JSON.stringify({ ...record, header: older }));
  run('export --run shop --format peft --out adapter');
  expect(readJson('adapter/agent.json')).toEqual(agent);
  rmSync(at('adapter/agent.json'));
  run(`import --adapter adapter ${data} --out back`);
  expect(readJson('back/run.json').header.agent).toEqual(agent);

  renameSync(at('data'), at('moved'));
  expect(attempt('chat --run back')).toMatchObject({ status: 2, stderr: expect.stringContaining('--data') });
  run(`export --run shop --format peft ${data.replaceAll('data/', 'moved/')} --out found`);
  expect(readJson('found/agent.json')).toEqual(agent);
  // Other data would give a system message that the model never read.
  writeFileSync(at('moved/other.jsonl'), '{"question": "How many?", "query": "SELECT 1"}');
  for (const name of ['shop', 'back'])
    expect(
      attempt(`export --run ${name} --format peft --data moved/shop.sqlite --data moved/other.jsonl --out wrong`),
    ).toMatchObject({ status: 2, stderr: expect.stringContaining('not what this run was trained on') });
  run('export --run back --format merged --out merged');
  expect(readJson('merged/agent.json')).toEqual(agent);
  expect(attempt('export --run shop --format peft --out bare')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('has no agent.json'),
  });
  expect(existsSync(at('bare/adapter_model.safetensors'))).toBe(true);
});

test('a run of the first release chats, and its export has its job', () => {
  cpSync('test/fixtures/formats/v1/run', at('old'), { recursive: true });
  const { status, events, messages } = chat(`--run old --step 1 ${SMALL}`, 'Who founded Dorvion?');
  expect([status, events.find(({ event }) => event === 'chat').step, messages[1].role]).toEqual([0, 1, 'assistant']);
  run('export --run old --format peft --out old-adapter');
  expect(readJson('old-adapter/agent.json')).toEqual(readJson('run/run.json').header.agent);
});
