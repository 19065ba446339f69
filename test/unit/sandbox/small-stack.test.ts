/** The host's own stack runs out before the budget does, as it may in Safari's workers. */
import { Parser } from 'acorn';
import { expect, test, vi } from 'vitest';
import { DEFAULT_BUDGETS } from '../../../src/sandbox/budgets';
import { sharedInterpreter } from '../../../src/sandbox/interpreter';
import { Sqlite } from '../../../src/sandbox/sqlite';
import { SHOP } from '../../support/sql';
import { play } from './world';

/** What `work` returns or throws when it starts 700 small frames from the end of the stack. */
function withLittleStack(work: () => unknown): unknown {
  let frames = 700;
  let outcome: unknown;
  function dive(): void {
    try {
      dive();
    } catch {}
    if (frames-- !== 0) return;
    try {
      outcome = work();
    } catch (error) {
      outcome = error;
    }
  }
  dive();
  return outcome;
}

test('deep code gets the error of the stack budget, and the next turn works', async () => {
  const interpreter = await sharedInterpreter();
  const printed: string[] = [];
  const host = { apps: () => [], print: (line) => void printed.push(line), finish: () => {} };
  const text = 'const depth = (n) => (n ? 1 + depth(n - 1) : 0); depth(300)';
  const run = () => interpreter.run(interpreter.fresh, { text, echo: true }, host, 0, DEFAULT_BUDGETS);
  run();
  expect(String(withLittleStack(run))).toMatch(/^BudgetError: stack budget exceeded/);
  run();
  expect(printed).toEqual(['300', '300']);
});

test('a deep query gets the error of the stack budget, and the next one works', async () => {
  const sqlite = await Sqlite.start();
  const run = () => sqlite.query(SHOP.bytes, `SELECT 0${' + 1'.repeat(300)}`, { instructions: 5e6, now: 0 }).rows;
  expect(run()).toEqual([[300]]);
  expect(String(withLittleStack(run))).toMatch(/^QueryError: stack budget exceeded/);
  expect(run()).toEqual([[300]]);
});

test.each(['Maximum call stack size exceeded.', 'too much recursion'])(
  'a parser that fails with "%s" gives the error of the stack budget',
  async (message) => {
    vi.spyOn(Parser, 'parse').mockImplementationOnce(() => {
      throw new RangeError(message);
    });
    expect(await play(['1', '2'])).toEqual([
      { output: '', error: expect.stringMatching(/^BudgetError: stack budget exceeded/) },
      { output: '2' },
    ]);
  },
);
