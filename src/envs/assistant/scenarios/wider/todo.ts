/** Wider scenarios about a list of to-dos. */
import { MESSAGES } from '../../apps/messages';
import { TODOS, type Todo } from '../../apps/todo';
import { daysFromToday, TODAY } from '../../calendar';
import type { Dice } from '../../dice';
import { scenario, type Writer } from '../../scenario';
import type { World } from '../../world';
import { overAPage, plantTodos } from './plant';
import { LISTS } from './words';

/** A long list with overdue to-dos, and one that misses being overdue in each way. */
function plantOverdue(world: World, dice: Dice, list: string): void {
  const late = (days: number): Partial<Todo> => ({ list, done: false, due: daysFromToday(-days) });
  plantTodos(world, dice, [
    late(1),
    late(dice.integer(2, 30)),
    late(0),
    { ...late(3), done: true },
    { ...late(3), due: null },
    { ...late(3), list: dice.pickOther(LISTS, list) },
    ...overAPage(dice, () => ({ list, done: false })),
  ]);
}

function overdueOn(list: string): (todo: Todo) => boolean {
  return (todo) => todo.list === list && !todo.done && todo.due !== null && todo.due < TODAY;
}

/** Leaves `today` and `overdue` in variables. */
function findOverdue(list: string, { call, all }: Writer): string[] {
  return [
    `const { today } = ${call('show_profile')}`,
    `const overdue = ${all('search_todos', { list, done: 'false' })}.filter((t) => t.due && t.due < today)`,
  ];
}

export const postponeOverdue = scenario({
  name: 'postpone-overdue',
  difficulty: 2,
  loggedOut: true,
  draw: (dice) => ({ list: dice.pick(LISTS), days: dice.integer(2, 21) }),
  wordings: ({ list, days }) => [
    `On the list "${list}", make each open to-do that was due before today due ${days} days from today.`,
    `Some unfinished to-dos on "${list}" were due before today. Set their due date to ${days} days after today.`,
    `Reschedule the open to-dos on the list "${list}" that were due yesterday or earlier to ${days} days from now.`,
  ],
  arrange: (world, { list }, dice) => plantOverdue(world, dice, list),
  program: ({ list, days }, writer) => [
    ...findOverdue(list, writer),
    `const due = new Date(Date.parse(today) + ${days} * 864e5).toISOString().slice(0, 10)`,
    `for (const t of overdue) ${writer.call('update_todo', { id: 't.id', due: 'due' })}`,
  ],
  goals(review, { list, days }): void {
    review.changed('overdue to-dos are postponed', TODOS, overdueOn(list), () => ({ due: daysFromToday(days) }));
  },
});

export const remindOwners = scenario({
  name: 'remind-owners',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ list: dice.pick(LISTS), prefix: dice.pick(['Overdue:', 'Reminder:', 'Still open:']) }),
  wordings: ({ list, prefix }) => [
    `For each open to-do on "${list}" that was due before today, message its owner "${prefix} TITLE", with the to-do's title.`,
    `Send one message for each unfinished to-do on the list "${list}" due before today. Its owner gets "${prefix} TITLE", with its title filled in.`,
    `Chase the open to-dos on "${list}" that were due yesterday or earlier: message the owner of each "${prefix}", a space and its title.`,
  ],
  arrange: (world, { list }, dice) => plantOverdue(world, dice, list),
  program: ({ list, prefix }, writer) => [
    ...findOverdue(list, writer),
    'for (const t of overdue)',
    `  ${writer.call('send_message', { to: 't.owner', text: `${prefix} + " " + t.title`, channel: writer.rules.channel })}`,
  ],
  goals(review, { list, prefix }, { channel }): void {
    for (const { id, owner, title } of TODOS.atStart(review.world).filter(overdueOn(list))) {
      review.added(`to-do ${id} is chased`, MESSAGES, { to: owner, text: `${prefix} ${title}` }, { channel });
    }
  },
});

export const clearFinished = scenario({
  name: 'clear-finished',
  difficulty: 1,
  challenge: true,
  draw: (dice) => ({ list: dice.pick(LISTS) }),
  wordings: ({ list }) => [
    `Delete the finished to-dos on the list "${list}".`,
    `Clear everything that is done from my to-do list "${list}".`,
    `On the list "${list}", remove the to-dos that are already done.`,
    `Leave only open to-dos on the list "${list}". Delete its others.`,
  ],
  arrange(world, { list }, dice): void {
    const own = [true, true, true, false, false].map((done) => ({ list, done }));
    plantTodos(world, dice, [...own, { list: dice.pickOther(LISTS, list), done: true }]);
  },
  program: ({ list }, { call, all }) => [
    `for (const t of ${all('search_todos', { list, done: 'true' })}) ${call('delete_todo', { id: 't.id' })}`,
  ],
  goals(review, { list }): void {
    review.removed('finished to-dos are gone', TODOS, (todo) => todo.list === list && todo.done);
  },
});
