/** The official MCP servers, run for real under the command line. */
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { isRunning, ownProject, SMALL } from '../../support/own-project';

const { at, write, start, attempt, run } = ownProject();
const PATIENT = { timeout: 240_000 };
const SOON = { timeout: 30_000 };

const SERVERS = {
  memory: {
    mcp: `command: 'mcp-server-memory', env: { MEMORY_FILE_PATH: '{folder}/memory.jsonl' }, tools: ['read_graph']`,
    put: `mcp.call('create_entities', { entities: [{ name, entityType: 'mark', observations: [] }] })`,
    list: `(await mcp.call('read_graph')).data.entities.map(({ name }) => name)`,
  },
  filesystem: {
    mcp: `command: 'mcp-server-filesystem', args: ['{folder}'], tools: ['list_allowed_directories']`,
    put: `mcp.call('write_file', { path: name, content: '' })`,
    list: `JSON.parse((await mcp.call('directory_tree', { path: '.' })).text).map(({ name }) => name)`,
  },
};

test.each(Object.keys(SERVERS))(
  '64 episodes at once on the %s server see only their own state',
  PATIENT,
  async (kind) => {
    const { mcp, put, list } = SERVERS[kind];
    mkdirSync(at(kind));
    write(
      `${kind}.js`,
      `import { randomUUID } from 'node:crypto';
    import { readdirSync, writeFileSync } from 'node:fs';
    export default {
      mcp: { ${mcp} },
      tasks: Array.from({ length: 20 }, (_, n) => n),
      state: () => ({ name: randomUUID() }),
      async setup({ mcp, state: { name } }) {
        await ${put};
        writeFileSync('${kind}/' + name, mcp.folder);
      },
      prompt: () => 'Go.',
      async grade({ mcp, state }) {
        const alone = String(${list}) === state.name;
        return { reward: Number(alone), success: alone, metrics: { together: readdirSync('${kind}').length } };
      },
    };`,
    );
    const { all } = await run(
      `train --env ${kind}.js --trust ${SMALL} --set tasksPerStep=8 --set groupSize=8 --out ${kind}-run`,
    );
    // No episode was graded before all had written.
    expect(all('step')[0].metrics).toMatchObject({ episodes: 64, faults: 0, success: 1 });
    expect(all('step')[0].metrics.together).toBeGreaterThanOrEqual(64);
    const folders = readdirSync(at(kind)).map((name) => readFileSync(at(`${kind}/${name}`), 'utf8'));
    expect(new Set(folders).size).toBe(folders.length);
    await vi.waitFor(() => expect(folders.filter(existsSync)).toEqual([]), SOON);
  },
);

// It stands for a launcher such as npx, which starts the server as its child. Neither ends when its input does.
write(
  'launcher.mjs',
  `import { spawn } from 'node:child_process';
  import { writeFileSync } from 'node:fs';
  const [log, folder] = process.argv.slice(2);
  const stubborn = 'setInterval(() => {}, 1000); process.on("SIGTERM", () => {}); import("@modelcontextprotocol/server-memory/dist/index.js")';
  const { pid } = spawn(process.execPath, ['-e', stubborn], { stdio: 'inherit' }).on('exit', () => process.exit(3));
  writeFileSync(folder + '/pid', String(pid));
  writeFileSync(log + '/' + pid, JSON.stringify({ pids: [pid, process.pid], folder }));`,
);

function launched(name, parts) {
  mkdirSync(at(name));
  write(
    `${name}.js`,
    `import { readFileSync } from 'node:fs';
    export default {
      mcp: {
        command: process.execPath,
        args: ['launcher.mjs', '${name}', '{folder}'],
        env: { MEMORY_FILE_PATH: '{folder}/memory.jsonl' },
        tools: ['read_graph'],
        reset() {},
      },
      tasks: () => [0, 1, 2, 3],
      prompt: () => 'Go.',
      ${parts}
    };`,
  );
  const servers = () => readdirSync(at(name)).map((pid) => JSON.parse(readFileSync(at(`${name}/${pid}`), 'utf8')));
  const leftovers = () =>
    servers().flatMap(({ pids, folder }) => [...pids.filter(isRunning), ...[folder].filter(existsSync)]);
  return { servers, leftovers };
}

test('a server killed mid-episode is a counted fault, and is started again', PATIENT, async () => {
  const { servers, leftovers } = launched(
    'killed',
    `rewards: {
      async read({ task, mcp }) {
        if (task === 0) process.kill(Number(readFileSync(mcp.folder + '/pid', 'utf8')), 'SIGKILL');
        // Catching the error must not turn the fault into a reward of zero.
        return mcp.call('read_graph').then(() => 1, () => 0);
      },
    },`,
  );
  const { all } = await run(
    `train --env killed.js --trust ${SMALL} --set tasksPerStep=4 --steps 2 --workers 1 --out killed-run`,
  );
  expect(all('step').map(({ metrics: { episodes, faults, reward } }) => ({ episodes, faults, reward }))).toEqual([
    { episodes: 6, faults: 2, reward: 1 },
    { episodes: 6, faults: 2, reward: 1 },
  ]);
  expect(
    all('warning')
      .map(({ message }) => message)
      .join(),
  ).toMatch(/the MCP server ".*" has died\. It ended with code 3/);
  // One died when the run read the first tasks' openings. The six that lived through a step served the next too.
  expect(servers()).toHaveLength(1 + 8 + 2);
  await vi.waitFor(() => expect(leftovers()).toEqual([]), SOON);
});

test.each(['SIGKILL', 'SIGINT'] as const)(
  'a trainer that gets %s leaves no server running',
  PATIENT,
  async (signal) => {
    const { servers, leftovers } = launched(signal, 'rewards: { one: () => 1 },');
    const { child, ended } = start(`train --env ${signal}.js --trust ${SMALL} --steps 100000 --out ${signal}-run`);
    await vi.waitFor(() => expect(servers().flatMap(({ pids }) => pids.filter(isRunning))).toHaveLength(8), {
      timeout: 120_000,
    });
    child.kill(signal);
    await ended;
    await vi.waitFor(() => expect(leftovers()).toEqual([]), SOON);
  },
);

test.each([
  [`command: 'no-such-program'`, 'did not start. There is no program "no-such-program"'],
  [
    `command: 'mcp-server-filesystem', args: ['{folder}/missing']`,
    /did not start\. It ended with code 1\. It wrote:\n.*missing/,
  ],
])('a server with %s is refused before any weight is loaded', PATIENT, async (mcp, message) => {
  write(
    'broken.js',
    `export default { mcp: { ${mcp} }, tasks: [1, 2, 3], prompt: () => 'Go.', rewards: { one: () => 1 } };`,
  );
  const { status, stderr, events } = await attempt(`train --env broken.js --trust ${SMALL} --out broken-run`);
  expect({ status, events }).toEqual({ status: 2, events: [] });
  expect(stderr).toMatch(message);
  expect(existsSync(at('broken-run'))).toBe(false);
});
