// An order desk. The agent must look an order up, and refund what was paid for the one item that comes back.
// It has no solution: train it from reward alone, with the preset "tools".
import { defineEnvironment, done, mistake } from 'rehearse/env';

type Line = { item: string; price: number };
type Order = { id: number; lines: Line[]; returned: Line; ask: string };
type Desk = { looked: boolean; refunded?: number };

const ITEMS = ['lamp', 'kettle', 'scarf', 'chair', 'radio', 'tent', 'clock', 'rug', 'mug', 'drill'];
const ASKS = ['I want my money back for', 'Please refund', 'Can I return', 'I regret buying'];
const below = (limit: number): number => Math.floor(Math.random() * limit);

function makeOrder(id: number): Order {
  const left = [...ITEMS];
  const lines = [0, 1, 2].map(() => ({ item: left.splice(below(left.length), 1)[0], price: 10 + below(90) }));
  return { id, lines, returned: lines[below(lines.length)], ask: ASKS[below(ASKS.length)] };
}

export default defineEnvironment<Order, Desk>({
  tasks: Array.from({ length: 600 }, (_, i) => makeOrder(100 + i)),
  state: () => ({ looked: false }),
  system: 'You handle returns. Look the order up first. Then refund the price of the returned item.',
  prompt: ({ task }) => `${task.ask} the ${task.returned.item}, order ${task.id}.`,
  tools: {
    lookup: {
      description: 'Show an order.',
      parameters: { id: 'integer' },
      run({ id }, { task, state }) {
        if (id !== task.id) return mistake('no such order.');
        state.looked = true;
        const total = task.lines.reduce((sum, { price }) => sum + price, 0);
        return [...task.lines.map(({ item, price }) => `${item}: $${price}`), `Total: $${total}`].join('\n');
      },
    },
    refund: {
      description: 'Pay an amount back, and close the case.',
      parameters: { amount: 'number' },
      run({ amount }, { state }) {
        state.refunded = amount;
        return done('Refunded.');
      },
    },
  },
  rewards: {
    looked: ({ state }) => state.looked,
    correct: ({ task, state }) => state.refunded === task.returned.price,
  },
});
