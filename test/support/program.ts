/** The built program, and the scores that a run's checkpoint gives. */
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadPolicy } from '../../src/model/policy';
import { nodePlatform } from '../../src/platform/node/platform';
import { policySettings } from '../../src/run/session';
import { resolveConfig } from '../../src/settings/resolve';
import { folderStore } from '../../src/store/node/folder-store';
import { openBackend } from '../../src/tensor/backend';

export const platform = nodePlatform(pathToFileURL(resolve('dist/node/cli.js')));

export function programIn(cwd: string) {
  const attempt = (command: string) =>
    spawnSync(process.execPath, [resolve('bin/rehearse.js'), ...command.split(' '), '--json'], {
      cwd,
      encoding: 'utf8',
    });
  function run(command: string) {
    const { status, stdout, stderr } = attempt(command);
    if (status !== 0) throw new Error(`rehearse ${command}: ${stderr}`);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  return { attempt, run };
}

/** The log-probability and the entropy at each token after the first, of a run's last step or of a model. */
export async function scoresOf(of: { run: string } | { model: string }, tokens: number[]) {
  const store = 'run' in of ? folderStore(of.run) : undefined;
  const config = (await store?.header())?.config ?? resolveConfig([of]);
  const backend = await openBackend('simd', { threads: 1 });
  const source = await platform.openModel(config.model, config.revision);
  const policy = await loadPolicy(source, policySettings(config), backend, { episodes: 1 });
  try {
    if (store) policy.learner.restore((await store.checkpoint(Math.max(...(await store.steps())))).learner);
    const sequence = { tokens: Int32Array.from(tokens), targets: Int32Array.from(tokens.keys()).slice(1) };
    const [{ logprobs, entropies }] = await policy.learner.score([sequence], 1);
    return [...logprobs, ...entropies];
  } finally {
    policy.dispose();
    await backend.dispose();
  }
}
