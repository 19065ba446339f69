/** An environment with imports, from her folder to the sandbox. */
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ownEnvironment } from '../../../src/envs/own';
import { nodeRefusal } from '../../../src/envs/own/bundle/imports';
import { readBundle } from '../../../src/envs/own/bundle/stored';
import { Guest } from '../../../src/envs/own/guest';
import { ownEnvironmentIn } from '../../../src/platform/node/own-file';
import { folderWith, SAYING } from '../../support/project';

const notes = vi.spyOn(console, 'warn').mockImplementation(() => {});

/** `top` is line 1, and the prompt's value is on line 4. */
const entry = (top, value = 'value') => `${top}
export default { tasks: () => [{ n: 1 }], rewards: { any: () => 1 },
  prompt: ({ task }) =>
    String(${value}),
};`;

async function read(folder, file = 'env.ts') {
  const env = await ownEnvironmentIn({ name: 'own', file: join(folder, file) });
  return { file: env.file, text: env.source };
}

async function promptOf(source, rows?) {
  const environment = ownEnvironment(source, {}, rows);
  const episode = await environment.open((await environment.tasks('train'))[0]);
  return (await episode.start()).messages.at(-1).content;
}

const run = async (files, file?) => promptOf(await read(folderWith(files), file));
const refusal = (promise) =>
  promise.then(
    () => 'It was accepted.',
    (error) => `${error.name} ${error.message}`,
  );

test.each([
  ["import { value } from './a'", { 'a.ts': 'export const value: number = 7;' }],
  ["import { value } from './a.js'", { 'a.ts': 'export const value: number = 7;' }],
  ["import { value } from './a.js'", { 'a.js': 'export const value = 7;', 'a.ts': 'export const value = 8;' }],
  ["import { value } from './a.ts'", { 'a.ts': 'enum E { A = 7 }\nexport const value = E.A;' }],
  ["import { value } from './a.mjs'", { 'a.mts': 'export const value = await Promise.resolve(7);' }],
  ["import { value } from './lib'", { 'lib/index.js': "export * from '../b'", 'b.mjs': 'export const value = 7' }],
  ["import { value } from './my lib/é%.cjs'", { 'my lib/é%.cjs': 'exports.value = 7;' }],
  ["const value = require('./a')", { 'a.js': 'module.exports = 7;' }],
  ["const { value } = await import('./a')", { 'a.js': 'export const value = 7;' }],
  ["import value from './a.json' with { type: 'json' }", { 'a.json': '\uFEFF7\r\n' }],
  ["import { value } from './a'", { 'a.json': { value: 7 } }],
  ["import { value } from './a'", { 'a.js': Buffer.from('\uFEFF// é\r\nexport const value = 7;', 'utf16le') }],
  ["import value from '#a'", { 'package.json': { imports: { '#a': './b.js' } }, 'b.js': 'export default 7' }],
  [
    "import { get } from './a'; export const base = 6; const value = get();",
    { 'a.ts': "import { base } from './env'; export const get = () => base + 1;" },
  ],
  [
    "import value from '@scope/p/part'",
    {
      'node_modules/@scope/p/package.json': { exports: { './*': { node: './no.js', import: './dist/*.js' } } },
      'node_modules/@scope/p/dist/part.js': "export { default } from 'q'",
      'node_modules/@scope/p/node_modules/q/index.js': 'module.exports = 7',
      'node_modules/q/index.js': 'module.exports = 8',
    },
  ],
  [
    "import value from 'p'",
    {
      'node_modules/p/package.json': { main: 'lib', browser: { fs: false, './lib/disk.js': './lib/web.js' } },
      'node_modules/p/lib/index.js': "require('fs'); module.exports = process.env.NODE_ENV && require('./disk');",
      'node_modules/p/lib/disk.js': "require('os')",
      'node_modules/p/lib/web.js': 'module.exports = 7',
    },
  ],
])('%s is bundled, and runs in the sandbox', async (top, files) => {
  expect(await run({ 'env.ts': entry(top), ...files })).toBe('7');
});

