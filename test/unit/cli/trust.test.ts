/**
 * What an environment may reach, with `--trust` and without.
 * @module-tag slow
 */
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { transform } from 'sucrase';
import { expect, onTestFinished, test } from 'vitest';
import { serveNotebooks } from '../../support/mcp-server';
import { fails, KEY, MODEL, mockEndpoint, says } from '../../support/mock-endpoint';
import { ownProject, SMALL } from '../../support/own-project';
import { connect } from '../../support/served';

const { at, write, start, attempt, run } = ownProject();
const refusal = (message) => ({ status: 2, stderr: expect.stringMatching(message) });
const textsIn = (folder) =>
  readdirSync(at(folder), { recursive: true })
    .map((name) => at(`${folder}/${name}`))
    .flatMap((path) => (statSync(path).isFile() ? readFileSync(path, 'latin1') : []))
    .join();

test('a trusted file has Node, her other files and packages; sets up and tears down each episode; and needs the flag each time', async () => {
  mkdirSync(at('job'));
  write('job/length.ts', 'export const lengthOf = (text: string): number => text.length;');
  write(
    'job/job.ts',
    `import { appendFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { z } from 'zod';
    import { defineEnvironment, openShell } from 'rehearse/env';
    import { lengthOf } from './length';
    const log = (word: string) => appendFileSync(new URL('log.txt', import.meta.url), word + ' ');
    console.log('This must not reach standard output.');
    export default defineEnvironment({
      tasks: [1, 2, 3, 4, 5, 6],
      setup: () => sleep(5).then(() => log('up')),
      teardown: () => log('down'),
      prompt: ({ task }) => z.string().parse('Say ' + task),
      rewards: {
        short: ({ answer }) => 1 / (1 + lengthOf(answer)),
        shell: async ({ task }) => (await openShell().run('[typeof process, ' + task + '].join()')).output.trim() === 'undefined,' + task,
      },
    });`,
  );
  expect(await attempt(`train --env job/job.ts ${SMALL} --out run`)).toMatchObject(refusal(/job\.ts:\d+.*--trust/));
  expect(existsSync(at('job/log.txt'))).toBe(false);

  const { all } = await run(`train --env job/job.ts --trust ${SMALL} --out run`);
  expect(all('step')[0].metrics).toMatchObject({ episodes: 4, faults: 0, shell: 1 });
  const words = readFileSync(at('job/log.txt'), 'utf8').trim().split(' ');
  expect(words.filter((word) => word === 'up').length).toBeGreaterThanOrEqual(4);
  expect(words.filter((word) => word === 'up')).toHaveLength(words.length / 2);

  await run('export --run run --format peft --out adapter');
  await run('import --adapter adapter --env job/job.ts --trust --out imported');
  rmSync(at('job/log.txt'));
  write('trust.json', '{"trust": true}');
  for (const command of [
    'train --out run --resume --steps 2',
    'eval --run run',
    'eval --run imported',
    'chat --run run',
  ])
    expect(await attempt(command)).toMatchObject(refusal(/job\.ts.*pass --trust/));
  expect(await attempt('eval --run run --config trust.json')).toMatchObject(refusal(/no setting "trust"/));
  expect(existsSync(at('job/log.txt'))).toBe(false);
  const resumed = await run('train --out ../run --resume --steps 2 --trust', { cwd: at('job') });
  expect(resumed.all('step')).toMatchObject([{ step: 2, metrics: { faults: 0 } }]);
});

test.each([
  [`import './absent';`, /wrong\.ts:1: in the file: .*Cannot find module '\.\/absent'/],
  ['const x = ;', /wrong\.ts:1: in the file: .*Unexpected token/],
  [
    `import { fail } from './fail';\nfail();`,
    /wrong\.ts:2: in the file: Error: no \(at fail\.ts:2\)\n {2}2 \| fail\(\);/,
  ],
  [
    `throw new Error('it failed', { cause: new Error('no route') });`,
    /wrong\.ts:1: in the file: Error: it failed \(no route\)/,
  ],
  ['await new Promise(() => {});', /did not finish within 3 s/],
])('a mistake in a trusted file is reported with its place: %s', async (top, message) => {
  write('fail.ts', 'export function fail(): never {\n  throw new Error("no");\n}');
  write('wrong.ts', `${top}\nexport default { tasks: [1, 2, 3], prompt: () => 'Go.', rewards: { one: () => 1 } };`);
  const result = await attempt(`train --env wrong.ts --trust ${SMALL} --set rollout.timeoutSeconds=3 --out wrong`);
  expect(result).toMatchObject({ ...refusal(message), events: [] });
});

