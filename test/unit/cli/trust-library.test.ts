/**
 * What an environment may reach from the library, whose working side runs here in the test's own process.
 * @module-tag slow
 */
import { cpSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nodeHome } from '../../../src/library/node-home';
import { service } from '../../../src/library/service';
import { serveNotebooks } from '../../support/mcp-server';
import { ownProject } from '../../support/own-project';

const { at, write } = ownProject();
vi.stubEnv('REHEARSE_CACHE', at('cache'));
const home = nodeHome(pathToFileURL('dist/node/cli.js'));
const library = () => service(home, () => {});
const small = { ...JSON.parse(readFileSync(at('small.json'), 'utf8')), model: at('tiny'), workers: 1 };

test.each(['train', 'evaluate', 'loadAgent'])(
  '%s takes only true or false for trust, and in a browser only false',
  async (call) => {
    for (const trust of ['false', 1, null])
      await expect(library()[call]({ run: at('none'), trust })).rejects.toThrow('The option trust is true or false.');
    const browser = service({ ...home, trustedPlatform: undefined }, () => {});
    await expect(browser[call]({ run: at('none'), trust: true })).rejects.toThrow(
      /only in the sandbox.*rehearse\/node/,
    );
  },
);

test('an address counts once a call has given it for that code', async () => {
  const { url, seen, close } = await serveNotebooks();
  onTestFinished(close);
  const source = `export default { mcp: { tools: ['read'] }, tasks: () => [0, 1], prompt: () => 'Go.', rewards: { one: () => 1 } };`;
  await library().train({ run: at('remote'), preset: 'own', settings: { ...small, env: { source, url } } });
  expect(await library().evaluate({ run: at('remote') })).toMatchObject({ tasks: 2, success: 1 });

  cpSync(at('remote'), at('foreign'), { recursive: true });
  write('foreign/run.json', readFileSync(at('remote/run.json'), 'utf8').replace('Go.', 'Go on.'));
  const [run, before] = [at('foreign'), seen.requests];
  await expect(library().evaluate({ run })).rejects.toThrow('give the setting env.url');
  expect(seen.requests).toBe(before);
  expect(await library().evaluate({ run, settings: { env: { url } } })).toMatchObject({ tasks: 2, success: 1 });
});

// Last, since the agent keeps this process's one backend.
test('a file has Node in each call that passes trust, and in no other', async () => {
  write(
    'job.js',
    `import { posix } from 'node:path';
    export default { tasks: () => ['a', 'b'], system: posix.join('in', 'Node'), prompt: ({ task }) => task, rewards: { one: () => 1 } };`,
  );
  const [run, env] = [at('run'), { file: at('job.js') }];
  const job = { run, preset: 'own', settings: { ...small, env } };
  await expect(library().train({ ...job, trust: false })).rejects.toThrow(/node:path[\s\S]*--trust/);
  expect(await library().train({ ...job, trust: true })).toMatchObject({ step: 1 });
  await expect(library().evaluate({ run })).rejects.toThrow(/node:path.*--trust/);
  expect(await library().evaluate({ run, trust: true })).toMatchObject({ tasks: 2, success: 1 });

  const agent = library();
  await agent.loadAgent({ preset: 'own', settings: job.settings, trust: true });
  expect(await agent.spec()).toMatchObject({ system: 'in/Node' });
});
