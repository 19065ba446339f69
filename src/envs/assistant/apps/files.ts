/** Files in folders. A folder exists while a file is in it, and the trash is a folder like any other. */
import { api, defineApp } from '../api';
import { pastDate, yearOf } from '../calendar';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { FOLDERS, PEOPLE, TOPICS } from '../words';
import { Table } from '../world';

export const TRASH = 'trash';

export type File = { name: string; folder: string; date: string; size: number; owner: string };

export function drawFile(dice: Dice): File {
  return {
    name: `${dice.pick(TOPICS)}${dice.integer(1, 99)}.${dice.pick(['pdf', 'txt', 'jpg', 'csv'])}`,
    folder: dice.pick(FOLDERS),
    date: pastDate(dice, 900),
    size: dice.integer(1, 120),
    owner: dice.pick(PEOPLE),
  };
}

export const FILES = new Table<File>('file', (dice) => dice.many(5, 8, drawFile));

export const files = defineApp('files', 'Files in folders.', {
  login: loginTo('files'),
  list_files: api({
    description: 'List files.',
    parameters: { folder: { type: 'string', about: 'Left out, all folders.', optional: true }, page: PAGE },
    returns: 'an array of { id, name, folder, date, year, size, owner }, with the size in MB',
    run: ({ folder, page }, { world }) =>
      pageOf(
        FILES.rows(world).filter((file) => folder === undefined || file.folder === folder),
        page,
      ).map((file) => ({ ...file, year: yearOf(file.date) })),
  }),
  move_file: api({
    description: 'Move or rename.',
    parameters: {
      id: { type: 'integer', about: "The file's id.", synonyms: ['file', 'source', 'entry'] },
      name: { type: 'string', about: 'Its new name.', optional: true },
      folder: { type: 'string', about: `Its new folder. The trash is "${TRASH}".`, optional: true },
    },
    run({ id, name, folder }, { world }): undefined {
      FILES.update(world, id, { name, folder });
    },
  }),
  rename_file: api({
    description: 'Rename.',
    instead: 'move_file',
    parameters: {
      id: { type: 'integer', about: "The file's id.", synonyms: ['target', 'document', 'original'] },
      name: { type: 'string', about: 'Its new name.' },
    },
    run({ id, name }, { world }): undefined {
      FILES.update(world, id, { name });
    },
  }),
});
