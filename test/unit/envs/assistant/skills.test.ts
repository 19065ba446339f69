import { expect, test } from 'vitest';
import { assistantEnvironment } from '../../../../src/envs/assistant';
import { retrieved } from '../../../../src/envs/skills';
import { syntheticTasks } from '../../../../src/rollout/synthetic';

const world = (options = {}) =>
  assistantEnvironment({ deployment: 'home', scenarios: 'core', actions: 'code', briefing: false, ...options });
const environment = world();
const [task] = await environment.tasks('train');
const DOUBLE = { name: 'double', code: 'function double(x) { return 2 * x }', instructions: ['Double it.'] };

async function play(skills, turns, on = task, within = environment) {
  const episode = await within.open(on, { skills });
  const { messages } = await episode.start();
  const replies = [];
  for (const content of turns) replies.push((await episode.step({ role: 'assistant', content })).reply[0].content);
  const outcome = await episode.finish();
  return {
    messages,
    replies,
    outcome,
    codes: outcome.carry.skills.map(({ code }) => code),
    used: outcome.metrics['skills/used'],
  };
}

test.each([
  ['called', ['function f() { return 1 }\nf()'], ['function f() { return 1 }']],
  ['called before its declaration', ['f()\nfunction f() { return 1 }'], ['function f() { return 1 }']],
  ['an arrow in a fence, called a turn later', ['```js\nconst f = (x) => x\n```', 'f(1)'], ['const f = (x) => x']],
  ['never called', ['function f() { return 1 }'], []],
  ['called only in text', ['function f() {}\nif (false) f() // f()'], []],
  ['called, and threw', ['function f() { throw 1 }\nf()'], []],
  ['rewritten', ['function f() { return 1 }\nf()', 'function f() { return 2 }\nf()'], ['function f() { return 2 }']],
  [
    'rewritten wrongly',
    ['function f() { return 1 }\nf()', 'function f() { nope }\nf()'],
    ['function f() { return 1 }'],
  ],
])('a function that is %s', async (_name, turns, kept) => {
  expect((await play([], turns)).codes).toEqual(kept);
});

test('a given skill is in the prompt, runs in the shell, and counts as used only if it ran', async () => {
  const called = await play([DOUBLE], ['[21].map(globalThis["dou" + "ble"])']);
  expect(called).toMatchObject({ replies: ['[42]'], used: 1 });
  expect(called.messages[0]).toEqual({ role: 'system', content: DOUBLE.code });
  expect(await play([DOUBLE], ['print("double(1)")'])).toMatchObject({ used: 0, codes: [DOUBLE.code] });
  expect((await play([DOUBLE], [`${DOUBLE.code}\ndouble(1)`])).used).toBe(0);
});

test('watching a function changes neither what a turn prints nor the world', async () => {
  const turns = ['function f(n) { return n < 1 ? 0 : n + f(n - 1) }', 'f(4)', 'const g = () => 1', 'f(', ''];
  const plain = await environment.open(task);
  await plain.start();
  const replies = [];
  for (const content of turns) replies.push((await plain.step({ role: 'assistant', content })).reply[0].content);
  const watched = await play([], turns);
  expect(watched.replies).toEqual(replies);
  expect(watched.outcome).toMatchObject({ changes: [], metrics: { 'skills/ended_without_code': 1 } });
  await plain.finish();
});

test('with fixed names, the skill of each task’s solution solves the next task of its scenario', async () => {
  const fixed = world({ naming: 'fixed' });
  const tasks = await fixed.tasks('train');
  for (let first = 0; first < 36; first += 3) {
    const solved = async (on, skills) =>
      play(
        skills,
        (await fixed.solve(on, { skills })).map(({ content }) => content),
        on,
        fixed,
      );
    const one = await solved(tasks[first], []);
    const two = await solved(tasks[first + 1], one.outcome.carry.skills);
    expect([one.outcome.success, one.used, two.outcome.success, two.used], tasks[first].id).toEqual([true, 0, true, 1]);
  }
});

test('retrieval goes by the wording, and not by the values', () => {
  const pay = { name: 'pay', instructions: ['Send 5 to Kai for "tea".'] };
  const note = { name: 'note', instructions: ['Write a note "rice" that says "Uma".'] };
  expect(retrieved([note, pay], 'Send 80 to Uma for "rice".')).toEqual([pay]);
  expect(retrieved([note, pay], 'Follow the band Uma.')).toEqual([]);
});

test('synthetic tasks are new, and a generator’s unsolvable, trivial and repeated ones are left out', async () => {
  const known = (await Promise.all(['train', 'dev', 'test'].map((split) => environment.tasks(split)))).flat();
  const made = await syntheticTasks(environment, 12, 1);
  expect(new Set([...known, ...made].map(({ data }) => data.instruction)).size).toBe(known.length + 12);

  const offers = [known.at(-1), made[0], made[0], made[1], made[2], made[3]];
  const flawed = {
    tasks: async (split) => (split === 'test' ? [known.at(-1)] : []),
    generate: async () => offers.shift(),
    solve: async (each) => (each === made[1] ? [] : environment.solve(each)),
    open: async (each) => ({
      ...(await environment.open(each)),
      ...(each === made[2] && { finish: async () => ({ success: true }) }),
    }),
  };
  expect(await syntheticTasks(flawed, 2, 1)).toEqual([made[0], made[3]]);
});
