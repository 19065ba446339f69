/** Core scenarios that write a note. */
import { FOLLOWS } from '../../apps/music';
import { NOTES } from '../../apps/notes';
import { scenario } from '../../scenario';
import { ARTISTS, THINGS, TOPICS } from '../../words';

export const writeNote = scenario({
  name: 'write-note',
  difficulty: 1,
  draw: (dice) => ({ topic: dice.pick(TOPICS), thing: dice.pick(THINGS) }),
  wordings: ({ topic, thing }) => [
    `Write a note "${topic}" that says "${thing}".`,
    `Note "${thing}" under the title "${topic}".`,
    `Make a note titled "${topic}" with "${thing}".`,
    `In a new note "${topic}", write "${thing}".`,
  ],
  program: ({ topic, thing }, { call, rules }) => [call('add_note', { title: topic, text: thing, tag: rules.tag })],
  goals(review, { topic, thing }, { tag }): void {
    review.added('the note is written', NOTES, { title: topic }, { text: thing, tag });
  },
});

export const followAndNote = scenario({
  name: 'follow-and-note',
  difficulty: 2,
  draw: (dice) => ({ artist: dice.pick(ARTISTS), topic: dice.pick(TOPICS) }),
  wordings: ({ artist, topic }) => [
    `Follow ${artist} and note the name under "${topic}".`,
    `Follow ${artist}, then write the name in a note "${topic}".`,
    `Follow ${artist}. Make a note titled "${topic}" with the name.`,
    `Start following ${artist} and put the name in a note "${topic}".`,
  ],
  arrange(world, { artist }): void {
    const followed = FOLLOWS.rows(world).find((follow) => follow.artist === artist);
    if (followed) FOLLOWS.remove(world, followed.id);
  },
  program: ({ artist, topic }, { call, rules }) => [
    call('follow_artist', { artist }),
    call('add_note', { title: topic, text: artist, tag: rules.tag }),
  ],
  goals(review, { artist, topic }, { tag }): void {
    review.added('the artist is followed', FOLLOWS, { artist });
    review.added('the note is written', NOTES, { title: topic }, { text: artist, tag });
  },
});
