import { defineConfig } from 'vitest/config';

const minutes = 60_000;
const tags = [
  { name: 'slow', description: 'Slow by nature: kills, learning runs, large shapes and long walks through the page' },
];

// The time-outs only end a test that hangs. They are long because the machine may be busy.
export default defineConfig({
  test: {
    // `npm test` leaves these out, and `npm run test:slow` runs only these.
    tags,
    projects: [
      {
        test: {
          name: 'unit',
          tags,
          include: ['test/unit/**/*.test.ts'],
          // Vitest would leave one core idle, which is half of a small machine.
          maxWorkers: '100%',
          testTimeout: 3 * minutes,
          hookTimeout: 3 * minutes,
        },
      },
      {
        test: {
          name: 'browser',
          tags,
          include: ['test/browser/**/*.test.ts'],
          globalSetup: 'test/support/browser-setup.ts',
          // One software GPU already takes every core, so these run after the unit tests and one file at a time.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 10 * minutes,
          hookTimeout: 5 * minutes,
        },
      },
      {
        test: {
          name: 'cross-browser',
          include: ['test/cross-browser/**/*.test.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 4 },
          testTimeout: 10 * minutes,
          hookTimeout: 5 * minutes,
        },
      },
      {
        test: {
          name: 'hub',
          include: ['test/hub/**/*.test.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 2 },
          testTimeout: 30 * minutes,
          hookTimeout: 30 * minutes,
        },
      },
      {
        test: {
          name: 'interop',
          include: ['test/interop/**/*.test.ts'],
          globalSetup: 'test/interop/set-up.ts',
          fileParallelism: false,
          sequence: { groupOrder: 3 },
          testTimeout: 30 * minutes,
          hookTimeout: 30 * minutes,
        },
      },
    ],
  },
});
