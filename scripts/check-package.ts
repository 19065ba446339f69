/**
 * Uses the package as a stranger would, in a temporary folder: `npm run check:package [-- pack|git]`.
 * It takes the working tree as it stands, and needs the npm registry.
 */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHECKOUT } from './checkout.js';
import { checkLibraryInBrowser } from './package/browser';

const SOURCES = ['pack', 'git'];
const sources = process.argv.length > 2 ? process.argv.slice(2) : SOURCES;
assert(
  sources.every((source) => SOURCES.includes(source)),
  `Choose from: ${SOURCES.join(', ')}.`,
);
const root = mkdtempSync(join(tmpdir(), 'rehearse-package-'));
const repository = join(root, 'repository');
/** What `npm run` tells a script about the checkout must not reach the app's npm. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|config_local)|NODE_ENV)/.test(name)),
);

function run(cwd: string, command: string, ...args: string[]): string {
  console.log(`${command} ${args.join(' ')}`);
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

function commitWorkingTree(): void {
  for (const file of run(CHECKOUT, 'git', 'ls-files', '-zco', '--exclude-standard').split('\0')) {
    const from = join(CHECKOUT, file);
    if (lstatSync(from, { throwIfNoEntry: false })?.isFile()) cpSync(from, join(repository, file));
  }
  run(repository, 'git', 'init', '-q');
  run(repository, 'git', 'add', '.');
  run(repository, 'git', '-c', 'user.name=check', '-c', 'user.email=check@example.org', 'commit', '-qm', 'Check');
}

function install(source: string): string {
  const app = join(root, source);
  mkdirSync(app);
  cpSync(join(CHECKOUT, 'scripts/package/app'), app, { recursive: true });
  writeFileSync(join(app, 'package.json'), '{"private":true,"type":"module"}');
  const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  const tools = source === 'pack' ? ['vite', 'typescript'].map((name) => `${name}@${devDependencies[name]}`) : [];
  const pack = (): string => run(repository, 'npm', 'pack', '--silent').trim().split('\n').at(-1) ?? '';
  const spec = source === 'pack' ? join(repository, pack()) : `git+${pathToFileURL(repository)}`;
  run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', spec, ...tools);
  assert(!existsSync(join(app, 'node_modules/rehearse/src')), 'The package ships its source.');
  return app;
}

async function checkCommandLine(app: string): Promise<void> {
  const rehearse = join(app, 'node_modules/.bin/rehearse');
  const lines = run(app, rehearse, 'train', '--out', 'runs/cli', '--steps', '1', '--json').trim().split('\n');
  const { event, step } = JSON.parse(lines[lines.length - 1]);
  assert.deepEqual({ event, step }, { event: 'done', step: 1 });

  run(app, rehearse, 'init', 'mine');
  run(app, rehearse, 'check', '--env', 'mine/environment.ts', '--data', 'mine/tasks.csv');

  const server = spawn(rehearse, ['page', '--port', '0', '--json'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [line] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(60_000) });
    const response = await fetch(JSON.parse(String(line)).url);
    assert.equal(response.headers.get('Cross-Origin-Embedder-Policy'), 'require-corp');
    assert.match(await response.text(), /<script type="module"/);
  } finally {
    server.kill();
  }
}

try {
  commitWorkingTree();
  for (const source of sources) {
    const app = install(source);
    await checkCommandLine(app);
    console.log(run(app, process.execPath, 'node.js'));
    if (source === 'pack') {
      run(
        app,
        process.execPath,
        'node_modules/typescript/bin/tsc',
        '--noEmit',
        '--strict',
        '--module',
        'nodenext',
        'types.ts',
      );
      await checkLibraryInBrowser(app);
    }
    console.log(`From ${source}: passed.`);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
process.exit();
