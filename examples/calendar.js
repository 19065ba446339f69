// A calendar. The agent must book the first free hour of a day, and leave the other meetings alone.
import { defineEnvironment, done, mistake } from 'rehearse/env';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'];
const HOURS = [9, 10, 11, 12, 13, 14, 15, 16];
// Each split has people of its own, so the held-out tasks are new.
const PEOPLE = { train: ['Ana', 'Bo', 'Chen', 'Dara', 'Eli', 'Femi'], dev: ['Gus'], test: ['Hana', 'Ivo'] };
const someHours = () => HOURS.filter((hour) => hour < 16 && Math.random() < 0.6);
const firstFree = ({ busy, day }) => HOURS.find((hour) => !busy[day].includes(hour));

export default defineEnvironment({
  tasks: (split) =>
    Array.from({ length: 40 * PEOPLE[split].length }, (_, i) => ({
      person: PEOPLE[split][i % PEOPLE[split].length],
      day: DAYS[Math.floor(Math.random() * DAYS.length)],
      busy: Object.fromEntries(DAYS.map((day) => [day, someHours()])),
    })),
  state: () => ({ booked: null }),
  system: 'Meetings last an hour, and start from 9 to 16.',
  prompt: ({ task }) => `Book my first free hour on ${task.day} with ${task.person}.`,
  tools: {
    busy: {
      description: 'List the taken hours of a day.',
      parameters: { day: DAYS },
      run: ({ day }, { task }) => task.busy[day],
    },
    book: {
      description: 'Book a meeting.',
      parameters: { day: DAYS, hour: { type: 'integer', minimum: 9, maximum: 16 }, person: 'string' },
      run(meeting, { task, state }) {
        if (task.busy[meeting.day].includes(meeting.hour)) return mistake('that hour is taken.');
        state.booked = meeting;
        return done('Booked.');
      },
    },
  },
  rewards: {
    meeting: ({ task, state }) => state.booked?.day === task.day && state.booked.person === task.person,
    earliest: ({ task, state }) => state.booked?.day === task.day && state.booked.hour === firstFree(task),
  },
  solve: (task) => [
    { tool: 'busy', args: { day: task.day } },
    { tool: 'book', args: { day: task.day, hour: firstFree(task), person: task.person } },
  ],
});
