/** A warm start on solutions from random deployments shows how to act, and not which rules hold. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readChatFiles } from '../../../src/chat/read-files';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { HOUSE_RULES } from '../../../src/envs/assistant/deployment';
import { METHODS } from '../../../src/rl/registry';
import { simulatorApi } from '../../../src/rollout/simulator-api';
import { checkCombination } from '../../../src/settings/combinations';
import { planOf } from '../../../src/settings/plan';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { bundledSource } from '../../../src/store/bundled';
import { examplesFor } from '../../../src/train/examples';
import { CHECKOUT } from '../../support/server';

const chatFiles = await readChatFiles(
  await bundledSource(PRESETS.sage.model, (path) => readFile(join(CHECKOUT, 'public', path))),
);
const TASKS = await buildEnvironment(resolveConfig([PRESETS.sage]), NO_DATA).tasks('train');
const ONE_OF_EACH = TASKS.filter(({ id }) => id.endsWith('/1/1'));
const payment = TASKS.find(({ id }) => id.startsWith('pay-friend'));
const PAYMENTS = Array.from({ length: 90 }, (_, n) => ({ ...payment, id: `payment-${n}` }));

/** What a warm start on all these tasks imitates, and the episodes that it played for that. */
async function demonstrated(preset, tasks, settings = {}, build = buildEnvironment) {
  const config = resolveConfig([PRESETS[preset], settings]);
  const api = simulatorApi(build);
  api.open({ config, dataset: NO_DATA, chatFiles });
  const played = [];
  async function demonstrate(jobs) {
    const rollouts = await Promise.all(jobs.map((job) => api.demonstrate(job)));
    played.push(...rollouts);
    return rollouts;
  }
  const examples = await examplesFor(config, { simulator: { demonstrate }, method: METHODS[config.method] }, tasks);
  return { examples, played };
}

const visibilities = ({ played }) =>
  played.flatMap(({ messages }) => /visibility: "(\w+)"/.exec(messages[3].content)?.[1] ?? []);

test('demonstrations from random deployments are the same tokens whichever deployment is trained in', async () => {
  const inBoth = (preset) =>
    Promise.all(
      ['home', 'office'].map(
        async (deployment) => (await demonstrated(preset, ONE_OF_EACH, { env: { deployment } })).examples,
      ),
    );
  const [home, office] = await inBoth('sage');
  expect(home).toHaveLength(24);
  expect(office).toEqual(home);
  const [told, toldOtherwise] = await inBoth('skills');
  expect(toldOtherwise).not.toEqual(told);
});

test('they show each value of a rule about as often, and the preset skills shows only the true one', async () => {
  const shown = visibilities(await demonstrated('sage', PAYMENTS));
  expect(shown).toHaveLength(90);
  for (const value of HOUSE_RULES.visibility)
    expect(Math.abs(shown.filter((each) => each === value).length - 30), value).toBeLessThanOrEqual(12);
  expect(new Set(visibilities(await demonstrated('skills', PAYMENTS.slice(0, 12))))).toEqual(new Set(['friends']));
});

test('a chain stays in one deployment, so its second task passes by calling the first one’s skill', async () => {
  const { played } = await demonstrated('sage', TASKS.slice(0, 36));
  const seconds = played
    .slice(36)
    .map(({ turns, outcome }) => [turns.length, outcome.success, outcome.metrics['skills/used']]);
  expect(seconds).toEqual(Array(36).fill([2, true, 1]));
});

test('the seed decides a task’s deployment, and the method does not', async () => {
  const shown = async (settings) => visibilities(await demonstrated('sage', PAYMENTS.slice(0, 12), settings));
  const usual = await shown();
  expect(await shown({ method: 'grpo' })).toEqual(usual);
  expect((await shown({ seed: 2 })).toSorted()).not.toEqual(usual.toSorted());
});

test('an environment without other deployments never gives its own in their place', async () => {
  const build = (...inputs) => ({ ...buildEnvironment(...inputs), inRandomDeployment: undefined });
  await expect(demonstrated('sage', [payment], {}, build)).rejects.toThrow('has no other deployments');
});

test.each([
  ['search', {}, /The encyclopedia environment has no other deployments.*Set warmStart.deployments=same/],
  ['own', {}, /The own environment has no other deployments/],
  ['sage', { source: 'chats' }, /Only reference solutions can be played in other deployments/],
])('random deployments are refused in the preset %s with %j', (preset, warmStart, message) => {
  const config = resolveConfig([PRESETS[preset], { warmStart: { ...warmStart, deployments: 'random' } }]);
  expect(() => checkCombination(config)).toThrow(message);
});

test.each(['assistant', 'sage', 'skills'])('a run of the preset %s is shown and linked as that preset', (preset) => {
  expect(planOf(resolveConfig([PRESETS[preset]]))).toEqual({ preset, settings: {} });
});
