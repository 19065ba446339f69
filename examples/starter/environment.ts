// A help desk. The agent must find a customer's number, then open a ticket for the right team.
// It needs no solutions: the model tries each task several times, and learns from the attempts that earn most.
import { defineEnvironment, done, mistake } from 'rehearse/env';

/** A row of tasks.csv. Its cells are always text, and its column `split` says whether it is trained on or held out. */
type Task = { name: string; customer: string; message: string; team: string };
/** What the tools change and the rewards read. Each episode has its own. */
type State = { ticket?: { customer: number; team: string } };

export default defineEnvironment<Task, State>({
  state: () => ({}),

  // The model reads only these two messages, the tools' descriptions and their replies.
  system: 'You run a help desk. First find the customer’s number. Then open a ticket for the right team.',
  prompt: ({ task }) => `${task.name} writes: ${task.message}`,

  tools: {
    find_customer: {
      description: 'Find a customer’s number by name.',
      parameters: { name: 'string' },
      run({ name }: { name: string }, { task }) {
        if (name.trim().toLowerCase() !== task.name.toLowerCase()) return mistake('no customer has that name.');
        return { customer: Number(task.customer) };
      },
    },
    open_ticket: {
      description: 'Open a ticket for a customer’s number.',
      parameters: { customer: 'integer', team: ['billing', 'shipping', 'accounts'] },
      run(ticket: { customer: number; team: string }, { state }) {
        state.ticket = ticket;
        return done('Opened.');
      },
    },
  },

  // An episode earns the mean of these, and succeeds if all hold. Paying for each part helps a weak model to begin.
  rewards: {
    customer: ({ task, state }) => state.ticket?.customer === Number(task.customer),
    team: ({ task, state }) => state.ticket?.team === task.team,
  },
});
