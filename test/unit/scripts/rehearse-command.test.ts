import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { CHECKOUT, scratchFolder } from './scratch';

const PROGRAM = `
  import { text } from 'node:stream/consumers';
  const args = process.argv.slice(2);
  if (args[0] === 'wait') {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(7));
    setTimeout(() => process.exit(8), 60_000);
    console.log('ready');
  } else {
    const { word } = await import('./word');
    console.log(JSON.stringify({ word, args, cwd: process.cwd(), input: await text(process.stdin) }));
    process.exitCode = 2;
  }`;

/** The real scripts around a program of a few lines. */
function smallCheckout() {
  const root = scratchFolder({
    'package-lock.json': '{"packages":{}}',
    'node_modules/.package-lock.json': '{"packages":{}}',
    'src/cli/main.ts': PROGRAM,
    'src/cli/word.ts': "export const word = 'first';",
    'src/platform/node/simulator-worker.ts': 'process.exitCode = 0;',
    'src/platform/node/simd-worker.ts': 'process.exitCode = 0;',
  });
  for (const path of ['package.json', 'vite.node.config.ts', 'scripts', 'bin']) {
    cpSync(join(CHECKOUT, path), join(root, path), { recursive: true });
  }
  writeFileSync(join(root, 'scripts/build-wasm.js'), "console.log('a step that talks');");
  for (const path of ['node_modules/vite', 'node_modules/typescript'])
    symlinkSync(join(CHECKOUT, path), join(root, path));
  return root;
}

const start = (cwd: string, args: string[]) => spawn('npm', ['run', '-s', 'rehearse', '--', ...args], { cwd });

async function rehearse(cwd: string, args: string[] = [], input = '') {
  const child = start(cwd, args);
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code };
}

// Windows has no signals, and links there need a privilege.
describe.skipIf(process.platform === 'win32')('npm run rehearse', () => {
  test('two that start at once each get their own arguments, folder, input, output and exit code', async () => {
    const root = smallCheckout();
    const calls = [
      { cwd: root, args: ['--set', 'a=$b c'], input: 'one' },
      { cwd: join(root, 'src'), args: ['--json'], input: 'two' },
    ];
    const results = await Promise.all(calls.map(({ cwd, args, input }) => rehearse(cwd, args, input)));
    expect(results.map(({ stdout }) => JSON.parse(stdout))).toEqual(calls.map((call) => ({ ...call, word: 'first' })));
    expect(results.map(({ code }) => code)).toEqual([2, 2]);
  });

  test('it rebuilds only after a change, keeps the chunks of a run in progress, and runs no stale build', async () => {
    const root = smallCheckout();
    const out = join(root, 'dist/node');
    await rehearse(root);
    const firstFiles = readdirSync(out);
    const builtAt = statSync(join(out, 'cli.js')).mtimeMs;
    await rehearse(root);
    expect(statSync(join(out, 'cli.js')).mtimeMs).toBe(builtAt);

    writeFileSync(join(root, 'src/cli/word.ts'), "export const word = 'second';");
    expect(JSON.parse((await rehearse(root)).stdout).word).toBe('second');
    expect(firstFiles.filter((file) => !existsSync(join(out, file)))).toEqual([]);
    expect(readdirSync(out).length).toBeGreaterThan(firstFiles.length);

    writeFileSync(join(root, 'src/cli/word.ts'), 'export const = ;');
    expect(await rehearse(root)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('word.ts') });
  });

  test('a lock left by a process that died does not hold it up', async () => {
    const root = smallCheckout();
    mkdirSync(join(root, 'dist/.lock'), { recursive: true });
    writeFileSync(join(root, 'dist/.lock', String(spawnSync(process.execPath, ['--version']).pid)), '');
    expect((await rehearse(root)).code).toBe(2);
  });

  test.each(['SIGINT', 'SIGTERM'] as const)('%s sent to npm reaches the program', async (signal) => {
    const child = start(smallCheckout(), ['wait']);
    await once(child.stdout, 'data');
    child.kill(signal);
    expect(await once(child, 'close')).toEqual([7, null]);
  });
});
