/** A user's own environment, from her text to graded episodes. */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import * as author from '../../../src/envs/author';
import { ownEnvironment } from '../../../src/envs/own';
import { Guest } from '../../../src/envs/own/guest';
import { asConfigured } from '../../../src/rl/rewards';
import { demonstrate } from '../../../src/rollout/scripted';
import { resolveConfig } from '../../../src/settings/resolve';
import { tinyChatFiles } from '../../support/tiny-chat';

const config = resolveConfig([{ model: 'tiny', rollout: { maxTurnTokens: 900, maxTokens: 4000 } }]);
const chat = createChatFormat(tinyChatFiles(), config.chat);
const say = (content) => ({ role: 'assistant', content });
const call = (name, args = {}) => ({ role: 'assistant', content: '', toolCalls: [{ name, arguments: args }] });

/** `parts` begin on line 7, and replace those above them. */
const file = (parts = '', top = '') => `import { defineEnvironment, done, mistake, openShell } from 'rehearse/env';
interface Task { n: number } ${top}
export default defineEnvironment<Task>({
  tasks: (split: string) => [{ n: split.length, secret: 'swordfish' }],
  prompt: ({ task }) => 'Say ' + task.n,
  rewards: { right: ({ task, answer }) => answer === String(task.n) },
  ${parts}
});`;
const load = (text, name = 'mine.ts') => ownEnvironment({ file: name, text });

async function play(environment, ...script) {
  const [task] = await environment.tasks('train');
  return demonstrate({ task, script }, { environment, chat, limits: config.rollout });
}

test('named rewards are averaged, are checks and metrics, and are weighed by reward.parts', async () => {
  const environment = load(file("rewards: { right: ({ answer }) => answer === '5', brief: () => 0.5 },"));
  const played = await play(environment, say('5'));
  expect(played.outcome).toEqual({
    reward: 0.75,
    success: false,
    checks: [
      { name: 'right', passed: true },
      { name: 'brief', passed: false },
    ],
    metrics: { right: 1, brief: 0.5 },
  });
  expect(asConfigured(played, { ...config.reward, parts: 'right=2, brief=-1' }).outcome.reward).toBe(1.5);
  const lenient = load(file("rewards: { brief: () => 0.5 }, success: ({ answer }) => answer === '5',"));
  expect((await play(lenient, say('5'))).outcome.success).toBe(true);
  expect((await play(lenient, say('6'))).outcome.success).toBe(false);
});

test('a tool gets only arguments that fit, and a mistake of the model is an observation', async () => {
  const tool = "run: ({ n }) => (n < 0 ? mistake('too low') : n > 9 ? done('bye') : { twice: 2 * n })";
  const environment = load(file(`tools: { t: { description: 'd', parameters: { n: 'integer' }, ${tool} } },`));
  const { turns, stop } = await play(environment, ...['x', -1, 2, 10].map((n) => call('t', { n })));
  expect(turns.map(({ observation, failed }) => [observation, failed])).toEqual([
    [expect.stringContaining('wrong arguments for t'), true],
    ['Error: too low', true],
    ['{"twice":4}', false],
    ['bye', false],
  ]);
  expect(stop).toBe('done');
});

test.each([
  ['\n\nnull.x', /^mine\.ts:9: in rewards\.r: TypeError.*\n {2}9 \| null\.x/],
  ["throw 'no'", /^mine\.ts:7: in rewards\.r: no/],
  ['throw { code: 4 }', /^mine\.ts:7: in rewards\.r: it threw \{"code":4\}/],
  ['return NaN', /^mine\.ts:7: in rewards\.r: it must return a finite number.*NaN/],
  ['', /^mine\.ts:7: .*returned nothing/],
  ['for (;;);', /^mine\.ts:7: .*instruction budget/],
  ["const a = []; for (;;) a.push('x'.repeat(1e6) + a.length)", /^mine\.ts:7: .*memory budget/],
  ['const f = () => f() + 1; f()', /^mine\.ts:7: .*stack budget/],
  ['[1].forEach(async () => null.x); return 0', /^mine\.ts:7: in rewards\.r: TypeError/],
  ['return new Promise(() => {})', /never settles/],
])('a reward that does %j is a fault with her line, never a zero', async (body, message) => {
  const played = await play(load(file(`rewards: { r() { ${body} } },`)), say('5'));
  expect(played).toEqual({ task: expect.anything(), fault: expect.stringMatching(message) });
});

