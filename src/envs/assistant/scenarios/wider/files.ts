/** Wider scenarios about files. */
import { FILES, type File, SHARES } from '../../apps/files';
import { CONTACTS, RELATIONS } from '../../apps/messages';
import { addDays, pastDate } from '../../calendar';
import { scenario } from '../../scenario';
import { FOLDERS, PEOPLE, TOPICS } from '../../words';
import { overAPage, plantFiles, relate } from './plant';

export const shareFile = scenario({
  name: 'share-file',
  difficulty: 1,
  loggedOut: true,
  draw: (dice) => ({ name: `${dice.pick(TOPICS)}-plan.pdf`, friend: dice.pick(PEOPLE) }),
  wordings: ({ name, friend }) => [
    `Share the file "${name}" with ${friend}.`,
    `Let ${friend} see my file "${name}".`,
    `${friend} needs access to the file "${name}". Share it.`,
  ],
  arrange(world, { name }, dice): void {
    plantFiles(world, dice, [{ name }, { name: `old-${name}` }, { name: `${name}.bak` }]);
  },
  program: ({ name, friend }, { call }) => [
    `const file = ${call('search_files', { query: name })}.find((f) => f.name === ${name})`,
    call('share_file', { id: 'file.id', person: friend }),
  ],
  goals(review, { name, friend }): void {
    const [file] = FILES.atStart(review.world).filter((own) => own.name === name);
    review.added('the file is shared', SHARES, { file: file.id, person: friend });
  },
});

export const shareWithGroup = scenario({
  name: 'share-with-group',
  difficulty: 3,
  loggedOut: true,
  draw: (dice) => ({ folder: dice.pick(FOLDERS), relation: dice.pick(RELATIONS) }),
  wordings: ({ folder, relation }) => [
    `Share every file in "${folder}" with each contact whose relation is "${relation}".`,
    `All my contacts marked "${relation}" should be able to see all the files in "${folder}". Share them.`,
    `Give each "${relation}" contact access to each file in the folder "${folder}".`,
  ],
  arrange(world, { folder, relation }, dice): void {
    const [friend] = relate(world, dice, relation, dice.integer(6, 7));
    const [file] = plantFiles(
      world,
      dice,
      dice.many(5, 6, () => ({ folder })),
    );
    SHARES.add(world, { file: file.id, person: friend });
  },
  program: ({ folder, relation }, { call, all }) => [
    `const group = ${all('search_contacts', { relation })}`,
    `for (const f of ${all('list_files', { folder })})`,
    `  for (const c of group) ${call('share_file', { id: 'f.id', person: 'c.name' })}`,
  ],
  goals(review, { folder, relation }): void {
    const files = FILES.atStart(review.world).flatMap((file) => (file.folder === folder ? [file.id] : []));
    const group = CONTACTS.atStart(review.world).flatMap((own) => (own.relation === relation ? [own.name] : []));
    review.holds(
      'the group can see every file',
      SHARES,
      ({ file, person }) => files.includes(file) && group.includes(person),
      files.flatMap((file) => group.map((person) => ({ file, person }))),
    );
  },
});

export const deleteDuplicates = scenario({
  name: 'delete-duplicates',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ folder: dice.pick(FOLDERS) }),
  wordings: ({ folder }) => [
    `Some files in "${folder}" have the same name. Keep the newest of each, and delete the others for good.`,
    `In "${folder}", permanently delete each file that has a newer file of the same name there.`,
    `Clear the duplicates out of "${folder}": of files with one name, only the latest stays. Skip the trash.`,
  ],
  arrange(world, { folder }, dice): void {
    const names = dice.sample(TOPICS, 12).map((topic) => `${topic}-notes.txt`);
    const versions = names.flatMap((name, index) => {
      const newest = pastDate(dice, 300);
      return Array.from({ length: 1 + (index % 3) }, (_, age) => ({ name, folder, date: addDays(newest, -9 * age) }));
    });
    plantFiles(world, dice, [...versions, { name: names[1], folder: dice.pickOther(FOLDERS, folder) }]);
  },
  program: ({ folder }, { call, all }) => [
    `const files = ${all('list_files', { folder })}`,
    'for (const f of files)',
    `  if (files.some((g) => g.name === f.name && g.date > f.date)) ${call('delete_file', { id: 'f.id' })}`,
  ],
  goals(review, { folder }): void {
    const files = FILES.atStart(review.world).filter((file) => file.folder === folder);
    const outdated = files.filter(({ name, date }) => files.some((other) => other.name === name && other.date > date));
    const ids = outdated.map(({ id }) => id);
    review.removed('older duplicates are gone', FILES, ({ id }) => ids.includes(id));
    review.allow(SHARES, ({ kind, row }) => kind === 'removed' && ids.includes(Number(row.file)));
  },
});

export const folderSize = scenario({
  name: 'folder-size',
  difficulty: 1,
  challenge: true,
  question: true,
  draw: (dice) => ({ folder: dice.pick(FOLDERS) }),
  wordings: ({ folder }) => [
    `How many MB do the files in "${folder}" take up in all? Answer with a number.`,
    `What is the total size of the folder "${folder}" in MB? Give just the number.`,
    `Add up the sizes of all the files in "${folder}", and answer with the number of MB.`,
  ],
  arrange(world, { folder }, dice): void {
    plantFiles(
      world,
      dice,
      overAPage(dice, (): Partial<File> => ({ folder })),
    );
  },
  program: ({ folder }, { all }) => [
    `const answer = ${all('list_files', { folder })}.reduce((sum, f) => sum + f.size, 0)`,
  ],
  goals(review, { folder }): void {
    review.answered(
      FILES.atStart(review.world).reduce((sum, file) => sum + (file.folder === folder ? file.size : 0), 0),
    );
  },
});
