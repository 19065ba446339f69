import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { servePage } from '../../../src/cli/page-server';
import { lockFolder } from '../../../src/store/node/lock-folder';
import { runRoutes } from '../../../src/watch/routes';
import { scratchFolder } from '../scripts/scratch';
import { filesIn } from '../store/folders';
import { checkpointAt } from '../store/samples';
import { episodesAt, stepAt, writeRun } from './samples';

async function watch() {
  const root = scratchFolder({ 'web/watch.html': 'page', 'beside.txt': 'private' });
  const dir = join(root, 'run');
  const server = await servePage(join(root, 'web'), 0, (await runRoutes(dir)).routes);
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  async function send(path, headers = {}, method = 'GET') {
    const [response] = await once(request({ host: '127.0.0.1', port, path, headers, method }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { root, dir, port, send, get: async (path) => JSON.parse((await send(path)).body) };
}

test('it waits for a run, sends only what is new, and gives transcripts when asked', async () => {
  const { dir, get, send } = await watch();
  expect(await get('/run')).toMatchObject({ name: 'run', status: { state: 'empty' }, events: [] });
  expect(existsSync(dir)).toBe(false);
  const release = await lockFolder(dir);
  expect((await get('/run')).status.state).toBe('starting');
  const store = await writeRun(dir, 1);
  const { history, events, status } = await get('/run');
  expect(events).toEqual(await store.outline());
  expect(status).toEqual({ state: 'running', step: 1, secondsLeft: 3 * 60 + 6 * (2 * 10 + 30) });
  await store.commit(checkpointAt(2), [stepAt(2)], []);
  expect(await get(`/run?history=${history}&from=${events.length}`)).toMatchObject({
    history,
    events: [stepAt(2)],
    status: { evaluating: 'dev' },
  });
  await writeRun(dir, 4);
  await release();
  expect((await get('/run')).status).toEqual({ state: 'finished', step: 4 });
  expect(await get('/run/episodes?step=4&split=dev')).toEqual(episodesAt(4, 'dev'));
  expect((await send('/run/episodes?step=3&split=dev')).status).toBe(404);
});

test('it ignores what a writer has half written, and changes nothing', async () => {
  const { dir, get } = await watch();
  const store = await writeRun(dir, 1);
  appendFileSync(join(dir, 'events.jsonl'), `${JSON.stringify(stepAt(2, 999))}\n{"event":"epi`);
  writeFileSync(join(dir, 'run.json.partial'), '{"for');
  const before = filesIn(dir);
  expect((await get('/run')).events).toEqual(await store.outline());
  expect(filesIn(dir)).toEqual(before);
  await writeRun(dir, 2);
  expect((await get('/run')).events).toEqual(await store.outline());
});

test('a run that is replaced is sent again whole, also with the line ends of Windows', async () => {
  const { dir, get } = await watch();
  await writeRun(dir, 1);
  const { history, events } = await get('/run');
  rmSync(dir, { recursive: true });
  const store = await writeRun(dir, 2);
  const log = join(dir, 'events.jsonl');
  writeFileSync(log, `\uFEFF${readFileSync(log, 'utf8').replaceAll('\n', '\r\n')}`);
  const again = await get(`/run?history=${history}&from=${events.length}`);
  expect(again.history).not.toBe(history);
  expect(again.events).toEqual(await store.outline());
  expect(await get('/run/episodes?step=2&split=dev')).toEqual(episodesAt(2, 'dev'));
});

test('damage is reported until it is mended', async () => {
  const { dir, get } = await watch();
  const store = await writeRun(dir, 2);
  const log = join(dir, 'events.jsonl');
  const whole = readFileSync(log, 'utf8');
  writeFileSync(log, whole.replace('"seconds":60', '"seconds":"x"'));
  expect((await get('/run')).error).toMatch(/Line 4 of .*events\.jsonl is damaged: at seconds/);
  writeFileSync(log, whole);
  expect((await get('/run')).events).toEqual(await store.outline());
});

test('it answers only its own page, takes no writes, and serves no file of the run or beside it', async () => {
  const { root, dir, port, send } = await watch();
  await writeRun(dir, 1);
  for (const path of ['/', '/run', '/run/episodes?step=0&split=dev']) {
    const own = await send(path, { Host: `localhost:${port}`, Origin: `http://localhost:${port}` });
    expect(own).toMatchObject({
      status: 200,
      headers: {
        'cache-control': 'no-store',
        'cross-origin-resource-policy': 'same-origin',
        'x-frame-options': 'DENY',
      },
    });
    for (const headers of [{ Host: `site.example:${port}` }, { Origin: 'https://site.example' }, { Origin: 'null' }])
      expect((await send(path, headers)).status).toBe(403);
    expect((await send(path, {}, 'POST')).status).toBe(405);
  }
  for (const path of ['/run/run.json', '/../beside.txt', '/run/../beside.txt', '/run/episodes?step=0&split=../..'])
    expect((await send(path)).status).toBe(404);

  renameSync(join(dir, 'events.jsonl'), join(root, 'outside.jsonl'));
  symlinkSync(join(root, 'outside.jsonl'), join(dir, 'events.jsonl'));
  for (const path of ['/run', '/run/episodes?step=0&split=dev'])
    expect(await send(path)).toMatchObject({ status: 500, body: expect.stringContaining('a file outside the run') });
  await expect(runRoutes(root)).rejects.toThrow('is not a run');
});
