/** The page of `rehearse page --run`, as it is shipped. */
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { servePage } from '../../src/cli/page-server';
import { lockFolder } from '../../src/store/node/lock-folder';
import { runRoutes } from '../../src/watch/routes';
import { scratchFolder } from '../unit/store/folders';
import { MARKUP, writeRun } from '../unit/watch/samples';
import { expectAccessible } from './page/checks';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

test('a folder’s run is followed from before it begins, through a reload and a new server', async () => {
  const dir = join(scratchFolder(), 'night');
  const serve = async (port) => servePage(visitors.site.folder, port, (await runRoutes(dir)).routes);
  let server = await serve(0);
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const { port } = server.address();
  const user = await visitors.visit(`http://127.0.0.1:${port}/`);
  const { page } = user;
  await user.status.getByText('No run has begun').waitFor();

  const release = await lockFolder(dir);
  await writeRun(dir, 2);
  await user.status.getByText('Training step 3 of 4').waitFor();
  await page.getByText('it passed 0 before and 1 after').waitFor();
  expect(await user.run.innerText()).toContain('about 6 min left');
  await expectAccessible(user);

  await user.go('Inspect');
  await user.field('Step').selectOption('0/dev');
  await page.reload();
  await page.getByText(MARKUP).click();
  await page.getByText('piña at step 0').waitFor();
  expect(await page.getByRole('button', { name: /Fork/ }).count()).toBe(0);
  expect(page.workers()).toEqual([]);

  await page.getByRole('link', { name: 'Run' }).click();
  stop();
  await user.alert.getByText('does not answer').waitFor();
  await writeRun(dir, 4);
  await release();
  server = await serve(port);
  await user.status.getByText('Finished at step 4').waitFor();
  expect(await user.alert.count()).toBe(0);
  expect(await page.locator('table.evaluations tbody tr').count()).toBe(5);
});
