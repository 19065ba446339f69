import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { fuzz } from '../../fuzz/fuzz';

test('the fuzzer names the input of an error, a huge allocation and a hang', () => {
  const module = fileURLToPath(new URL('planted.ts', import.meta.url));
  const { cases, faults } = fuzz({ module, seed: 1, seconds: 60, hangSeconds: 1 });
  expect(cases).toEqual({ throws: 1, allocates: 1, hangs: 1 });
  expect(faults).toEqual([
    { property: 'throws', input: '"{"', cause: expect.stringContaining('SyntaxError') },
    { property: 'allocates', input: '1073741824', cause: expect.stringContaining('A huge allocation') },
    { property: 'hangs', input: '"for ever"', cause: expect.stringContaining('A hang') },
  ]);
});
