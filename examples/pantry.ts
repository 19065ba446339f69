// A pantry, worked by code. The model writes JavaScript that calls the tools, so one turn can loop over a list.
// With method=sage it is also paid for writing a function that serves the next task.
import { defineEnvironment, done, mistake, named } from 'rehearse/env';

type Task = { level: number; stock: Record<string, number> };
type State = { stock: Record<string, number> };

const FOODS = ['rice', 'oats', 'flour', 'beans', 'tea', 'salt', 'honey', 'nuts'];
const LEVELS = { train: [3, 4, 5, 7, 8, 10, 12, 15], dev: [6, 11], test: [9, 14] };
const TOP_UP = `function topUp(level) {
  for (const { food, count } of apis.tools.list()) if (count < level) apis.tools.buy({ food, count: level - count });
}`;

function task(level: number, variant: number) {
  const foods = FOODS.filter((_, i) => i === variant || Math.random() < 0.5);
  const stock = Object.fromEntries(foods.map((food, i) => [food, Math.floor(Math.random() * level * (i ? 2 : 1))]));
  // SAGE plays two tasks of one scenario in a row.
  return named({ id: `${level}-${variant}`, scenario: 'top-up', data: { level, stock } });
}

export default defineEnvironment<Task, State>({
  actions: 'code',
  tasks: (split) => LEVELS[split].flatMap((level) => FOODS.map((_, variant) => task(level, variant))),
  state: ({ stock }) => ({ stock: { ...stock } }),
  prompt: ({ task }) => `Top up every food that is below ${task.level} to exactly that, then finish.`,
  tools: {
    list: {
      description: 'Gives [{ food, count }] for the whole pantry.',
      run: (_, { state }) => Object.entries(state.stock).map(([food, count]) => ({ food, count })),
    },
    buy: {
      description: 'Buys more of a food, and gives its new count.',
      parameters: { food: 'string', count: 'integer' },
      run({ food, count }, { state }) {
        if (!Object.hasOwn(state.stock, food) || count < 1) return mistake('buy at least 1 of a food in the list.');
        state.stock[food] += count;
        return state.stock[food];
      },
    },
    finish: { description: 'Ends the task.', run: () => done() },
  },
  rewards: {
    stocked: ({ task, state }) =>
      Object.entries(task.stock).every(([food, count]) => state.stock[food] === Math.max(count, task.level)),
  },
  // Under SAGE, `carry` holds the functions that the task before left. The warm start so shows writing and reusing one.
  solve({ level }, start) {
    const known = (start?.carry as { skills: { name: string }[] } | undefined)?.skills.some(
      ({ name }) => name === 'topUp',
    );
    return [`${known ? '' : `${TOP_UP}\n`}topUp(${level});\napis.tools.finish();`];
  },
});
