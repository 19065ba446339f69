/** To-dos, each with an owner and on at most one list. */
import { api, defineApp } from '../api';
import { daysFromToday } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, tally } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { requireText } from '../refusals';
import { PEOPLE, THINGS } from '../words';
import { type Row, Table } from '../world';
import { ME } from './supervisor';

export type Todo = { title: string; owner: string; list: string | null; done: boolean; due: string | null };

export function drawTodo(dice: Dice): Todo {
  return {
    title: dice.pick(THINGS),
    owner: dice.pick(PEOPLE),
    list: dice.pick(['errands', 'weekend', 'household']),
    done: dice.chance(0.25),
    due: dice.chance(0.5) ? daysFromToday(dice.integer(-10, 20)) : null,
  };
}

export const TODOS = new Table<Todo>('to-do', (dice) => dice.many(4, 7, drawTodo));

const TODO_ID = { type: 'integer', about: "The to-do's id.", synonyms: ['id', 'todo', 'todo_id'] } as const;

export const todo = defineApp('todo', 'To-dos on lists.', {
  login: loginTo('todo'),
  list_todos: api({
    description: 'List to-dos.',
    parameters: { page: PAGE },
    returns: 'an array of { id, title, owner, list, done, due }',
    run: ({ page }, { world }) => pageOf(TODOS.rows(world), page),
  }),
  add_todo: api({
    description: 'Add it.',
    parameters: {
      title: { type: 'string', about: "The to-do's title.", synonyms: ['task', 'item', 'chore'] },
      owner: { type: 'string', about: 'Who is to do it. Left out, the user.', optional: true },
      list: { type: 'string', about: 'The list to put it on.', optional: true },
    },
    run({ title, owner = ME, list = null }, { world }): undefined {
      TODOS.add(world, { title, owner, list, done: false, due: null });
    },
  }),
  close_todo: api({
    description: 'Close it.',
    instead: 'mark_todo',
    parameters: { id: { type: 'integer', about: "The to-do's id.", synonyms: ['job', 'ticket', 'duty'] } },
    run({ id }, { world }): undefined {
      TODOS.update(world, id, { done: true });
    },
  }),
  mark_todo: api({
    description: 'Close or open.',
    parameters: {
      id: { type: 'integer', about: "The to-do's id.", synonyms: ['key', 'number', 'ref'] },
      done: { type: 'boolean', about: 'Whether it is done.' },
    },
    run({ id, done }, { world }): undefined {
      TODOS.update(world, id, { done });
    },
  }),
  search_todos: api({
    description: 'Find to-dos by title, owner, list or state.',
    parameters: {
      query: { type: 'string', about: 'Part of the title.', optional: true },
      owner: { type: 'string', about: `Who is to do it. The user is "${ME}".`, optional: true },
      list: { type: 'string', about: "The list's name.", optional: true },
      done: { type: 'boolean', about: 'Only finished ones, or only open ones.', optional: true },
      page: PAGE,
    },
    returns: 'an array of { id, title, owner, list, done, due }, where due is a date or null',
    run({ query, owner, list, done, page }, { world }): Row<Todo>[] {
      const found = TODOS.rows(world).filter(
        (own) =>
          mentions(query, own.title) && equals(owner, own.owner) && equals(list, own.list) && equals(done, own.done),
      );
      return pageOf(found, page);
    },
  }),
  list_todo_lists: api({
    description: 'List the lists.',
    parameters: { page: PAGE },
    returns: 'an array of { name, count }, with the count of to-dos',
    run: ({ page }, { world }) => pageOf(tally(TODOS.rows(world).flatMap(({ list }) => list ?? [])), page),
  }),
  update_todo: api({
    description: "Change a to-do's title, owner, list or due date.",
    parameters: {
      id: TODO_ID,
      title: { type: 'string', about: 'Its new title.', optional: true },
      owner: { type: 'string', about: 'Who is to do it.', optional: true },
      list: { type: 'string', about: 'The list to move it to.', optional: true },
      due: { type: 'date', about: 'When it is due.', optional: true, synonyms: ['due', 'deadline', 'due_date'] },
    },
    run({ id, ...fields }, { world }): undefined {
      for (const name of ['title', 'owner', 'list'] as const) requireText(name, fields[name]);
      TODOS.update(world, id, fields);
    },
  }),
  delete_todo: api({
    description: 'Delete a to-do.',
    parameters: { id: TODO_ID },
    run({ id }, { world }): undefined {
      TODOS.remove(world, id);
    },
  }),
});
