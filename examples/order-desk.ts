// An order desk. The agent must look an order up, then refund or decline it as the policy says.
import { defineEnvironment, done, mistake } from 'rehearse/env';

type Order = { id: number; item: string; days: number; sale: boolean; ask: string };
type Desk = { looked: boolean; decision?: string };

const ITEMS = ['lamp', 'kettle', 'scarf', 'chair', 'radio', 'tent', 'clock', 'rug', 'mug', 'drill'];
const ASKS = ['I want my money back for', 'Please refund', 'Can I return', 'I regret buying'];
const pick = <T>(choices: T[]): T => choices[Math.floor(Math.random() * choices.length)];
const policy = ({ days, sale }: Order): string => (days <= 30 && !sale ? 'refund' : 'decline');

export default defineEnvironment<Order, Desk>({
  tasks: Array.from({ length: 600 }, (_, i) => ({
    id: 100 + i,
    item: pick(ITEMS),
    days: Math.random() < 0.7 ? 2 + Math.floor(Math.random() * 28) : 31 + Math.floor(Math.random() * 60),
    sale: Math.random() < 0.3,
    ask: pick(ASKS),
  })),
  state: () => ({ looked: false }),
  system: 'Refund orders up to 30 days old, but never sale items.',
  prompt: ({ task }) => `${task.ask} the ${task.item}, order ${task.id}.`,
  tools: {
    lookup: {
      description: 'Show an order.',
      parameters: { id: 'integer' },
      run({ id }, { task, state }) {
        if (id !== task.id) return mistake('no such order.');
        state.looked = true;
        return `${task.days} days old, ${task.sale ? 'sale item' : 'full price'}`;
      },
    },
    decide: {
      description: 'Close the case.',
      parameters: { action: ['refund', 'decline'] },
      run({ action }, { state }) {
        state.decision = action;
        return done('Closed.');
      },
    },
  },
  rewards: {
    looked: ({ state }) => state.looked,
    correct: ({ task, state }) => state.looked && state.decision === policy(task),
  },
  solve: (task) => [
    { tool: 'lookup', args: { id: task.id } },
    { tool: 'decide', args: { action: policy(task) } },
  ],
});
