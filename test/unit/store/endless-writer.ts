/** A process that locks the folder it is given and commits step after step, until it is killed. */

import { folderStore } from '../../../src/store/node/folder-store';
import { lockFolder } from '../../../src/store/node/lock-folder';
import { commitStep } from './samples';

const dir = process.argv[2];
process.on('disconnect', () => process.exit());
await lockFolder(dir);
const store = folderStore(dir);
for (let step = ((await store.steps()).at(-1) ?? -1) + 1; ; step++) {
  await commitStep(store, step, 10_000);
  process.send?.(step);
}
