/** @module-tag slow */
import { expect, test } from 'vitest';
import { PAGE_ROWS } from '../../src/speed/rows';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

test('the Speed view measures every row that needs no GPU, says why it cannot measure the others, and copies the result', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/speed`, {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  for (const { name } of PAGE_ROWS) await user.page.getByLabel(name).check();
  await user.press('Measure');
  await user.page.getByRole('button', { name: 'Stop' }).waitFor();
  await user.page.getByRole('button', { name: 'Measure' }).waitFor({ timeout: 480_000 });
  await user.press('Copy');
  await user.page.getByText('Copied.').waitFor();
  const copied = await user.page.evaluate(() => navigator.clipboard.readText());
  for (const { name, ours } of PAGE_ROWS) {
    const report = copied.split('\n\n').find((text) => text.startsWith(name));
    expect(report, name).toMatch(
      ours === 'webgpu' ? /could not be measured.*no WebGPU adapter/ : /median.*Overall \d+\.\d\d×/s,
    );
  }
});