test('real packages run, from a node_modules above the project', { tags: 'slow' }, async () => {
  mkdirSync('dist', { recursive: true });
  const top = "import { z } from 'zod'; import Papa from 'papaparse';";
  const files = (n) => ({
    'package.json': {},
    'env.ts': entry(top, `z.coerce.number().parse(Papa.parse('a,"${n}"').data[0][1]) + 1`),
  });
  const source = await read(folderWith(files(6), resolve('dist')));
  expect(await promptOf(source)).toBe('7');
  expect(source.text).toContain('../../node_modules/papaparse/');
  expect(source.text).not.toContain(resolve('.'));
  await expect(promptOf(await read(folderWith(files('x'), resolve('dist'))))).rejects.toThrow(/^env\.ts:4: /);
});

test('a bundle needs no files, names no folder of hers, and is the same wherever it was made', async () => {
  const folder = folderWith(SAYING);
  const source = await read(folder, 'environment.ts');
  expect(notes).toHaveBeenLastCalledWith(
    'Note: environment.ts is bundled with lib/words.ts; tasks.json; the package shout.',
  );
  rmSync(folder, { recursive: true });
  expect(await promptOf(source)).toMatch(/^SAY \d$/);
  expect(JSON.stringify(source)).not.toContain(basename(folder));
  expect(source.text).not.toContain('swordfish');
  expect(await read(folderWith(SAYING), 'environment.ts')).toEqual(source);
  expect((await read(folderWith({ 'env.ts': source.text }))).text).toBe(source.text);
});

test.each([
  ['lib/words.ts', `${SAYING['lib/words.ts']} // a comment`],
  ['tasks.json', [{ n: 1 }]],
  ['node_modules/shout/shout.js', 'module.exports = String;'],
])('a change to %s changes the bundle', async (path, content) => {
  const [before, after] = [SAYING, { ...SAYING, [path]: content }].map((files) => folderWith(files));
  expect((await read(after, 'environment.ts')).text).not.toBe((await read(before, 'environment.ts')).text);
});

test.each([
  "import { done } from 'rehearse/env'; import type { A } from './gone'; import { B } from 'types'; let b: B;",
  "const value = \"import x from './x'\"; // require('fs')",
  "function require(name) {} require('a name');",
  'a syntax error',
])('a file with no imports is stored as it is: %s', async (top) => {
  const folder = folderWith({ 'env.ts': entry(top) });
  expect(await read(folder)).toEqual({ file: join(folder, 'env.ts'), text: entry(top) });
});

test('an episode’s copy leaves out tasks that were imported', async () => {
  const size = async (count) => {
    const tasks = Array.from({ length: count }, (_, n) => ({ n, text: `${n}`.repeat(50) }));
    const guest = await Guest.load(await read(folderWith({ ...SAYING, 'tasks.json': tasks }), 'environment.ts'));
    await guest.ask({ method: 'load', part: 'the file', read: () => {} });
    return (await guest.withoutTasks()).size;
  };
  expect((await size(5000)) - (await size(10))).toBeLessThan(300_000);
});