test.each(['', ' --trust'])('check and play show console.log, and a missing column is refused%s', async (flag) => {
  write('rows.csv', 'word,split\na,train\nb,dev\nc,test\n');
  const source = (column) => `console.log('loaded', 1);
    export default { prompt({ task }) { console.log('\\u001b[31m' + task.${column}); return 'Go.'; }, rewards: { no: () => 0 } };`;
  write('log.js', source('word'));
  const { all } = await run(`check --env log.js --data rows.csv ${SMALL}${flag}`);
  expect(all('finding')[0]).toMatchObject({ name: 'console', text: 'loaded 1\n\u001b[31ma\n\u001b[31mb\n\u001b[31mc' });
  const played = await run(`play --env log.js --data rows.csv ${SMALL}${flag}`);
  expect(played.all('log').map(({ text }) => text)).toEqual(['loaded 1', '\u001b[31ma']);
  write('log.js', source('wrod'));
  expect(await attempt(`train --env log.js --data rows.csv ${SMALL}${flag} --out log`)).toMatchObject({
    ...refusal(/log\.js:2: the data has no column "wrod"/),
    events: [],
  });
});

test('a trusted file with rows may use import.meta, write to standard output, and open a shell in another file', async () => {
  write('words.csv', 'word,split\na,train\nb,dev\nc,test\n');
  // As in a project that has the package installed.
  mkdirSync(at('modules/node_modules/rehearse'), { recursive: true });
  write('modules/node_modules/rehearse/package.json', '{"type": "module", "exports": {"./env": "./env.js"}}');
  const author = transform(readFileSync('src/envs/author.ts', 'utf8'), { transforms: ['typescript'] });
  write('modules/node_modules/rehearse/env.js', author.code);
  for (const name of ['shell.ts', 'shell.mjs'])
    write(
      `modules/${name}`,
      `import { openShell } from 'rehearse/env';\nexport const run = (code) => openShell().run(code);`,
    );
  const source = (column) => `import * as typed from './shell.ts';
    import * as native from './shell.mjs';
    process.stdout.write(import.meta.url.split('/').at(-1) + '\\n');
    export default { prompt: async ({ task }) => task.${column} + (await typed.run('1')).output + (await native.run('2')).output,
      rewards: { no: () => 0 } };`;
  const command = `check --env modules/job.mjs --data words.csv --trust ${SMALL}`;
  write('modules/job.mjs', source('word'));
  const { all } = await run(command);
  expect(all('finding')[0]).toMatchObject({ name: 'console', text: 'job.mjs' });
  expect(all('sample')[0].prompt).toMatch(/a1\s*2/);
  write('modules/job.mjs', source('wrod'));
  expect(await attempt(command)).toMatchObject(refusal(/job\.mjs:4: the data has no column "wrod"/));
});

/** Its log has `+` for each setup and `-` for each teardown. The task 0 cannot be graded. */
function logged(name) {
  write(
    `${name}.js`,
    `import { appendFileSync } from 'node:fs';
    export default {
      tasks: () => [1, 2, 3, 4, 5, 0],
      setup: () => appendFileSync('${name}.log', '+'),
      teardown: () => appendFileSync('${name}.log', '-'),
      prompt: () => 'Go.',
      rewards: { one({ task }) { if (task === 0) throw new Error('no'); return 1; } },
    };`,
  );
  return {
    flags: `--env ${name}.js --trust --set env.concurrency=1`,
    log: () => readFileSync(at(`${name}.log`), 'utf8'),
  };
}

