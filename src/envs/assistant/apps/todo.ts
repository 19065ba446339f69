/** To-dos, each with an owner and on at most one list. */
import { api, defineApp } from '../api';
import { daysFromToday } from '../calendar';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { PEOPLE, THINGS } from '../words';
import { Table } from '../world';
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
});
