/**
 * A user's tables, documents and addresses, on the page as it is shipped.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { dataFile, QUICK, TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const FIXTURES = fileURLToPath(new URL('../unit/data/fixtures', import.meta.url));
const HEAVY = /assets\/(xlsx|parquet|pdf)-/;

test('a table is mapped, a URL fetched on a click and a folder read, and the run trains on them', async () => {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end(readFileSync(`${FIXTURES}/mill.parquet`));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const user = await visitors.visit();
  const readers = new Set<string>();
  user.page.context().on('request', (request) => readers.add(HEAVY.exec(request.url())?.[1] ?? 'other'));
  const shows = (text: string) => user.page.getByText(text, { exact: true }).waitFor();

  const rows = Array.from({ length: 40 }, (_, index) => `what is in box ${index};rye;Box ${index} holds rye.`);
  await user.fill({ model: TINY, data: dataFile('kisten.csv', ['Frage;Lösung;Text', ...rows].join('\r\n')) });
  await user.unfold('CSV with semicolons: 40 passages');
  await user.field('Question column').selectOption('Frage');
  expect(await user.alert.innerText()).toMatch(/kisten\.csv, line 2: .* has no answer/);
  await user.field('Answers column').selectOption('Lösung');
  await shows('40 questions and 40 passages');
  expect([...readers]).toEqual(['other']);

  await user.field('Address of a data file').fill(`http://127.0.0.1:${(server.address() as AddressInfo).port}/a`);
  expect(asked).toEqual([]);
  await user.press('Fetch');
  await shows('43 questions and 43 passages');
  expect([...readers]).toEqual(['other', 'parquet']);

  await user.page.getByLabel('Pick a folder').setInputFiles(FIXTURES);
  await shows('49 questions and 44 passages');
  expect(await user.form.innerText()).toMatch(/left out.*make\.py.*page 2: no text/s);

  await user.start({ steps: 1, settings: { ...QUICK, 'warmStart.demonstrations': 0 } });
  expect(await user.rested()).toBe('Finished at step 1');
  expect(await user.fact('Data')).toMatch(/^kisten\.csv, .*fixtures\/mill\.xlsx$/);
  expect(asked).toEqual(['/a']);
});