test('an endpoint plays env.concurrency episodes at once, and a throw in one is only its fault', async () => {
  const { url } = await mockEndpoint(() => says('Done.'));
  const { flags, log } = logged('paid');
  const endpoint = `--set endpoint.url=${url} --set endpoint.model=${MODEL} --set endpoint.requestsPerMinute=100000`;
  const { all } = await run(`eval --endpoint ${flags} ${endpoint}`, { env: { REHEARSE_API_KEY: KEY } });
  expect(all('eval')).toMatchObject([{ tasks: 5, metrics: { faults: 1 } }]);
  expect(log()).toBe('+-'.repeat(6));
});

test('serve holds env.concurrency episodes, and tears them down when it stops; play does after a bad line', async () => {
  const { flags, log } = logged('held');
  const { child, ended } = start(`serve ${flags} ${SMALL} --port 0`);
  onTestFinished(() => void child.kill());
  const { url } = JSON.parse((await once(child.stdout, 'data'))[0]);
  await (await connect(url)).reset({ index: 0 });
  const second = await fetch(`${url}/reset`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: '{}',
  });
  expect(await second.json()).toMatchObject({
    code: 'CAPACITY_REACHED',
    detail: expect.stringContaining('env.concurrency'),
  });
  child.kill('SIGINT');
  await ended;
  expect(log()).toBe('+-+-');
  expect(await attempt(`play ${flags} ${SMALL}`, { input: 'bare\n' })).toMatchObject(
    refusal(/must be one JSON string/),
  );
  expect(log()).toBe('+-+-+-');
});

const ASKING = `export default {
  tasks: () => [0, 1],
  prompt: ({ task, ask }) => ask([{ role: 'system', content: 'Play a customer.' }, { role: 'user', content: 'Task ' + task }], { temperature: 0.5 }),
  rewards: { judged: async (context) => (await context.ask('Rate it.').catch(() => '0')) === '1' },
};`;

test('context.ask reaches the endpoint with a key that no run holds, and a failed request is a fault', async () => {
  const { url, requests, load } = await mockEndpoint(async ({ messages }) => {
    await new Promise((done) => setTimeout(done, 20));
    const { content } = messages.at(-1);
    return content === 'Task 1' ? fails(400, 'Too long') : says(content === 'Task 0' ? 'Where is my lamp?' : '1');
  });
  write('ask.js', ASKING);
  const env = { REHEARSE_API_KEY: KEY };
  const endpoint = `--set endpoint.url=${url} --set endpoint.model=${MODEL} --set endpoint.concurrency=1 --set endpoint.requestsPerMinute=100000`;
  const { all } = await run(`train --env ask.js ${SMALL} ${endpoint} --out asked`, { env });
  expect(all('step')[0].metrics).toMatchObject({ episodes: 2, faults: 2, judged: 1 });
  expect(all('warning').filter(({ message }) => message.includes('cannot be reproduced to the bit'))).toHaveLength(1);
  expect(requests.map(({ body }) => body.temperature)).toEqual(expect.arrayContaining([0.5, 0]));
  expect(load.most).toBe(1);
  expect(textsIn('asked')).toContain('Where is my lamp?');
  expect(textsIn('asked')).not.toContain(KEY);

  // On the machine of someone who is handed the run, nobody has given its address.
  const stranger = { env: { ...env, REHEARSE_CACHE: at('another-cache') } };
  const before = requests.length;
  for (const command of ['eval --run asked', 'train --out asked --resume --steps 2'])
    expect(await attempt(`${command} --workers 1`, stranger)).toMatchObject(
      refusal(/would contact http.*give the setting endpoint\.url/),
    );
  expect(requests).toHaveLength(before);
  await run(`eval --run asked --set endpoint.url=${url} --workers 1`, stranger);
  await run('train --out asked --resume --steps 2 --workers 1', { env });
  // The openings came from the endpoint, and an export does not ask for them again.
  const asked = requests.length;
  expect((await run('export --run asked --format chat --out asked-chats')).events).toMatchObject([{ passed: 4 }]);
  await run('export --run asked --format trl --out asked-trl');
  expect(JSON.parse(readFileSync(at('asked-trl/environment.json'), 'utf8')).endpoint).toMatchObject({ url });
  expect(requests).toHaveLength(asked);

  expect(await attempt(`train --env ask.js ${SMALL} ${endpoint} --workers 1 --out keyless`)).toMatchObject(
    refusal(/key/),
  );
  expect(await attempt(`train --env ask.js ${SMALL} --workers 1 --out nowhere`)).toMatchObject(
    refusal(/context\.ask needs an endpoint/),
  );
});

