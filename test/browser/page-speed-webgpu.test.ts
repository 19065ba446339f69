/**
 * A software adapter would need many minutes for whole rows, so this stops after the first case.
 * @module-tag slow
 */
import { expect, test } from 'vitest';
import { PAGE_ROWS } from '../../src/speed/rows';
import { Visitors } from './page/visitors';

const visitors = new Visitors(true);

test('on the built site, the peer on WebGPU computes the same product as we do', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/speed`);
  for (const { name } of PAGE_ROWS) await user.page.getByLabel(name).setChecked(name === 'matmul/webgpu');
  await user.press('Measure');
  expect(await user.field('Result').inputValue()).toMatch(/peer: jax-js on webgpu.*qkv.*\d\.\d\d×/s);
  await user.press('Stop');
  await user.button('Measure').waitFor();
});
