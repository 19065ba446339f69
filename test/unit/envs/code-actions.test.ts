/** A user's file with `actions: 'code'`: her tools in the model's shell, and the skills that it keeps. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ownEnvironment } from '../../../src/envs/own';
import { call, say } from '../../support/outside';

const file = (parts = '') => `import { done, mistake } from 'rehearse/env';
export default {
  actions: 'code',
  tasks: [{ secret: 'rye' }],
  state: () => ({ added: [] }),
  system: 'Be brief.',
  prompt: () => 'Add some.',
  tools: {
    add: {
      description: 'Add a\\n number.',
      parameters: { n: 'number' },
      run: async ({ n }, { state }) => (n < 0 ? mistake('too low.') : { count: state.added.push(n) }),
    },
    code: { description: 'A code.', run: () => '007' },
    broken: { description: '', parameters: { type: 'object', properties: { how: { enum: ['a', 'b'] } } }, run: () => null.x },
    stop: { description: 'Stop.', run: () => done() },
  },
  grade: ({ state }) => ({ reward: 1, success: true, changes: state.added.map(String), metrics: { mine: 1 } }),
  ${parts}
};`;
const environment = ownEnvironment({ file: 'mine.js', text: file() });

async function play(turns, carry, within = environment) {
  const episode = await within.open((await within.tasks('train'))[0], carry);
  const opening = await episode.start();
  const steps = [];
  for (const turn of turns) steps.push(await episode.step(typeof turn === 'string' ? say(turn) : turn));
  return { opening, steps, replies: steps.map(({ reply }) => reply[0].content), outcome: await episode.finish() };
}

test('the system message lists the tools as functions, and none is offered as a tool', async () => {
  const { opening } = await play([]);
  expect(opening.tools).toBeUndefined();
  const lines = opening.messages[0].content.split('\n');
  expect([lines[0], ...lines.slice(-4)]).toEqual([
    'Be brief.',
    'apis.tools.add({ n: number }) // Add a number.',
    'apis.tools.code() // A code.',
    'apis.tools.broken({ how?: "a" | "b" }) // ',
    'apis.tools.stop() // Stop.',
  ]);
});

test('each call runs once and returns data, and the code prints, counts and draws once', async () => {
  const { replies, outcome } = await play([
    'let turns = 0',
    'turns++; const drawn = [1, 2, 3].map(() => { const n = Math.random(); print(apis.tools.add({ n }).count); return n })',
    '[turns, apis.tools.code(), typeof task, drawn.map(String)]',
  ]);
  expect(replies[1]).toBe('1\n2\n3');
  expect(JSON.parse(replies[2])).toEqual([1, '007', 'undefined', outcome.changes]);
  expect(new Set(outcome.changes).size).toBe(3);
});

test.each([
  ['apis.tools.add({ n: -1 })', /^Error: too low\.$/],
  ['apis.tools.add({ n: "x" })', /^Error: wrong arguments for add/],
  ['apis.tools.add(3)', /takes one object/],
  ['apis.tools.ad()', /there is no apis.tools.ad. apis.tools has: add, code/],
  ['for (;;) apis.tools.code()', /may call tools 100 times/],
  ['Sure, here it is!', /SyntaxError/],
  [call('add', { n: 1 }), /write JavaScript/],
])('%j is the model’s mistake, and the next turn works', async (turn, error) => {
  const { steps, replies } = await play([turn, 'apis.tools.add({ n: 1 })']);
  expect(steps[0]).toEqual({
    reply: [{ role: 'user', content: expect.stringMatching(error), isError: true }],
    done: false,
  });
  expect(replies[1]).toBe('{"count":1}');
});

test('the code can catch a mistake but not a fault, and can do nothing after the end', async () => {
  const { steps, outcome } = await play([
    'try { apis.tools.add({ n: -1 }) } catch { apis.tools.add({ n: 5 }) } apis.tools.stop(); apis.tools.add({ n: 6 })',
  ]);
  expect([steps[0].done, outcome.changes]).toEqual([true, ['5']]);
  await expect(play(['try { apis.tools.broken() } catch {}'])).rejects.toThrow(/mine\.js:\d+: in tools\.broken/);
});

test('episodes that run together see nothing of each other', async () => {
  const all = await Promise.all(
    [1, 2, 3].map((n) => play([`for (const i of [1, 2]) apis.tools.add({ n: ${n} * i })`])),
  );
  expect(all.map(({ outcome }) => outcome.changes.join())).toEqual(['1,2', '2,4', '3,6']);
});

test('a function that ran is kept, and the next episode is shown it and can call it', async () => {
  const code = 'function twice(n) { apis.tools.add({ n }); apis.tools.add({ n }) }';
  const first = await play([`${code}\nfunction idle() {}\ntwice(1)`], { skills: [] });
  expect(first.outcome).toMatchObject({
    carry: { skills: [{ name: 'twice', code, instructions: ['Add some.'] }] },
    metrics: { mine: 1, 'skills/written': 1, 'skills/used': 0 },
  });
  const second = await play(['twice(4)'], first.outcome.carry);
  expect(second.opening.messages[0].content.endsWith(`already defined.\n${code}`)).toBe(true);
  expect(second.outcome).toMatchObject({ changes: ['4', '4'], metrics: { 'skills/written': 0, 'skills/used': 1 } });
});

test.each([
  ["actions: 'python',", /mine\.js:\d+: .*actions must be 'code' or 'tools'/],
  ["onText: () => 'Hi',", /mine\.js:\d+: .*would never be called/],
])('%s is refused', async (parts, cause) => {
  await expect(ownEnvironment({ file: 'mine.js', text: file(parts) }).tasks('train')).rejects.toThrow(cause);
});

test('the example’s solution writes a skill, and then reuses it', async () => {
  const pantry = ownEnvironment({ file: 'pantry.ts', text: readFileSync('examples/pantry.ts', 'utf8') });
  const [task] = await pantry.tasks('train');
  const solved = async (carry) => (await play(await pantry.solve(task, carry), carry, pantry)).outcome;
  const first = await solved({ skills: [] });
  expect(first).toMatchObject({ success: true, metrics: { 'skills/written': 1 } });
  expect(await solved(first.carry)).toMatchObject({
    success: true,
    metrics: { 'skills/written': 0, 'skills/used': 1 },
  });
});
