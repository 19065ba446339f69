/** Core scenarios that add or close to-dos. */
import { REQUESTS } from '../../apps/payments';
import { drawTodo, TODOS, type Todo } from '../../apps/todo';
import type { Rules } from '../../deployment';
import type { Review } from '../../review';
import { type Code, scenario, type Writer } from '../../scenario';
import { AMOUNTS, PEOPLE, THINGS } from '../../words';

type Errand = { friend: string; thing: string };

function assign({ friend, thing }: Code<Errand>, { call, rules }: Writer): string[] {
  return [call('add_todo', { title: thing, owner: friend, list: rules.list })];
}

function expectAssigned(review: Review, { friend, thing }: Errand, { list }: Rules): void {
  review.added('the to-do is added', TODOS, { title: thing }, { owner: friend, list, done: false });
}

export const assignTodo = scenario({
  name: 'assign-todo',
  difficulty: 1,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), thing: dice.pick(THINGS) }),
  wordings: ({ friend, thing }) => [
    `Add a todo "${thing}" for ${friend}.`,
    `Give ${friend} the todo "${thing}".`,
    `Assign "${thing}" to ${friend}.`,
    `Make "${thing}" a todo for ${friend}.`,
  ],
  program: assign,
  goals: expectAssigned,
});

export const requestAndAssign = scenario({
  name: 'request-and-assign',
  difficulty: 3,
  challenge: true,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), amount: dice.pick(AMOUNTS), thing: dice.pick(THINGS) }),
  wordings: ({ friend, amount, thing }) => [
    `Request ${amount} from ${friend} and give them the todo "${thing}".`,
    `Ask ${friend} for ${amount}, then assign "${thing}" to them.`,
    `Charge ${friend} ${amount} and add a todo "${thing}" for them.`,
    `Bill ${friend} ${amount}, then assign them "${thing}".`,
  ],
  program: (values, writer) => [
    writer.call('request_money', { from: values.friend, amount: values.amount }),
    ...assign(values, writer),
  ],
  goals(review, values, rules): void {
    review.added('the money is requested', REQUESTS, { from: values.friend }, { amount: values.amount });
    expectAssigned(review, values, rules);
  },
});

export const closeTodos = scenario({
  name: 'close-todos',
  difficulty: 2,
  draw: (dice) => ({ friend: dice.pick(PEOPLE) }),
  wordings: ({ friend }) => [
    `Close every todo of ${friend}.`,
    `Mark the todos of ${friend} as done.`,
    `Finish all todos owned by ${friend}.`,
    `Check off each todo that ${friend} owns.`,
    `Close the todos assigned to ${friend}.`,
    `Everything ${friend} had to do is done. Close it.`,
  ],
  arrange(world, { friend }, dice): void {
    const owners = dice.sample([friend, friend, dice.pickOther(PEOPLE, friend)], 3);
    for (const owner of owners) TODOS.add(world, { ...drawTodo(dice), owner, done: false });
  },
  program({ friend }, { call, has }): string[] {
    const close = has('close_todo')
      ? call('close_todo', { id: 't.id' })
      : call('mark_todo', { id: 't.id', done: 'true' });
    return [`for (const t of apis.todo.list_todos()) if (t.owner === ${friend}) ${close}`];
  },
  goals(review, { friend }): void {
    const owned = (todo: Todo): boolean => todo.owner === friend;
    review.changed("the owner's to-dos are done", TODOS, owned, () => ({ done: true }));
  },
});
