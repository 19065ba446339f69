import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inspectDataFiles, readDataFiles } from '../../../src/platform/node/files';

test('a folder is read in order, and what is left out is named', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-data-'));
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => {
    warn.mockRestore();
    rmSync(folder, { recursive: true });
  });
  for (const name of ['deep', '.git', 'none']) mkdirSync(join(folder, name));
  symlinkSync(folder, join(folder, 'deep/circle'));
  const files = { 'rye.txt': 'Rye.', 'deep/a.md': '# Mill\nOld.', '.git/b.txt': 'No.', 'c.png': 'x', 'd.txt': '' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const { dataset, summary } = await inspectDataFiles([folder]);
  expect(dataset.passages).toEqual([
    { title: 'Mill', text: 'Old.' },
    { title: 'rye', text: 'Rye.' },
  ]);
  expect(summary).toContain('Markdown: 1 passage\n  P  Mill → Old.');
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/left out.*: c\.png, d\.txt\.$/)]]);
  await expect(readDataFiles([join(folder, 'none')])).rejects.toThrow(/none: the folder has no/);
});

test('a URL is fetched, and a failed download is named without its query', async () => {
  const server = createServer(({ url }, response) => {
    if (url.startsWith('/old%20mill.txt')) response.end('Rye.');
    else if (url === '/page.csv') response.end('<!doctype html>');
    else if (url === '/huge.csv') response.writeHead(200, { 'content-length': 2 ** 30 }).write('text');
    else if (url === '/cut.csv')
      response.writeHead(200, { 'content-length': 99 }).write('text\na', () => response.destroy());
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const read = (path) => readDataFiles([`http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`]);

  expect((await read('old mill.txt?download=true')).passages).toEqual([{ title: 'old mill', text: 'Rye.' }]);
  await expect(read('gone.csv?key=secret')).rejects.toThrow(/gone\.csv: the server answered 404/);
  await expect(read('page.csv')).rejects.toThrow(/web page/);
  await expect(read('huge.csv')).rejects.toThrow(/larger than 256 MiB/);
  await expect(read('cut.csv')).rejects.toThrow(/download failed/);
});
