import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, scratchFolder } from './scratch';

test('the import check refuses wrong directions, even of types, and cycles, and nothing else', () => {
  const cwd = scratchFolder({
    '.dependency-cruiser.mjs': readFileSync(join(CHECKOUT, '.dependency-cruiser.js'), 'utf8'),
    'src/core/a.ts': 'export const a = 1;',
    'src/model/b.ts': "export { a } from '../core/a'; export type B = number;",
    'src/run/allowed.ts': "export { a } from '../model/b';",
    'src/settings/value.ts': "export { a } from '../model/b';",
    'src/rl/type.ts': "import type { B } from '../model/b'; export type C = B;",
    'src/train/dynamic.ts': "export const later = () => import('../model/b');",
    'src/utils/stray.ts': "export { a } from '../core/a';",
    'src/chat/hen.ts': "import type { Egg } from './egg'; export type Hen = { lays: Egg };",
    'src/chat/egg.ts': "import type { Hen } from './hen'; export type Egg = { from: Hen };",
  });
  const folder = join(CHECKOUT, 'node_modules/dependency-cruiser');
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { status, stdout } = spawnSync(process.execPath, [join(folder, bin.depcruise), 'src'], {
    cwd,
    encoding: 'utf8',
  });
  const refused = [...stdout.matchAll(/: (src\/\S+) →/g)].map((match) => match[1]).sort();
  expect(refused).toEqual([
    'src/chat/egg.ts',
    'src/rl/type.ts',
    'src/settings/value.ts',
    'src/train/dynamic.ts',
    'src/utils/stray.ts',
  ]);
  expect(status).toBeGreaterThan(0);
});
