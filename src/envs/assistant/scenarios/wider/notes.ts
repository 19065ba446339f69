/** Wider scenarios that read or write a note. */
import { NOTES, type Note } from '../../apps/notes';
import { ORDERS, type Order } from '../../apps/shop';
import { TODOS } from '../../apps/todo';
import { addDays, daysFromToday } from '../../calendar';
import { scenario } from '../../scenario';
import { PEOPLE, THINGS, TOPICS } from '../../words';
import type { Row, World } from '../../world';
import { plantNotes, plantOrders } from './plant';

function noteAtStart(world: World, title: string): Row<Note> {
  return NOTES.atStart(world).filter((note) => note.title === title)[0];
}

export const extendNote = scenario({
  name: 'extend-note',
  difficulty: 1,
  loggedOut: true,
  draw: (dice) => ({ title: `${dice.pick(TOPICS)} checklist`, line: `Buy ${dice.pick(THINGS)}` }),
  wordings: ({ title, line }) => [
    `Add the line "${line}" to the end of my note "${title}".`,
    `In the note titled "${title}", put "${line}" on a new last line.`,
    `Append "${line}" to the note "${title}" as a line of its own.`,
  ],
  arrange(world, { title }, dice): void {
    plantNotes(world, dice, [{ title }, { title: `old ${title}` }, { text: `See the ${title}.` }]);
  },
  program: ({ title, line }, { call }) => [
    `const note = ${call('search_notes', { query: title })}.find((n) => n.title === ${title})`,
    call('append_to_note', { id: 'note.id', line }),
  ],
  goals(review, { title, line }): void {
    review.changed(
      'the line is added',
      NOTES,
      (note) => note.title === title,
      ({ text }) => ({ text: `${text}\n${line}` }),
    );
  },
});

export const noteToTodos = scenario({
  name: 'note-to-todos',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ title: `${dice.pick(TOPICS)} duties` }),
  wordings: ({ title }) => [
    `My note "${title}" says who brings what. Give each person a to-do whose title is their item, unless the line is marked done.`,
    `Turn the lines of the note "${title}" into to-dos: the person is the owner and the item is the title. Skip lines marked done.`,
    `For each line in my note "${title}" that is not marked done, assign that person a to-do titled with the item.`,
  ],
  arrange(world, { title }, dice): void {
    const write = (): string => {
      const things = dice.sample(THINGS, 6);
      const lines = dice
        .sample(PEOPLE, 6)
        .map((name, index) => `${name}: ${things[index]}${index < 2 ? ' (done)' : ''}`);
      return dice.sample(lines, lines.length).join('\n');
    };
    plantNotes(world, dice, [
      { title, text: write() },
      { title: `last year's ${title}`, text: write() },
    ]);
  },
  program: ({ title }, { call, rules }) => [
    `const note = ${call('search_notes', { query: title })}.find((n) => n.title === ${title})`,
    'for (const line of note.text.split("\\n").filter((l) => !l.endsWith("(done)"))) {',
    '  const [owner, item] = line.split(": ")',
    `  ${call('add_todo', { title: 'item', owner: 'owner', list: rules.list })}`,
    '}',
  ],
  goals(review, { title }, { list }): void {
    for (const [, owner, item] of noteAtStart(review.world, title).text.matchAll(/^(\w+): (\w+)$/gm)) {
      review.added(`${owner} has a to-do`, TODOS, { owner }, { title: item, list, done: false });
    }
  },
});

export const noteSpending = scenario({
  name: 'note-spending',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({
    since: daysFromToday(-dice.integer(120, 170)),
    title: dice.pick(['shop total', 'spending', 'tally']),
  }),
  wordings: ({ since, title }) => [
    `Add up my delivered shop orders dated ${since} or later. Write just that number in a new note titled "${title}".`,
    `Make a note "${title}" whose whole text is one number: the total of my delivered orders from ${since} on.`,
    `What did the delivered orders cost in all, counting from ${since} inclusive? Put only the number in a new note "${title}".`,
  ],
  arrange(world, { since }, dice): void {
    const recent = (status: string): Partial<Order> => ({ status, date: addDays(since, dice.integer(1, 100)) });
    plantOrders(world, dice, [
      { date: since },
      { date: addDays(since, -1) },
      ...['cancelled', 'returned', 'placed'].map(recent),
      ...dice.many(10, 12, () => recent('delivered')),
    ]);
  },
  program: ({ since, title }, { call, all }) => [
    `const orders = ${all('list_orders', { status: '"delivered"', since })}`,
    call('add_note', { title, text: 'String(orders.reduce((sum, o) => sum + o.total, 0))' }),
  ],
  goals(review, { since, title }): void {
    const orders = ORDERS.atStart(review.world).filter(({ status, date }) => status === 'delivered' && date >= since);
    review.added(
      'the total is noted',
      NOTES,
      { title },
      { text: String(orders.reduce((sum, { total }) => sum + total, 0)) },
    );
  },
});
