/** In processes of their own, since the test runner listens for unhandled rejections itself. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'rehearse-rejections-'));
afterAll(() => rmSync(folder, { recursive: true }));

const quoted = (path: string) => JSON.stringify(resolve(path));

function run(source: string) {
  const script = join(folder, 'script.ts');
  writeFileSync(script, `const pause = (ms) => new Promise((done) => setTimeout(done, ms));\n${source}`);
  return spawnSync(process.execPath, ['scripts/run-typescript.js', script], { encoding: 'utf8' });
}

test('a program goes on after a PDF file with two damaged pages is refused', () => {
  const { status, stdout, stderr } = run(`
    import { readFileSync } from 'node:fs';
    import { loadData } from ${quoted('src/data/load.ts')};
    const text = readFileSync('test/unit/data/fixtures/mill.pdf', 'latin1').replace(/^[57] 0 obj/gm, '? 0 obj');
    const { error } = await loadData([{ name: 'a.pdf', bytes: Buffer.from(text, 'latin1') }]);
    await pause(50);
    console.log(error);`);
  expect(stdout, stderr).toMatch(/^a\.pdf: the PDF file is cut off or damaged/);
  expect(status).toBe(0);
});

test('a rejection elsewhere in the program still ends it, while two files are read', () => {
  const { status, stderr } = run(`
    import { withoutStrayRejections } from ${quoted('src/data/pdf-rejections.ts')};
    const read = () => withoutStrayRejections(() => (Promise.reject(new Error('from the reader')), pause(500)));
    await Promise.all([read(), read(), pause(50).then(() => void Promise.reject(new Error('from elsewhere')))]);`);
  expect(stderr).toMatch(/^Error: from elsewhere/m);
  expect(status).not.toBe(0);
});
