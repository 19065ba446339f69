/** Notes, each with at most one tag. */
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { THINGS, TOPICS } from '../words';
import { Table } from '../world';

export type Note = { title: string; text: string; tag: string | null; date: string };

export function drawNote(dice: Dice): Note {
  return { title: dice.pick(TOPICS), text: `Bring ${dice.pick(THINGS)}.`, tag: null, date: pastDate(dice, 200) };
}

export const NOTES = new Table<Note>('note', (dice) => dice.many(3, 6, drawNote));

export const notes = defineApp('notes', 'Notes.', {
  login: loginTo('notes'),
  list_notes: api({
    description: 'List notes.',
    parameters: { page: PAGE },
    returns: 'an array of { id, title, text, tag, date }',
    run: ({ page }, { world }) => pageOf(NOTES.rows(world), page),
  }),
  add_note: api({
    description: 'Write it.',
    parameters: {
      title: { type: 'string', about: "The note's title.", synonyms: ['title', 'heading', 'subject'] },
      text: { type: 'string', about: 'What it says.' },
      tag: { type: 'string', about: 'A word to file it under.', optional: true },
    },
    run({ title, text, tag = null }, { world }): undefined {
      NOTES.add(world, { title, text, tag, date: TODAY });
    },
  }),
});
