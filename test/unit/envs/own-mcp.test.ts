import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildEnvironment } from '../../../src/envs';
import { nodeServerAccess } from '../../../src/platform/node/server-access';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { serveNotebooks } from '../../support/mcp-server';

const STDIO = `command: process.execPath, args: [${JSON.stringify(resolve('test/support/mcp-server.js'))}],`;
const NOTED = `rewards: { noted: async ({ mcp }) => String((await mcp.call('read')).data.notes) === 'first,mine' },`;

function environmentOf(
  mcp,
  { parts = NOTED, env = {}, access = nodeServerAccess(), timeoutSeconds = 30, rows = undefined } = {},
) {
  const source = `export default {
    mcp: { ${mcp} },
    tasks: () => [1],
    setup: ({ mcp }) => mcp.call('notes.add-one', { text: 'first' }),
    prompt: () => 'Go.',
    ${parts}
  };`;
  const own = { env: { file: resolve('mine.js'), source, ...env }, rollout: { timeoutSeconds } };
  return buildEnvironment(
    resolveConfig([presetSettings('tools'), own]),
    { questions: [], passages: [], rows } as never,
    access,
  );
}

async function served(options?) {
  const server = await serveNotebooks(options);
  onTestFinished(server.close);
  return server;
}

async function begin(environment) {
  const episode = await environment.open((await environment.tasks('train'))[0]);
  const { tools } = await episode.start();
  const call = async (name, args = {}) =>
    (await episode.step({ role: 'assistant', content: '', toolCalls: [{ name, arguments: args }] })).reply[0];
  return { episode, tools, call };
}

describe.each(['stdio', 'http'])('over %s', (way) => {
  async function open(mcp = '', options = {}) {
    if (way === 'stdio') return environmentOf(STDIO + mcp, { access: nodeServerAccess(true), ...options });
    return environmentOf(mcp, { env: { url: (await served()).url }, ...options });
  }

  test('the model gets the tools of every page, reads each kind of content, and is told of its mistakes', async () => {
    const { episode, tools, call } = await begin(await open());
    expect(tools.map(({ name }) => name).join()).toBe('notes_add_one,read,clear,picture,refuse,invalid,crash,hang');
    expect(tools[0].parameters).toEqual({
      type: 'object',
      properties: { text: { type: 'string' } },
      required: ['text'],
    });
    expect(await call('notes_add_one', { text: 'mine' })).toEqual({ role: 'tool', content: 'Note 2 added.' });
    expect(JSON.parse((await call('read')).content).notes).toEqual(['first', 'mine']);
    expect((await call('picture')).content).toBe(
      'Here:\n[image: image/png]\nInside\n[file: note://2, application/pdf]\n[link: note://3]',
    );
    expect(await call('refuse')).toEqual({ role: 'tool', content: 'No such note.', isError: true });
    expect(await call('invalid')).toMatchObject({
      content: expect.stringContaining('That is no note.'),
      isError: true,
    });
    expect(await call('notes_add_one')).toMatchObject({ content: expect.stringContaining('text'), isError: true });
    expect((await episode.finish()).success).toBe(true);
  });

  test('a failing or silent server is a fault, and the next episode gets another', { tags: 'slow' }, async () => {
    const environment = await open('', { timeoutSeconds: 5 });
    await expect((await begin(environment)).call('crash')).rejects.toThrow(/MCP server .* failed\. .*The disk is full/);
    await expect((await begin(environment)).call('hang')).rejects.toThrow('did not answer within 5 s');
    const { episode, call } = await begin(environment);
    await call('notes_add_one', { text: 'mine' });
    expect((await episode.finish()).success).toBe(true);
  });

  test('the model can call only the chosen tools, and the notes name those that may change things', async () => {
    const parts = `${NOTED} tools: { wave: { description: 'Wave.', run: () => 'Waved.' } },`;
    const environment = await open(`tools: ['read', 'notes.add-one']`, { parts });
    const { episode, tools, call } = await begin(environment);
    expect(tools.map(({ name }) => name)).toEqual(['wave', 'read', 'notes_add_one']);
    expect((await call('clear')).content).toContain('unknown tool');
    await episode.finish();
    expect((await environment.notes()).map(({ text }) => text)).toEqual([
      'Rollouts will really call these tools, which may change things: notes_add_one.',
      expect.stringContaining(way === 'stdio' ? 'never names {folder}' : 'has no reset'),
    ]);
  });
});

