import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { findChromium } from '../../support/chromium';
import { scratchFolder } from './scratch';

test.skipIf(process.platform === 'win32')('the browser comes from CHROME_PATH, else from PATH', () => {
  const root = scratchFolder({ 'first/chromium/a-folder': '', 'second/google-chrome': '', mine: '' });
  for (const program of ['second/google-chrome', 'mine']) chmodSync(join(root, program), 0o755);
  const PATH = [join(root, 'first'), join(root, 'second')].join(delimiter);
  expect(findChromium({ PATH })).toBe(join(root, 'second/google-chrome'));
  expect(findChromium({ PATH, CHROME_PATH: join(root, 'mine') })).toBe(join(root, 'mine'));
  expect(() => findChromium({ PATH, CHROME_PATH: join(root, 'absent') })).toThrow(/CHROME_PATH is .*absent/);
});