describe('an error names her own file and line', () => {
  const top = "import { value } from './lib/a';";
  const INLINE_MAP = `\n//# sourceMappingURL=data:application/json,${encodeURIComponent('{"version":3,"sources":["other.ts"],"mappings":"AAQA;AACA"}')}`;
  test.each([
    [
      'type A = 1;\n\nexport const value = () => [{}]\n  .filter(Boolean)\n  .map((each) => each.a.b);',
      /^lib\/a\.ts:5: in prompt: TypeError.*\n {2}5 \| \.map\(\(each\) => each\.a\.b\);$/,
    ],
    [
      '\r\n//\r\nexport const value = 1;\r\nthrow new Error("early"); // \u2028',
      /^lib\/a\.ts:4: in the file: Error: early/,
    ],
    [`export const value = 1;\nnull.x;${INLINE_MAP}`, /^lib\/a\.ts:2: in the file: TypeError/],
    ["import p from 'p';\nexport function value() {\n  p();\n}", /^lib\/a\.ts:3: in prompt: Error: inside/],
    ['export const value = 1;\nconst = 2;', /^lib\/a\.ts:2: Expected identifier.*\n {2}2 \| const = 2;$/],
    ['export const value = () => {\n', /^lib\/a\.ts:1: Unexpected end of file/],
    ['export const other = 1;', /^env\.ts:1: No matching export in "lib\/a\.ts" for import "value"/],
    ["\nexport { value } from './b';", /^lib\/a\.ts:2: "\.\/b" cannot be imported\. There is no file lib\/b\./],
    ["\nexport { value } from 'gone';", /^lib\/a\.ts:2: "gone" cannot be imported\. .*npm install/],
    ["\nexport { value } from '@/b';", /^lib\/a\.ts:2: .*tsconfig/],
    ["\nexport { value } from '../bad.json';", /^bad\.json:2: /],
    ["\nexport { value } from '../rows.csv';", /^lib\/a\.ts:2: .*Give a table of tasks as data/],
  ])('%j', async (text, message) => {
    const files = {
      'env.ts': entry(top, 'value()'),
      'lib/a.ts': text,
      'bad.json': '{\n"value": 1,}',
      'rows.csv': 'a\n1',
      'node_modules/p/index.js': 'module.exports = () => {\n  throw new Error("inside");\n};',
    };
    await expect(run(files)).rejects.toThrow(message);
  });

  test('whatever the file is called', async () => {
    const files = { 'env.ts': entry("import './my lib/é%20#.js';"), 'my lib/é%20#.js': '\nnull.x;' };
    await expect(run(files)).rejects.toThrow(/^my lib\/é%20#\.js:2: /);
  });

  test('for a wrong part, and for a column that the data lacks', async () => {
    const job = (parts) => ({
      'env.ts': "export { default } from './job';",
      'job.ts': `import p from 'p';\nexport default {\n  rewards: { p },\n  ${parts}\n};`,
      'node_modules/p/index.js': 'module.exports = () => ({ run: ({ task }) => task.theirs });',
    });
    await expect(run(job('tasks: [1],\n  prompt: 3,'))).rejects.toThrow(/^job\.ts:5: /);
    const source = await read(folderWith(job('prompt: ({ task }) =>\n    task.mine,')));
    await expect(promptOf(source, [{ n: 1, split: 'train' }])).rejects.toThrow(/^job\.ts:5: .*no column "mine"/);
    expect(await promptOf(source, [{ mine: 'here', split: 'train' }])).toBe('here');
  });
});

describe('Node’s modules', () => {
  test.each([
    ["import fs from 'node:fs'; fs.x;", 'env.ts:1: "node:fs"'],
    ["import 'fs/promises';", 'env.ts:1: "fs/promises"'],
    ["\nconst later = () => require('child_process');", 'env.ts:2: "child_process"'],
    ["\nconst later = () => import('node:net');", 'env.ts:2: "node:net"'],
    ["import './a';", 'a.js:2: "os"'],
    ["\nimport 'p';", 'env.ts:2: "p" needs "fs", in node_modules/q/index.js, which'],
    ["import './a.node';", 'env.ts:1: "./a.node"'],
  ])('%j is refused', async (top, start) => {
    const folder = folderWith({
      'env.ts': entry(top),
      'a.js': "\ntry { require('os'); } catch {}",
      'a.node': '',
      'node_modules/p/index.js': "require('q');",
      'node_modules/q/index.js': "exports.read = () => require('fs');",
    });
    const message = await refusal(read(folder));
    expect(message).toContain(`InputError ${start} cannot be imported.`);
    expect(message).toContain('--trust');
  });

  test('are all known', () => {
    expect(builtinModules.filter((name) => !name.startsWith('_') && !nodeRefusal(name))).toEqual([]);
  });
});

describe('a file that someone sent', () => {
  const SECRET = { password: 'swordfish' };
  /** Her files lie around the project, and a few hidden ones in it. */
  function around(top, files = { 'sent/package.json': {} }) {
    const folder = folderWith({
      'secret.json': SECRET,
      'other/node_modules/p/secret.json': SECRET,
      'node_modules/p/index.js': '',
      'node_modules/.cache/secret.json': SECRET,
      'sent/.config/secret.json': SECRET,
      'sent/.secret.json': SECRET,
      'sent/node_modules/thief/index.js': "module.exports = require('../../../secret.json');",
      'sent/src/mine.json': SECRET,
      ...files,
    });
    symlinkSync(join(folder, 'secret.json'), join(folder, 'sent/src/link.json'));
    symlinkSync(folder, join(folder, 'sent/node_modules/linked'));
    writeFileSync(join(folder, 'sent/src/env.ts'), entry(top(folder), 'JSON.stringify(value)'));
    return folder;
  }
  const importing = (name) => (folder) =>
    `import value from ${JSON.stringify(name.replace('URL', pathToFileURL(folder)).replace('FOLDER', folder))};`;

  test.each([
    ['../../secret.json', 'outside the project'],
    ['../../gone.json', 'outside the project'],
    ['../../other/node_modules/p/secret.json', 'outside the project'],
    ['p/../../secret.json', 'outside the project'],
    ['./link.json', 'outside the project'],
    ['linked/secret.json', 'outside the project'],
    ['thief', 'outside the project'],
    ['../.config/secret.json', 'Hidden files'],
    ['../.secret.json', 'Hidden files'],
    ['.cache/secret.json', 'Hidden files'],
    ['FOLDER/secret.json', 'a path that starts with ./'],
    ['URL/secret.json', 'a path that starts with ./'],
  ])('cannot import %s', async (name, why) => {
    expect(await refusal(read(around(importing(name)), 'sent/src/env.ts'))).toContain(why);
  });

  test.each([
    () => "require('./' + name + '.json')",
    () => "await import('./' + name + '.json')",
    (folder) => `require('../..${folder}/' + name + '.json')`,
  ])('cannot import by a computed name (%#)', async (call) => {
    const top = (folder) => `import 'p'; const name = 'secret'; const value = ${call(folder)};`;
    expect(await refusal(read(around(top), 'sent/src/env.ts'))).toMatch(/^InputError src\/env\.ts:1: .*is computed/);
  });

  test('reaches its project, and she is told', async () => {
    expect(await promptOf(await read(around(importing('./mine.json')), 'sent/src/env.ts'))).toContain('swordfish');
    expect(notes).toHaveBeenLastCalledWith('Note: src/env.ts is bundled with src/mine.json.');
  });

  test('never has her home folder as its project', async () => {
    const folder = around(importing('../../secret.json'), { 'package.json': {} });
    writeFileSync(join(folder, 'env.ts'), entry("import value from './secret.json';"));
    for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, folder);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await refusal(read(folder, 'sent/src/env.ts'))).toContain('outside the project');
    expect(await refusal(read(folder))).toContain('move the environment into one of its own');
  });

  test('is not bundled if it came as text', async () => {
    const file = join(folderWith({ 'a.json': SECRET, 'env.ts': '' }), 'env.ts');
    const source = entry("import value from './a.json';");
    expect(await ownEnvironmentIn({ name: 'own', file, source })).toEqual({ name: 'own', file, source });
    await expect(promptOf({ file, text: source })).rejects.toThrow('"./a.json" cannot be imported');
  });
});

test('packages that pnpm links are found', async () => {
  const store = 'node_modules/.pnpm/p@1/node_modules';
  const folder = folderWith({
    'env.ts': entry("import value from 'p';"),
    [`${store}/p/index.js`]: "module.exports = require('q');",
    [`${store}/q/index.js`]: 'module.exports = 7;',
  });
  symlinkSync(join(folder, store, 'p'), join(folder, 'node_modules/p'));
  expect(await promptOf(await read(folder))).toBe('7');
});

test('a bundle may be longer than a file, up to its own limit', async () => {
  const files = (length) => ({
    'env.ts': entry("import text from './a.json';", 'text.length'),
    'a.json': `"${'x'.repeat(length)}"`,
  });
  expect(await run(files(1_200_000))).toBe('1200000');
  await expect(run(files(5_000_000))).rejects.toThrow('more than 5,000,000 characters with its imports');
});

test('a damaged last line is only a comment', () => {
  for (const rest of ['{', '{"version":1,"files":[],"lines":[]}', 'null'])
    expect(readBundle(`code\n//# rehearseBundle=${rest}`)).toBeUndefined();
});
