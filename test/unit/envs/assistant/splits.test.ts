import { expect, test } from 'vitest';
import { SPLITS } from '../../../../src/core/environment';
import { assistantCorpus } from '../../../../src/envs/assistant/corpus';
import { SCENARIOS } from '../../../../src/envs/assistant/scenarios';
import { splitTasks } from '../../../../src/envs/assistant/tasks';
import { dataOf, TASKS, world } from './play';

test.each([
  ['core', [72, 108, 216, 72], [12, 12, 12, 4]],
  ['all', [72, 108, 216, 72], [24, 24, 24, 24]],
  ['wider', [72, 108, 216, 72], [12, 12, 12, 20]],
] as const)('the splits of %s share no task, and reach every scenario', async (scenarios, sizes, kinds) => {
  const splits = await Promise.all(SPLITS.map((split) => world({ scenarios }).tasks(split)));
  const names = splits.map((tasks) => new Set(tasks.map((task) => dataOf(task).scenario)));
  const [train, dev, unseen, challenge] = names;
  expect(splits.map((tasks) => tasks.length)).toEqual(sizes);
  expect(names.map(({ size }) => size)).toEqual(kinds);
  expect([dev, unseen]).toEqual([train, train]);
  expect([...train, ...challenge].sort()).toEqual(SCENARIOS[scenarios].map(({ name }) => name).sort());

  const tasks = splits.flat();
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
  expect(new Set(tasks.map((task) => dataOf(task).instruction)).size).toBe(tasks.length);
  expect(new Set(tasks.map((task) => dataOf(task).seed)).size).toBe(tasks.length);
  expect(new Set(tasks.map(({ scenario }) => scenario)).size).toBe(tasks.length / 3);
});

test('a core task is the same among all scenarios, in the same split', async () => {
  const coreNames = SCENARIOS.core.map(({ name }) => name);
  for (const split of SPLITS) {
    const shared = (await world().tasks(split)).filter((task) => coreNames.includes(dataOf(task).scenario));
    expect(shared.length).toBeGreaterThan(0);
    expect(await world({ scenarios: 'core' }).tasks(split)).toEqual(expect.arrayContaining(shared));
  }
});

test('the deployment and the way of acting leave the tasks as they are', async () => {
  expect(await world({ deployment: 'office', actions: 'tools' }).tasks('train')).toEqual(TASKS.slice(0, 72));
});

test('a split refuses more scenarios than it can reach', () => {
  const tooMany = [...SCENARIOS.all, { ...SCENARIOS.core[0], name: 'one-more' }];
  expect(() => splitTasks(tooMany, 'train')).toThrow('The train split has 24 sets for 25 scenarios');
});

// Some scenarios have under 200 instructions and hold out 27, so a leak would show here.
test('the corpus has no held-out instruction', async () => {
  const heldOut = new Set<string>();
  for (const scenarios of ['core', 'all'] as const) {
    for (const split of ['dev', 'test', 'challenge'] as const) {
      for (const task of await world({ scenarios }).tasks(split)) heldOut.add(dataOf(task).instruction);
    }
  }
  const corpus = assistantCorpus();
  const instructions = [];
  for (let key = 1000; key < 1400; key++) instructions.push((await corpus(key)).messages[0].content);
  expect(new Set(instructions).size).toBeGreaterThan(300);
  expect(instructions.filter((instruction) => heldOut.has(instruction))).toEqual([]);
});