test('with a reset, a process serves one episode after another, and one that died unheard spoils the grade', async () => {
  const parts = 'rewards: { one: () => 1 },';
  const environment = environmentOf(`${STDIO} reset: ({ mcp }) => mcp.call('clear')`, {
    parts,
    access: nodeServerAccess(true),
  });
  const first = await begin(environment);
  const before = JSON.parse((await first.call('read')).content);
  await first.episode.finish();
  const second = await begin(environment);
  expect(JSON.parse((await second.call('read')).content)).toEqual({ notes: ['first'], pid: before.pid });
  process.kill(before.pid, 'SIGKILL');
  await new Promise((done) => setTimeout(done, 1500));
  await expect(second.episode.finish()).rejects.toThrow('has died. It ended with SIGKILL.');
});

test('the model reads a server’s folder as /workspace, and may name it so', async () => {
  const source = `export default {
    mcp: { command: 'mcp-server-filesystem', args: ['{folder}'] },
    tasks: () => [1],
    prompt: () => 'Go.',
    rewards: { one: () => 1 },
  };`;
  const config = resolveConfig([presetSettings('tools'), { env: { file: resolve('mine.js'), source } }]);
  const { episode, call } = await begin(buildEnvironment(config, {} as never, nodeServerAccess(true)));
  expect((await call('list_allowed_directories')).content).toBe('Allowed directories:\n/workspace');
  await call('write_file', { path: '/workspace/a.txt', content: 'Hello' });
  expect((await call('read_text_file', { path: 'a.txt' })).content).toBe('Hello');
  await episode.finish();
});

describe('an untidy server', () => {
  const untidy = (more = '', parts = '') =>
    environmentOf(
      `command: process.execPath, args: [${JSON.stringify(resolve('test/support/untidy-mcp-server.js'))}, ${more}]`,
      {
        parts: `setup: undefined, rewards: { one: () => 1 }, ${parts}`,
        access: nodeServerAccess(true),
      },
    );

  test('may log to standard output, and checks by itself what its schemas alone can say', async () => {
    const { episode, tools, call } = await begin(untidy());
    expect(tools.at(-1).parameters.dependentRequired).toEqual({ card: ['expiry'] });
    for (const name of ['pointer', 'python', 'negation', 'dependent'])
      expect(await call(name, { to: 'a' })).toEqual({ role: 'tool', content: '{"to":"a"}' });
    await episode.finish();
  });

  test('may send a long result, up to a limit that the fault names', { tags: 'slow' }, async () => {
    const { call } = await begin(untidy());
    expect((await call('long', { mib: 12 })).content.length).toBe(12 * 2 ** 20);
    await expect(call('long', { mib: 65 })).rejects.toThrow('It sent a message of more than 64 MiB.');
  });

  test('gets /workspace as it is, unless its command names {folder}; her calls then read as the model’s do', async () => {
    const parts = `async prompt({ mcp }) {
      const paths = { path: '/workspace/a', url: 'file:///workspace', other: '/workspaces', real: mcp.folder };
      const { lengths, ...echoed } = (await mcp.call('echo', paths)).data;
      return JSON.stringify([echoed, Object.values(echoed).map((text, i) => text.length !== lengths[i])]);
    }`;
    async function echoed(more) {
      const episode = await untidy(more, parts).open({ id: 'a', data: 1 });
      const { messages } = await episode.start();
      await episode.finish();
      return JSON.parse(messages[0].content);
    }
    const paths = { path: '/workspace/a', url: 'file:///workspace', other: '/workspaces' };
    expect(await echoed('')).toEqual([paths, [false, false, false]]);
    expect(await echoed(`'{folder}'`)).toEqual([{ ...paths, real: '/workspace' }, [true, true, false, true]]);
  });
});

test('a server that did not start at first is started again for the next episode', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-late-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const late = join(folder, 'node');
  const environment = environmentOf(`${STDIO} command: ${JSON.stringify(late)}`, { access: nodeServerAccess(true) });
  await expect(begin(environment)).rejects.toThrow('did not start');
  symlinkSync(process.execPath, late);
  const { episode, call } = await begin(environment);
  expect((await call('notes_add_one', { text: 'mine' })).content).toBe('Note 2 added.');
  await episode.finish();
});

test('a solution that throws while the columns are checked holds no session', async () => {
  const { url, sessions } = await served();
  const parts = `${NOTED} tasks: (_, rows) => rows.map(({ n }) => n), solve() { throw new Error('no'); },`;
  const rows = [1, 2].map((n) => ({ n, split: 'train' }));
  await environmentOf('', { env: { url, sessions: 3 }, parts, rows }).notes();
  expect(sessions.size).toBe(0);
});

