/** @module-tag slow */
import { expect, test } from 'vitest';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

test('the Speed view measures what it can, says what it cannot, and copies the result', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/speed`, {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  for (const row of ['matmul/webgpu', 'matmul/simd']) await user.page.getByLabel(row).uncheck();
  await user.press('Measure');
  await user.page.getByRole('button', { name: 'Stop' }).waitFor();
  await user.page.getByRole('button', { name: 'Measure' }).waitFor();
  await user.go('Runs');
  await user.page.reload();
  await user.go('Speed');
  await user.press('Copy');
  await user.page.getByText('Copied.').waitFor();
  const copied = await user.page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(/learn\/webgpu could not be measured.*no WebGPU adapter/);
  expect(copied).toMatch(/learn\/simd, in GFLOP\/s.*Overall \d\.\d\d×/s);
});