test('a stranger’s run sends nothing to its judge', async () => {
  const { url, requests } = await mockEndpoint(() => says('CORRECT'));
  write(
    'judged.js',
    `export default { tasks: () => [0, 1], prompt: () => 'Go.',
      grade: () => ({ reward: 0, success: false, answer: { question: 'Which?', given: 'this', accepted: ['that'] } }) };`,
  );
  const env = { REHEARSE_API_KEY: KEY };
  const judge = `--set endpoint.url=${url} --set endpoint.model=${MODEL} --set reward.judge=true`;
  await run(`train --env judged.js ${SMALL} --workers 1 ${judge} --out judged`, { env });
  expect(requests).toHaveLength(1);
  for (const command of ['eval --run judged', 'train --out judged --resume --steps 2', 'serve --run judged --port 0'])
    expect(await attempt(command, { env: { ...env, REHEARSE_CACHE: at('a-third-cache') } })).toMatchObject(
      refusal(/give the setting endpoint\.url/),
    );
  expect(requests).toHaveLength(1);
});

test('a run’s MCP address is contacted only for the code that she gave it to', async () => {
  const { url, seen, close } = await serveNotebooks();
  onTestFinished(close);
  write(
    'remote.js',
    `export default { mcp: { tools: ['read'] }, tasks: () => [0, 1], prompt: () => 'Go.', rewards: { one: () => 1 } };`,
  );
  const { all } = await run(`train --env remote.js ${SMALL} --set env.url=${url} --out remote`);
  expect(all('step')[0].metrics).toMatchObject({ episodes: 4, faults: 0 });
  expect(seen.most).toBe(1);
  await run('eval --run remote');

  cpSync(at('remote'), at('foreign'), { recursive: true });
  write('foreign/run.json', readFileSync(at('remote/run.json'), 'utf8').replace('Go.', 'Go on.'));
  const before = seen.requests;
  for (const command of ['eval --run foreign', 'chat --run foreign'])
    expect(await attempt(command)).toMatchObject(refusal(/give the setting env\.url/));
  await run('export --run foreign --format chat --out remote-chats');
  expect(textsIn('remote-chats')).toContain('"name":"read"');
  await run('export --run foreign --format trl --out remote-trl');
  await run('import --adapter remote-trl/adapter --out remote-imported');
  expect(seen.requests).toBe(before);
});

test('a trusted run goes to TRL and comes back by the commands in its README', async () => {
  mkdirSync(at('shop'));
  write('shop/words.js', "export const words = ['lamp', 'desk'];");
  write(
    'shop/shop.js',
    `import { sep } from 'node:path';
    import { words } from './words.js';
    export default { tasks: () => words, prompt: ({ task }) => sep + task, rewards: { one: () => 1 } };`,
  );
  await run(`train --env shop/shop.js --trust ${SMALL} --out shopped`);
  expect(await attempt('export --run shopped --format trl --out trl')).toMatchObject(refusal(/pass --trust/));
  expect((await run('export --run shopped --format chat --trust --out chats')).events).toMatchObject([{ passed: 4 }]);
  await run('export --run shopped --format trl --trust --out trl');
  expect(readFileSync(at('trl/tasks.jsonl'), 'utf8')).toContain('lamp');
  const readme = readFileSync(at('trl/README.md'), 'utf8').replaceAll('ENVIRONMENT', '../shop/shop.js');
  const [serving, importing, evaluating] = readme.match(/(?<=^rehearse )[^#\n]*[^#\s]/gm);
  const inFolder = { cwd: at('trl') };
  const { child } = start(`${serving} --port 0`, inFolder);
  onTestFinished(() => void child.kill());
  expect(JSON.parse((await once(child.stdout, 'data'))[0])).toMatchObject({ event: 'serve' });
  await run(importing.replace('trained', 'adapter'), inFolder);
  expect((await run(`${evaluating} --set workers=1`, inFolder)).all('eval')).toMatchObject([{ tasks: 2, success: 1 }]);
});
