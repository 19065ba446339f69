import { expect, test } from 'vitest';
import { isInstalled } from '../../../scripts/install.js';
import { scratchFolder } from './scratch';

const lockOf = (packages: object) => JSON.stringify({ packages });
const wanted = {
  'package-lock.json': lockOf({
    '': {},
    'node_modules/a': { version: '2.0.0' },
    'node_modules/for-another-system': { version: '1.0.0', optional: true },
  }),
};
const files = { 'node_modules/a/package.json': '{}' };
const record = (packages: object) => ({ 'node_modules/.package-lock.json': lockOf(packages) });
const current = record({ 'node_modules/a': { version: '2.0.0' } });

test.each([
  ['all is there but an optional package', { ...files, ...current }, true],
  ['nothing is there', {}, false],
  ['an install was cut short', files, false],
  ['a package was deleted', current, false],
  ['the lock has a new package', { ...files, ...record({}) }, false],
  ['the lock has another version', { ...files, ...record({ 'node_modules/a': { version: '1.0.0' } }) }, false],
])('whether packages count as installed when %s', (_when, present, installed) => {
  expect(isInstalled(scratchFolder({ ...wanted, ...present }))).toBe(installed);
});
