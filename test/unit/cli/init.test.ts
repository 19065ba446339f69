/** `rehearse init`, in the built program, and the preset that a file without solutions starts from. */
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configFrom } from '../../../src/cli/flags';
import { service } from '../../../src/library/service';
import { namedEnvironment } from '../../../src/platform/node/own-file';
import { folderHome } from '../../../src/platform/node/run-home';
import { planOf } from '../../../src/settings/plan';
import { PRESETS } from '../../../src/settings/presets';
import { programIn } from '../../support/program';
import { writeTinyModel } from '../../support/tiny-folder';
import { scratchFolder } from '../scripts/scratch';
import { filesIn } from '../store/folders';

test('the project passes the check by the command that init prints, and is never overwritten', { tags: 'slow' }, () => {
  const home = scratchFolder({});
  writeTinyModel(join(home, 'tiny'));
  const shell = (line) =>
    spawnSync('sh', ['-c', `rehearse() { "$NODE" "$CLI" "$@"; }; ${line}`], {
      cwd: home,
      encoding: 'utf8',
      env: { ...process.env, NODE: process.execPath, CLI: resolve('bin/rehearse.js') },
    });
  const init = `rehearse init "Jo's \\$desk" --json`;
  const [check] = JSON.parse(shell(init).stdout).commands;
  const { status, stdout, stderr } = shell(`${check} --model tiny`);
  expect(stderr).toContain('start from the preset tools');
  expect(stdout).toContain('None of the 24 held-out tasks is among the 36 of train.');
  expect(stdout).toContain('Of 60 tasks, doing nothing passes 0.');
  expect(status).toBe(0);

  writeFileSync(join(home, "Jo's $desk/tasks.csv"), 'mine');
  const before = filesIn(join(home, "Jo's $desk"));
  expect(shell(init)).toMatchObject({ status: 2, stderr: expect.stringContaining('never overwritten') });
  expect(filesIn(join(home, "Jo's $desk"))).toEqual(before);
});

test('its types are whole, and find mistakes with nothing installed', { tags: 'slow' }, () => {
  const home = scratchFolder({});
  programIn(home).run('init desk');
  const file = join(home, 'desk/environment.ts');
  const tsc = () =>
    spawnSync(process.execPath, [resolve('node_modules/typescript/bin/tsc'), '-p', 'desk', '--skipLibCheck', 'false'], {
      cwd: home,
      encoding: 'utf8',
    }).stdout;
  writeFileSync(file, `${readFileSync(file, 'utf8')}\nconsole.log(structuredClone(1));`);
  expect(tsc()).toBe('');
  writeFileSync(file, `${readFileSync(file, 'utf8').replace('task.message', 'task.mesage')}\nmistake(4); fetch('');`);
  expect(tsc()).toMatch(/'mesage' does not exist.*'number' is not assignable.*Cannot find name 'fetch'/s);
});

const ROWS = "export default { prompt: () => 'Hi', rewards: { right: () => 0 } };";
const LISTED = ROWS.replace('{', '{ tasks: [1, 2, 3],');
const SOLVED = LISTED.replace('{', '{ solve: () => [],');

test.each([
  [LISTED, {}, true, 'tools', 'start from the preset tools: ibm-granite'],
  [LISTED, {}, false, 'own', 'unless you add --preset tools'],
  [ROWS, {}, false, 'tools', 'start from the preset tools'],
  [SOLVED, {}, true, 'own'],
  [LISTED, { set: ['warmStart.demonstrations=0'] }, true, 'own'],
  [LISTED, { preset: 'own' }, true, 'own'],
  ['export default {', {}, true, 'own'],
])('%j with %j (for training: %s) starts from %s', async (source, flags, forTraining, preset, words) => {
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => said.mockRestore());
  const env = join(scratchFolder({ 'mine.js': source }), 'mine.js');
  const config = await configFrom({ env, ...flags }, undefined, { forTraining });
  expect([config.model, planOf(config).preset]).toEqual([PRESETS[preset].model, preset]);
  expect(said.mock.calls).toEqual(words ? [[expect.stringContaining(words)]] : []);
});

test('a trusted file that imports Node’s modules starts from tools too', async () => {
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => said.mockRestore());
  const env = join(scratchFolder({ 'mine.js': `import 'node:fs';\n${ROWS}` }), 'mine.js');
  expect((await configFrom({ env, trust: true })).model).toBe(PRESETS.tools.model);
});

test('a warm start with no solve is refused before the model is opened, and names the remedy', async () => {
  const home = scratchFolder({ 'mine.js': LISTED });
  const { train } = service({ ...folderHome, platform: {}, readEnvironment: namedEnvironment }, () => {});
  const settings = { env: { file: join(home, 'mine.js') } };
  await expect(train({ run: join(home, 'run'), preset: 'own', settings })).rejects.toThrow(
    /mine\.js has no solve.*the preset tools/,
  );
});
