/** The names that users' code and scripts rely on. See "Public names" in docs/contributing/testing.md. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { beforeAll, expect, test } from 'vitest';
import type { Command } from '../../../src/cli/command';
import { PRESETS } from '../../../src/settings/presets';
import { listSettings } from '../../../src/settings/resolve';
import { programIn } from '../../support/program';
import { connect, startServer } from '../../support/served';

const LIST = fileURLToPath(new URL('../../fixtures/formats/public-names.txt', import.meta.url));
const pinned = readFileSync(LIST, 'utf8').split('\n').filter(Boolean);
let current: string[];

/** Types too, so they are read by the compiler. */
function exported() {
  const entries = Object.entries<{ types?: string }>(JSON.parse(readFileSync('package.json', 'utf8')).exports).flatMap(
    ([entry, { types }]) => (types ? [[entry, types.replace(/.*\/library\/types\/(.*)\.d\.ts/, 'src/$1.ts')]] : []),
  );
  const files = [...entries.map(([, file]) => file), 'src/library/types.ts'];
  const program = ts.createProgram(files, { noResolve: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  return entries.flatMap(([entry, file]) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
      .map(({ name }) => `export rehearse${entry.slice(1)} ${name}`),
  );
}

/** The built program says which commands there are, and their modules which flags each takes. */
function commands() {
  const modules = import.meta.glob<object>(['../../../src/cli/*.ts', '!**/main.ts'], { eager: true });
  const defined: Command[] = Object.values(modules).flatMap((module) => Object.values(module));
  const [, offered] = /Choose from: (.*)\./.exec(programIn('.').attempt('nothing').stderr);
  return offered.split(', ').flatMap((name) => {
    const { flags } = defined.find(({ usage }) => usage?.split(' ')[0] === name);
    return [`command ${name}`, ...flags.map((flag) => `flag ${name} --${flag}`)];
  });
}

async function routes() {
  const server = await startServer('--preset assistant --workers 1');
  try {
    const { paths } = await (await fetch(`${server.url}/openapi.json`)).json();
    (await connect(server.url, {}, '/ws')).socket.close();
    const http = Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace('/assistant/', '/NAME/')}`),
    );
    return [...http, 'WebSocket /ws'].map((route) => `route ${route}`);
  } finally {
    await server.stop();
  }
}

beforeAll(async () => {
  const settings = listSettings().flatMap(({ path, choices = [] }) => [
    `setting ${path}`,
    ...choices.map((choice) => `setting ${path}=${choice}`),
  ]);
  const presets = Object.keys(PRESETS).map((name) => `preset ${name}`);
  current = [...exported(), ...commands(), ...settings, ...presets, ...(await routes())];
});

test('no public name has gone', () => {
  const gone = pinned.filter((name) => !current.includes(name));
  expect(gone, 'Removing these breaks what users wrote. If that is meant, delete their lines by hand.').toEqual([]);
});

test('every public name is pinned; --update adds new ones, and drops none', async () => {
  await expect(`${[...new Set([...pinned, ...current])].sort().join('\n')}\n`).toMatchFileSnapshot(LIST);
});
