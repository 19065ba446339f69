/** Notes, each with at most one tag. */
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { requireText } from '../refusals';
import { THINGS, TOPICS } from '../words';
import { type Row, Table } from '../world';

export type Note = { title: string; text: string; tag: string | null; date: string };

export function drawNote(dice: Dice): Note {
  return { title: dice.pick(TOPICS), text: `Bring ${dice.pick(THINGS)}.`, tag: null, date: pastDate(dice, 200) };
}

export const NOTES = new Table<Note>('note', (dice) => dice.many(3, 6, drawNote));

const NOTE_ID = { type: 'integer', about: "The note's id.", synonyms: ['id', 'note', 'note_id'] } as const;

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
  show_note: api({
    description: 'Show one note.',
    parameters: { id: NOTE_ID },
    returns: '{ id, title, text, tag, date }',
    run: ({ id }, { world }) => NOTES.get(world, id),
  }),
  search_notes: api({
    description: 'Find notes by words, tag or date.',
    parameters: {
      query: { type: 'string', about: 'Part of the title or the text.', optional: true },
      tag: { type: 'string', about: 'Only notes with this tag.', optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: 'an array of { id, title, text, tag, date }',
    run({ query, tag, since, until, page }, { world }): Row<Note>[] {
      const found = NOTES.rows(world).filter(
        (note) => mentions(query, note.title, note.text) && equals(tag, note.tag) && within(note.date, since, until),
      );
      return pageOf(found, page);
    },
  }),
  update_note: api({
    description: "Replace a note's title, text or tag.",
    parameters: {
      id: NOTE_ID,
      title: { type: 'string', about: 'Its new title.', optional: true },
      text: { type: 'string', about: 'Its whole new text.', optional: true },
      tag: { type: 'string', about: 'Its new tag.', optional: true },
    },
    run({ id, ...fields }, { world }): undefined {
      requireText('title', fields.title);
      NOTES.update(world, id, fields);
    },
  }),
  append_to_note: api({
    description: 'Add a line to the end of a note.',
    parameters: { id: NOTE_ID, line: { type: 'string', about: 'The line, without a line break.' } },
    run({ id, line }, { world }): undefined {
      requireText('line', line);
      NOTES.update(world, id, { text: `${NOTES.get(world, id).text}\n${line}` });
    },
  }),
  delete_note: api({
    description: 'Delete a note.',
    parameters: { id: NOTE_ID },
    run({ id }, { world }): undefined {
      NOTES.remove(world, id);
    },
  }),
});
