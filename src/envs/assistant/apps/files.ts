/** Files in folders. A folder exists while a file is in it, and the trash is a folder like any other. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY, yearOf } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, tally, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { requireText } from '../refusals';
import { FOLDERS, PEOPLE, TOPICS } from '../words';
import { type Row, Table } from '../world';
import { contactNamed } from './messages';
import { ME } from './supervisor';

export const TRASH = 'trash';

export type File = { name: string; folder: string; date: string; size: number; owner: string };
export type Share = { file: number; person: string };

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
export const SHARES = new Table<Share>('share', (dice) =>
  dice.sample([1, 2, 3, 4, 5], 2).map((file) => ({ file, person: dice.pick(PEOPLE) })),
);

const FILE_ID = { type: 'integer', about: "The file's id.", synonyms: ['id', 'file', 'file_id'] } as const;
const PERSON = { type: 'string', about: "A contact's name.", synonyms: ['person', 'contact', 'user'] } as const;
const FILE_FIELDS = '{ id, name, folder, date, year, size, owner }';

function withYear(file: Row<File>): Row<File> & { year: number } {
  return { ...file, year: yearOf(file.date) };
}

export const files = defineApp('files', 'Files in folders.', {
  login: loginTo('files'),
  list_files: api({
    description: 'List files.',
    parameters: { folder: { type: 'string', about: 'Left out, all folders.', optional: true }, page: PAGE },
    returns: `an array of ${FILE_FIELDS}, with the size in MB`,
    run: ({ folder, page }, { world }) =>
      pageOf(
        FILES.rows(world).filter((file) => folder === undefined || file.folder === folder),
        page,
      ).map(withYear),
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
  show_file: api({
    description: 'Show one file.',
    parameters: { id: FILE_ID },
    returns: `${FILE_FIELDS}, with the size in MB`,
    run: ({ id }, { world }) => withYear(FILES.get(world, id)),
  }),
  search_files: api({
    description: 'Find files by name, owner or date.',
    parameters: {
      query: { type: 'string', about: 'Part of the name.', optional: true },
      owner: { type: 'string', about: "The owner's name.", optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: `an array of ${FILE_FIELDS}, with the size in MB`,
    run({ query, owner, since, until, page }, { world }): Row<File>[] {
      const found = FILES.rows(world).filter(
        (file) => mentions(query, file.name) && equals(owner, file.owner) && within(file.date, since, until),
      );
      return pageOf(found, page).map(withYear);
    },
  }),
  list_folders: api({
    description: 'List folders.',
    parameters: { page: PAGE },
    returns: 'an array of { name, count }, with the count of files',
    run: ({ page }, { world }) => pageOf(tally(FILES.rows(world).map(({ folder }) => folder)), page),
  }),
  copy_file: api({
    description: 'Copy a file. The copy is from today, and belongs to the user.',
    parameters: { id: FILE_ID, folder: { type: 'string', about: 'Where the copy goes.' } },
    returns: '{ id } of the copy',
    run({ id, folder }, { world }): { id: number } {
      requireText('folder', folder);
      const { name, size } = FILES.get(world, id);
      return { id: FILES.add(world, { name, folder, date: TODAY, size, owner: ME }).id };
    },
  }),
  delete_file: api({
    description: 'Delete a file for good, without the trash. Its shares end.',
    parameters: { id: FILE_ID },
    run({ id }, { world }): undefined {
      FILES.remove(world, id);
      SHARES.removeAll(world, ({ file }) => file === id);
    },
  }),
  share_file: api({
    description: 'Let a contact see a file.',
    parameters: { id: FILE_ID, person: PERSON },
    run({ id, person }, { world }): undefined {
      const share = { file: FILES.get(world, id).id, person: contactNamed(world, person).name };
      if (!SHARES.find(world, share)) SHARES.add(world, share);
    },
  }),
  unshare_file: api({
    description: 'Stop sharing a file with someone.',
    parameters: { id: FILE_ID, person: PERSON },
    run({ id, person }, { world }): undefined {
      const share = SHARES.find(world, { file: FILES.get(world, id).id, person });
      if (!share) throw new ApiError(`file ${id} is not shared with that person. See list_shares.`);
      SHARES.remove(world, share.id);
    },
  }),
  list_shares: api({
    description: 'List who can see which file.',
    parameters: { page: PAGE },
    returns: "an array of { file, person }, with the file's id",
    run: ({ page }, { world }) => pageOf(SHARES.rows(world), page).map(({ file, person }) => ({ file, person })),
  }),
});
