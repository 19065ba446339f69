// Fixing a function until hidden tests pass. The model's code runs in a shell that never sees the expected values.
import { defineEnvironment, done, mistake, openShell } from 'rehearse/env';

type Bug = { goal: string; right: string; wrong: string; n: number };
const INPUTS = (n: number): number[][] => [[], [n], [n - 1, n, n + 1], [3 * n, -2, n + 7, 0, n], [1, 2 * n + 1, -n]];

const bugs = (n: number): Bug[] =>
  [
    [`keep the numbers above ${n}`, `xs.filter(x => x > ${n})`, `xs.filter(x => x >= ${n})`],
    [`add ${n} to each number`, `xs.map(x => x + ${n})`, `xs.map(x => x - ${n})`],
    [`sum the numbers, plus ${n}`, `xs.reduce((a, x) => a + x, ${n})`, `xs.reduce((a, x) => a * x, ${n})`],
    [`count how often ${n} occurs`, `xs.filter(x => x === ${n}).length`, `xs.indexOf(${n})`],
    [`cap each number at ${n}`, `xs.map(x => Math.min(x, ${n}))`, `xs.map(x => Math.max(x, ${n}))`],
  ].map(([goal, right, wrong]) => ({ goal, right: `const f = xs => ${right}`, wrong: `const f = xs => ${wrong}`, n }));

/** What `f` gives for each input, or why the code did not run. */
async function outputs(code: string, n: number): Promise<string[] | string> {
  const shell = openShell();
  const { error } = await shell.run(code);
  if (error) return error;
  const results = await Promise.all(INPUTS(n).map((xs) => shell.run(`JSON.stringify(f(${JSON.stringify(xs)}))`)));
  return results.map((result) => result.error ?? result.output);
}

export default defineEnvironment<Bug, { passed: number }>({
  tasks: Array.from({ length: 40 }, (_, i) => bugs(i + 2)).flat(),
  state: () => ({ passed: 0 }),
  system: 'Fix the JavaScript function f. Reply with only its code.',
  prompt: ({ task }) => `It should ${task.goal}.\n${task.wrong}`,
  async onText(code, { task, state }) {
    const [got, wanted] = [await outputs(code, task.n), await outputs(task.right, task.n)];
    state.passed = typeof got === 'string' ? 0 : got.filter((value, i) => value === wanted[i]).length / got.length;
    if (typeof got === 'string') return mistake(got);
    return state.passed === 1 ? done('All tests pass.') : `${Math.round(100 * state.passed)}% of the tests pass.`;
  },
  rewards: {
    tests: ({ state }) => state.passed,
    fixed: ({ state }) => state.passed === 1,
  },
  solve: (task) => [task.right],
});
