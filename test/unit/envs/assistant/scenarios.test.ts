/** @module-tag slow */
import { describe, expect, test } from 'vitest';
import { DEPLOYMENTS } from '../../../../src/envs/assistant/deployment';
import { environmentOf } from '../../../../src/envs/assistant/environment';
import { SCENARIOS } from '../../../../src/envs/assistant/scenarios';
import { WIDER } from '../../../../src/envs/assistant/scenarios/wider';
import { dataOf, play, playEdited, solutionOf, TASKS, taskOf, tasksOf, world } from './play';

async function namesWhere(scenarios: typeof WIDER, holds: (name: string) => Promise<boolean>) {
  const names = [];
  for (const { name } of scenarios) if (await holds(name)) names.push(name);
  return names;
}

describe.each([
  ['home', 'code'],
  ['home', 'tools'],
  ['office', 'code'],
  ['office', 'tools'],
] as const)('in %s, with %s', (deployment, actions) => {
  const environment = world({ deployment, actions });

  test('every reference solution passes without an error', async () => {
    for (const task of TASKS) {
      const { replies, checks, reward } = await play(environment, task, await solutionOf(environment, task));
      const faults = [...replies.filter((reply) => reply.isError), ...checks.filter((check) => !check.passed)];
      expect({ faults, reward }, task.id).toEqual({ faults: [], reward: 1 });
    }
  });

  test('ending the task at once passes none', async () => {
    const end = actions === 'code' ? 'apis.supervisor.complete_task()' : 'Done.';
    for (const task of TASKS) {
      expect(await play(environment, task, [end]), task.id).toMatchObject({ success: false, reward: 0, changes: [] });
    }
  });
});

test('there are 48 scenarios, and ten or more at each difficulty', () => {
  expect(new Set(SCENARIOS.all.map(({ name }) => name)).size).toBe(48);
  for (const level of [1, 2, 3]) {
    expect(SCENARIOS.all.filter(({ difficulty }) => difficulty === level).length).toBeGreaterThanOrEqual(10);
  }
});

/** Those of a reference solution, but for docs, logins and the supervisor. */
async function callsOf(task: (typeof TASKS)[number]) {
  const names = (await solutionOf(world({ actions: 'tools' }), task)).map((turn) => turn.toolCalls?.[0].name ?? '');
  return names.filter((name) => !/^(api_docs|supervisor)__|__login$/.test(name));
}

test('a third of the scenarios span several apps', async () => {
  const spanning = await namesWhere(SCENARIOS.all, async (name) => {
    return new Set((await callsOf(taskOf(name))).map((call) => call.split('__')[0])).size > 1;
  });
  expect(spanning.length).toBeGreaterThanOrEqual(SCENARIOS.all.length / 3);
});

test('several scenarios take 30 or more calls in every task', async () => {
  const long = await namesWhere(WIDER, async (name) => {
    for (const task of tasksOf(name)) if ((await callsOf(task)).length < 30) return false;
    return true;
  });
  expect(long).toEqual([
    'share-with-group',
    'file-old-mail',
    'block-strangers',
    'merge-playlists',
    'hide-payments',
    'shop-for-list',
  ]);
});

test('outside the core, only three scenarios depend on a house rule', async () => {
  const { home, office } = DEPLOYMENTS;
  const deployment = { ...home, rules: office.rules };
  const elsewhere = environmentOf({ deployment, scenarios: SCENARIOS.all, actions: 'code', briefing: false });
  const bound = await namesWhere(WIDER, async (name) => {
    return !(await play(elsewhere, taskOf(name), await solutionOf(world(), taskOf(name)))).success;
  });
  expect(bound).toEqual(['pay-invoices', 'note-to-todos', 'remind-owners']);
});

test('in the core, every solution for home fails in the office', async () => {
  const portable = await namesWhere(SCENARIOS.core, async (name) => {
    return (await play(world({ deployment: 'office' }), taskOf(name), await solutionOf(world(), taskOf(name)))).success;
  });
  expect(portable).toEqual([]);
});

test('a reference solution gets no value that the instruction leaves out', () => {
  for (const task of TASKS) {
    const { instruction, values } = dataOf(task);
    for (const value of Object.values(values)) expect(instruction, task.id).toContain(String(value));
  }
});

test('without its logins, a solution fails wherever the task starts logged out', async () => {
  const withoutLogins = (program: string) => program.replace(/^.*\.login\(.*$/gm, '');
  const failing = await namesWhere(SCENARIOS.all, async (name) => {
    return !(await playEdited(world(), taskOf(name), withoutLogins)).success;
  });
  expect(failing).toEqual(SCENARIOS.all.filter(({ loggedOut }) => loggedOut).map(({ name }) => name));
  expect(failing).toHaveLength(29);
});

test('reading only first pages fails many scenarios', async () => {
  const firstPage = (program: string) => program.replace('page++', 'page = 99');
  const failing = await namesWhere(WIDER, async (name) => {
    return !(await playEdited(world(), taskOf(name), firstPage)).success;
  });
  expect(failing.length).toBeGreaterThanOrEqual(12);
});

test.each([
  ['share-file', /f\.name === "[^"]+"/, (found: string) => found.replace('===', '!==')],
  ['file-old-mail', 'e.date <', () => 'e.date <='],
  ['file-old-mail', 'e.read &&', () => ''],
  ['prune-playlist', 's.plays <', () => 's.plays <='],
  ['settle-requests', 'r.amount <=', () => 'r.amount <'],
  ['postpone-overdue', 't.due < today', () => 't.due <= today'],
  ['order-cheapest', 'p.rating >=', () => 'p.rating >'],
  ['wishes-to-cart', 'p.price <', () => 'p.price <='],
  ['delete-duplicates', 'g.date >', () => 'g.date <'],
  ['spent-on', /, until: "[^"]+"/, () => ''],
  ['save-attachments', /, since: "[^"]+"/, () => ''],
  ['adopt-numbers', /, since: "[^"]+"/, () => ''],
  ['pay-invoices', '!e.read', () => 'true'],
  ['merge-playlists', /.*delete_playlist.*/, () => ''],
])('every task of %s notices a slip at %s', async (scenario, right, wrong) => {
  for (const task of tasksOf(scenario)) {
    const { success, replies } = await playEdited(world(), task, (program) => program.replace(right, wrong));
    expect({ success, error: replies[1].isError }, task.id).toEqual({ success: false, error: undefined });
  }
});