test('trusted code may call its server from a callback that another episode runs, and any number of times', async () => {
  const parts = `rewards: { one: () => 1 },
    async prompt({ id, mcp }) {
      await new Promise((done) => {
        const waiting = (globalThis.mcpCallbacks ??= []);
        if (waiting.push(() => mcp.call('notes.add-one', { text: id }).then(done)) === 2) for (const run of waiting) run();
      });
      for (let n = 0; n < 200; n++) await mcp.call('read');
      return String((await mcp.call('read')).data.notes);
    },`;
  const environment = environmentOf(STDIO, { parts, access: nodeServerAccess(true), timeoutSeconds: 10 });
  const prompts = ['a', 'b'].map(async (id) => {
    const episode = await environment.open({ id, data: 1 });
    return (await episode.start().finally(() => episode.finish())).messages[0].content;
  });
  expect(await Promise.all(prompts)).toEqual(['first,a', 'first,b']);
});

test('code actions call a server’s tools, and catch its refusals', async () => {
  const environment = environmentOf('', { env: { url: (await served()).url }, parts: `${NOTED} actions: 'code',` });
  const { episode } = await begin(environment);
  const content = `apis.tools.notes_add_one({ text: 'mine' });
    try { apis.tools.refuse() } catch ({ message }) { print(message, JSON.parse(apis.tools.read()).notes.length) }`;
  expect((await episode.step({ role: 'assistant', content })).reply[0].content.trim()).toBe('No such note. 2');
  expect((await episode.finish()).success).toBe(true);
});

test.each([1, 3])(
  'a server at an address holds at most env.sessions=%i episodes, and each session is ended',
  async (sessions) => {
    const { url, seen, sessions: open } = await served();
    const environment = environmentOf('', { env: { url, sessions } });
    const episodes = Array.from({ length: 6 }, async () => {
      const { episode, call } = await begin(environment);
      await call('notes_add_one', { text: 'mine' });
      return (await episode.finish()).success;
    });
    expect(await Promise.all(episodes)).toEqual(Array(6).fill(true));
    expect([seen.most, open.size]).toEqual([sessions, 0]);
  },
);

test('a fault in the prompt gives the session back', async () => {
  const { url, sessions } = await served();
  const environment = environmentOf('', { env: { url }, parts: `${NOTED} system() { throw new Error('no'); },` });
  for (const _ of [1, 2]) await expect(begin(environment)).rejects.toThrow('in system: Error: no');
  expect(sessions.size).toBe(0);
});

test('a token is sent, and a server that wants one, redirects or is absent is refused with a remedy', async () => {
  const { url } = await served({ token: 'secret' });
  const tasksAt = (address, token?) =>
    environmentOf('', { env: { url: address }, access: { ...nodeServerAccess(), token } }).tasks('train');
  expect(await tasksAt(url, 'secret')).toHaveLength(1);
  await expect(tasksAt(url)).rejects.toThrow('needs a token (401)');
  await expect(tasksAt(url.replace('mcp', 'moved'))).rejects.toThrow('redirects elsewhere');
  await expect(tasksAt(url.replace('mcp', 'other'))).rejects.toThrow(
    /did not start\. It answered with 404\. Check that env.url/,
  );
});

test.each([
  [`command: 'mcp-server-memory'`, 'mine.js: mcp would run the program "mcp-server-memory", which needs --trust'],
  ['', 'mcp names no server'],
  [`url: 'http://127.0.0.1:1/mcp'`, 'mcp has no part "url". Give a server’s address as the setting env.url.'],
  [`command: 'x', args: 'a b'`, 'mcp.args is wrong'],
  [`command: 'x', reset: true`, 'mcp.reset is wrong. It must be a function.'],
])('the part mcp: { %s } is refused', async (mcp, message) => {
  await expect(environmentOf(mcp).tasks('train')).rejects.toThrow(message);
});

test('a tool that the server lacks, a clash of names, and an address that nothing uses are refused', async () => {
  const env = { url: (await served()).url };
  await expect(environmentOf(`tools: ['raed']`, { env }).tasks('train')).rejects.toThrow(
    'has no tool "raed". Its tools are: notes.add-one, read,',
  );
  const parts = `${NOTED} tools: { read: { description: '', run: () => '' } },`;
  await expect(environmentOf('', { env, parts }).tasks('train')).rejects.toThrow('two tools would be called "read"');
  await expect(environmentOf('', { env, parts: `${NOTED} mcp: undefined,` }).tasks('train')).rejects.toThrow(
    'would ignore env.url',
  );
});

test('a call of hers that the server refuses is a fault with her line', async () => {
  const parts = `rewards: {\n one: ({ mcp }) => mcp.call('refuse') },`;
  const { episode } = await begin(environmentOf('', { env: { url: (await served()).url }, parts }));
  await expect(episode.finish()).rejects.toThrow(
    'mine.js:7: in rewards.one: Error: the MCP server refused refuse: No such note.',
  );
});
