/** Core scenarios that loop over a folder. */
import { drawFile, FILES, type File, TRASH } from '../../apps/files';
import { dateIn, THIS_YEAR, yearOf } from '../../calendar';
import type { Dice } from '../../dice';
import type { Review } from '../../review';
import { scenario, type Writer } from '../../scenario';
import { AMOUNTS, FOLDERS, PEOPLE } from '../../words';
import type { World } from '../../world';

/** Puts `files` in `folder`, and one like the first of them elsewhere. */
function plant(world: World, dice: Dice, folder: string, files: Partial<File>[]): void {
  for (const fields of dice.sample(files, files.length)) FILES.add(world, { ...drawFile(dice), ...fields, folder });
  FILES.add(world, { ...drawFile(dice), ...files[0], folder: dice.pickOther(FOLDERS, folder) });
}

function plantYears(world: World, { folder }: { folder: string }, dice: Dice): void {
  const years = [THIS_YEAR - 1, THIS_YEAR - dice.integer(1, 3), THIS_YEAR, THIS_YEAR];
  plant(
    world,
    dice,
    folder,
    years.map((year) => ({ date: dateIn(dice, year) })),
  );
}

function eachFile(folder: string): string {
  return `for (const f of apis.files.list_files({ folder: ${folder} }))`;
}

function datedName({ rules }: Writer): string {
  return `f.date + ${rules.separator} + f.name`;
}

function expectDated(review: Review, folder: string, separator: string): void {
  review.changed(
    'names start with the date',
    FILES,
    (file) => file.folder === folder,
    ({ date, name }) => ({ name: date + separator + name }),
  );
}

export const archiveLarge = scenario({
  name: 'archive-large',
  difficulty: 2,
  draw: (dice) => ({ folder: dice.pick(FOLDERS), size: dice.pick(AMOUNTS) }),
  wordings: ({ folder, size }) => [
    `Archive the files in "${folder}" over ${size} MB.`,
    `In "${folder}", archive files larger than ${size} MB.`,
    `Archive anything above ${size} MB in "${folder}".`,
    `Put away the files over ${size} MB in "${folder}".`,
  ],
  arrange(world, { folder, size }, dice): void {
    const sizes = [size + 1, size + dice.integer(2, 40), size, dice.integer(1, size)];
    plant(
      world,
      dice,
      folder,
      sizes.map((own) => ({ size: own })),
    );
  },
  program: ({ folder, size }, { call, rules }) => [
    `${eachFile(folder)} if (f.size > ${size}) ${call('move_file', { id: 'f.id', folder: rules.archive })}`,
  ],
  goals(review, { folder, size }, { archive }): void {
    const large = (file: File): boolean => file.folder === folder && file.size > size;
    review.changed('large files are archived', FILES, large, () => ({ folder: archive }));
  },
});

export const archiveOwned = scenario({
  name: 'archive-owned',
  difficulty: 2,
  challenge: true,
  draw: (dice) => ({ folder: dice.pick(FOLDERS), friend: dice.pick(PEOPLE) }),
  wordings: ({ folder, friend }) => [
    `Archive the files in "${folder}" owned by ${friend}.`,
    `In "${folder}", archive files that ${friend} owns.`,
    `Archive anything ${friend} owns in "${folder}".`,
    `Put away the files owned by ${friend} in "${folder}".`,
  ],
  arrange(world, { folder, friend }, dice): void {
    plant(world, dice, folder, [{ owner: friend }, { owner: friend }, { owner: dice.pickOther(PEOPLE, friend) }]);
  },
  program: ({ folder, friend }, { call, rules }) => [
    `${eachFile(folder)} if (f.owner === ${friend}) ${call('move_file', { id: 'f.id', folder: rules.archive })}`,
  ],
  goals(review, { folder, friend }, { archive }): void {
    const owned = (file: File): boolean => file.folder === folder && file.owner === friend;
    review.changed("the owner's files are archived", FILES, owned, () => ({ folder: archive }));
  },
});

export const dateFiles = scenario({
  name: 'date-files',
  difficulty: 2,
  draw: (dice) => ({ folder: dice.pick(FOLDERS) }),
  wordings: ({ folder }) => [
    `Prefix the files in "${folder}" with their date.`,
    `In "${folder}", prefix each file with its date.`,
    `Put the date before each name in "${folder}".`,
    `Start each name in "${folder}" with its date.`,
    `Add a date prefix to the files in "${folder}".`,
    `Give each file in "${folder}" a date prefix.`,
  ],
  arrange: plantYears,
  program({ folder }, writer): string[] {
    const api = writer.has('rename_file') ? 'rename_file' : 'move_file';
    return [`${eachFile(folder)} ${writer.call(api, { id: 'f.id', name: datedName(writer) })}`];
  },
  goals: (review, { folder }, { separator }) => expectDated(review, folder, separator),
});

export const tidyFolder = scenario({
  name: 'tidy-folder',
  difficulty: 3,
  draw: (dice) => ({ folder: dice.pick(FOLDERS) }),
  wordings: ({ folder }) => [
    `Prefix the files in "${folder}" with their date, and trash those not from this year.`,
    `In "${folder}", prefix each file with its date and trash those from past years.`,
    `Put the date before each name in "${folder}", then trash files from past years.`,
    `Start each name in "${folder}" with its date. Trash files not from this year.`,
    `Add a date prefix in "${folder}", and move files from past years to the trash.`,
    `Give each file in "${folder}" a date prefix. Trash those from before this year.`,
  ],
  arrange: plantYears,
  program({ folder }, writer): string[] {
    const { call, has } = writer;
    const renamed = { id: 'f.id', name: datedName(writer) };
    const old = `f.year < ${THIS_YEAR}`;
    if (!has('rename_file')) {
      return [`${eachFile(folder)} ${call('move_file', { ...renamed, folder: `${old} ? "${TRASH}" : f.folder` })}`];
    }
    // Two loops: if one did both and the move failed, running it again would prefix some names twice.
    return [
      `${eachFile(folder)} ${call('rename_file', renamed)}`,
      `${eachFile(folder)} if (${old}) ${call('move_file', { id: 'f.id', folder: `"${TRASH}"` })}`,
    ];
  },
  goals(review, { folder }, { separator }): void {
    expectDated(review, folder, separator);
    const old = (file: File): boolean => file.folder === folder && yearOf(file.date) < THIS_YEAR;
    review.changed('old files are in the trash', FILES, old, () => ({ folder: TRASH }));
  },
});