test.each([
  [file('solve: (,'), /^mine\.ts:7: SyntaxError/],
  [file('', '\nlet a; let a;'), /^mine\.ts:3: SyntaxError/],
  [file('', "\nimport fs from 'node:fs'; fs.x;"), /^mine\.ts:3: .*"node:fs" cannot be imported/],
  [file('reward: { r: () => 1 },', 'const x = { reward: 1 };'), /^mine\.ts:7: .*has no part "reward"/],
  [file('tools: [{ run() {} }],'), /^mine\.ts:7: .*tools must be an object/],
  [file('tools: {\nt() {} },'), /^mine\.ts:8: .*tools\.t needs a description/],
  [file("tools: { t: { description: '', run() {},\nparams: { f() {} } } },"), /^mine\.ts:8: .*has no part "params"/],
  [
    file("tools: {\nt: { description: '', parameters: { n: Number }, run() {} } },"),
    /^mine\.ts:8: .*parameters\.n cannot/,
  ],
  [file('tasks: [{ n: 1 }, { n: [{ most: 1 / 0 }] }],'), /task 1: it gave for "most" the number Infinity/],
  [file('tasks: () => [NaN],'), /^mine\.ts:7: in tasks: task 0: it gave the number NaN/],
  [file('tasks: Array(200_001),'), /there are 200001 tasks, and the limit is 200000/],
  [file('', "const big = []; for (;;) big.push('x'.repeat(1e6) + big.length);"), /memory budget.*fewer tasks/],
  [file('rewards: { success: () => 1 },'), /needs another name/],
  [file("tools: { t: { description: '', parameters: { n: 'int' }, run() {} } },"), /parameters\.n cannot be "int"/],
  [file('tasks: () => [new Set()],'), /^mine\.ts:7: in tasks: .*Set, which is not plain data/],
  [file('tasks: () => [{ wanted: /a/ }],'), /RegExp, which is not plain data/],
  [file('tasks: [],'), /no tasks to train on/],
  ['const x = 1', /exports no environment/],
])('a file that cannot be used is refused as bad input: %#', async (text, message) => {
  await expect(load(text).tasks('train')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('a BOM, a shebang and CRLF change no line number', async () => {
  const text = `\uFEFF#!/usr/bin/env node\n${file('prompt: () => null.x,')}`.replaceAll('\n', '\r\n');
  expect((await play(load(text))).fault).toMatch(/^mine\.ts:8: in prompt/);
});

test('episodes share nothing, not even top-level variables or prototypes', async () => {
  const onText = 'onText() { const seen = ++count + " " + [].spoilt; Array.prototype.spoilt = 1; return seen; },';
  const environment = load(file(onText, 'let count = 0;'));
  for (const _ of [1, 2]) {
    const { turns } = await play(environment, say('a'), say('b'));
    expect(turns.map(({ observation }) => observation)).toEqual(['1 undefined', '2 1']);
  }
});

test('her code has nothing of the host, and all that rehearse/env exports', async () => {
  const prompt = "prompt: () => [typeof process, typeof fetch, ...Object.keys(require('rehearse/env')).sort()].join(),";
  const { messages } = await play(load(file(prompt)));
  expect(messages[0].content).toBe(['undefined', 'undefined', ...Object.keys(author).sort()].join());
  const replies = "prompt: () => JSON.stringify([done('a'), mistake('b')]),";
  expect((await play(load(file(replies)))).messages[0].content).toBe(
    JSON.stringify([author.done('a'), author.mistake('b')]),
  );
});

test.each([
  ['new Set([1, { a: 2 }])', '[[...copy], [...copy][1] === [...given][1]]'],
  ['new Map([[{ k: 1 }, new Date(5)]])', '[[...copy.keys()], [...copy.values()][0].getTime()]'],
  [
    '{ u: undefined, n: [NaN, -0, 2n, , Infinity] }',
    '[Object.keys(copy), copy.n.map(String), 3 in copy.n, 1 / copy.n[1] < 0]',
  ],
  ['((a) => (a.self = [a, a], a))({})', '[copy.self[0] === copy, copy.self[1] === copy, copy.self === given.self]'],
  ['[/a/gi, Object(1)]', '[String(copy[0]), typeof copy[1], +copy[1]]'],
  ['new RangeError("no", { cause: [1] })', '[copy instanceof RangeError, copy.message, copy.cause]'],
  ['Int16Array.of(1, -2, 3).subarray(1)', '[[...copy], copy.byteOffset, copy.buffer === given.buffer]'],
  ['new (class A { a = 1; b() {} })()', '[copy, typeof copy.b]'],
  ['JSON.parse(`{"__proto__": {"a": 1}}`)', '[Object.keys(copy), copy.a]'],
  ['{ f() {} }', 'copy'],
  ['[new WeakMap()]', 'copy'],
])('her structuredClone of %s does what the standard one does', async (value, look) => {
  const body = `const given = ${value};
    try { const copy = structuredClone(given); return JSON.stringify([copy === given, ${look}]) }
    catch (error) { return error.name }`;
  const { messages } = await play(load(file(`prompt() { ${body} },`)));
  expect(messages[0].content).toBe(new Function(body)());
  expect(messages[0].content).toMatch(look === 'copy' ? /^DataCloneError$/ : /^\[false,/);
});

test('the model’s code cannot see her globals, and its endless loop is no fault', async () => {
  const onText =
    'async onText(code) { const { output, error } = await openShell().run(code); return error ?? output; },';
  const environment = load(file(onText, "globalThis.truth = 'swordfish';"));
  const codes = ['[typeof truth, typeof $serve, typeof task].join()', 'apis.host.result("1")', 'for (;;);'];
  const { turns } = await play(environment, ...codes.map(say));
  expect(turns.map(({ observation }) => observation)).toEqual([
    'undefined,undefined,undefined',
    'Error: there are no APIs here.',
    expect.stringContaining('instruction budget'),
  ]);
});

test('a number that is not finite reaches the model by its name', async () => {
  const environment = load(file("tools: { t: { description: 'd', run: () => ({ ratio: 1 / 0 }) } },"));
  expect((await play(environment, call('t'))).turns[0].observation).toBe('{"ratio":"Infinity"}');
});

test.each([
  ['a list', 'tasks: make(),', ''],
  ['a list beside a prompt with the word "this"', "tasks: make(), prompt: () => 'Read this. Then do this, now.',", ''],
  ['a variable', 'tasks: all,', 'const all = make();'],
  ['a function of a variable', 'tasks: () => all, challenge: () => all,', 'export const all = make();'],
])('an episode’s memory does not grow with tasks that are %s', async (_kind, tasks, top) => {
  async function sizeWith(count) {
    const make = `const make = () => Array.from({ length: ${count} }, (_, n) => ({ n, text: 'word '.repeat(40) + n }));`;
    const guest = await Guest.load({ file: 'mine.ts', text: file(tasks, make + top) });
    await guest.ask({ method: 'load', part: 'the file', read() {} });
    return [guest.size, (await guest.withoutTasks()).size];
  }
  const [[, few], [whole, many]] = [await sizeWith(10), await sizeWith(10_000)];
  expect(whole).toBeGreaterThan(few + 2e6);
  expect(many).toBeLessThan(1.5 * few);
});

test.each([
  ['tasks: all, prompt: () => all[9999].text,', 'const all = make();'],
  ['tasks: all, prompt: () => all[9999].text,', 'export const all = make();'],
  ['tasks: make(), prompt() { return this.tasks[9999].text },', ''],
  ["tasks: make(), prompt() { return this['tasks'][9999].text },", ''],
  ['tasks: make(), prompt() { return last(this) },', 'const last = ({ tasks }) => tasks[9999].text;'],
  ['tasks: make(), prompt() { const { tasks } = this; return tasks[9999].text },', ''],
  ['tasks: make(), prompt: () => make()[9999].text,', ''],
])('an episode can still reach the tasks, and use the memory that they left: %s %s', async (parts, top) => {
  const make = "const make = () => Array.from({ length: 10_000 }, (_, n) => ({ n, text: 'word ' + n }));";
  expect((await play(load(file(parts, make + top)))).messages[0].content).toBe('word 9999');
});

test('episodes that take turns keep what they stored where the tasks had been', async () => {
  const onText = `onText(text, { state }) {
    state.kept = [...(state.kept ?? []).slice(-1), Array.from({ length: 3000 }, (_, i) => text + i)];
    return state.kept.map((each) => each[0] + each[2999]).join();
  },`;
  const environment = load(file(`tasks: Array.from({ length: 10_000 }, (_, n) => ({ n })), ${onText}`));
  const [task] = await environment.tasks('dev');
  const [a, b] = [await environment.open(task), await environment.open(task)];
  for (const episode of [a, b]) await episode.start();
  const heard = [];
  for (const [i, text] of [...'uvwxyz'].entries()) heard.push((await [a, b][i % 2].step(say(text))).reply[0].content);
  expect(heard.slice(-2)).toEqual(['w0w2999,y0y2999', 'x0x2999,z0z2999']);
});

test('a file may have more than 100,000 tasks', { tags: 'slow' }, async () => {
  const environment = load(file("tasks: Array.from({ length: 120_000 }, (_, n) => ({ n, text: 'word ' + n })),"));
  const tasks = await environment.tasks('train');
  expect(tasks).toHaveLength(84_000);
  expect((await play(environment, say(String(tasks[0].data.n)))).outcome.reward).toBe(1);
});

test('one list is dealt out so that equal tasks stay in one split', async () => {
  const environment = load(file('tasks: Array.from({ length: 40 }, (_, i) => ({ n: i % 20 })),'));
  const splits = await Promise.all(['train', 'dev', 'test'].map((split) => environment.tasks(split)));
  expect(splits.map((tasks) => tasks.length)).toEqual([28, 6, 6]);
  expect(splits.map((tasks) => new Set(tasks.map(({ data }) => data.n)).size)).toEqual([14, 3, 3]);
});

test('the order desk pays in full only for the price of the returned item', async () => {
  const environment = load(readFileSync('examples/order-desk.ts', 'utf8'), 'order-desk.ts');
  const [{ id, returned }] = (await environment.tasks('train')).map(({ data }) => data);
  const rewardOf = async (...script) => (await play(environment, ...script)).outcome.reward;
  expect(await rewardOf(call('lookup', { id }), call('refund', { amount: returned.price }))).toBe(1);
  expect(await rewardOf(call('lookup', { id }), call('refund', { amount: returned.price + 1 }))).toBe(0.5);
  expect(await rewardOf(say('No.'))).toBe(0);
});

describe.each(['fix-function.ts', 'calendar.js'])('examples/%s', (name) => {
  test('its solution passes, and doing nothing earns nothing', async () => {
    const environment = load(readFileSync(`examples/${name}`, 'utf8'), name);
    for (const task of (await environment.tasks('dev')).slice(0, 10)) {
      const rewards = [];
      for (const actions of [await environment.solve(task), []]) {
        const episode = await environment.open(task);
        await episode.start();
        for (const action of actions) await episode.step(action);
        rewards.push((await episode.finish()).reward);
      }
      expect(rewards).toEqual([1, 0]);
    }
  });
});

test('the function as it was given does not pass the hidden tests', async () => {
  const environment = load(readFileSync('examples/fix-function.ts', 'utf8'));
  for (const task of await environment.tasks('dev')) {
    const episode = await environment.open(task);
    await episode.start();
    await episode.step(say(task.data.wrong));
    expect((await episode.finish()).success).toBe(false);
  }
});
