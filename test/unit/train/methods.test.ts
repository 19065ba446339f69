/**
 * Each method, curriculum and teacher, through the real host.
 * @module-tag slow
 */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { runTraining } from '../../../src/run/jobs';
import { configOf } from '../../../src/settings/plan';
import { bundledSource } from '../../../src/store/bundled';
import { memoryStore } from '../../../src/store/memory-store';
import { CHECKOUT } from '../../support/server';
import { inProcessWorker, ofKind, runToy, testSuccess } from '../../support/toy-run';

const quiet = { eval: { every: 0, test: false } };
const metricsOf = (events) => ofKind(events, 'step').map(({ metrics }) => metrics);

test.each([
  { method: 'rloo' },
  { method: 'rloo', epochs: 2 },
  { method: 'dr-grpo' },
  { method: 'dapo', rollout: { maxTurns: 4 } }, // or two turns would count as overlong
  { method: 'gspo' },
  { method: 'ppo' },
  { stepCredit: 'salt' },
  { stepCredit: 'gigpo' },
  { method: 'grpo', stepCredit: 'gigpo' },
])('%j learns the toy task', async (settings) => {
  const [before, after] = testSuccess(await runToy({ ...settings, eval: { every: 0 } }));
  expect(after - before).toBeGreaterThanOrEqual(0.5);
});

test.each([
  { method: 'ppo' },
  { method: 'ppo', tuning: 'full' },
  { method: 'dapo', curriculum: 'adaptive' },
  { curriculum: 'hard' },
])('%j resumes to the same weights', async (settings) => {
  const store = memoryStore();
  const run = async (steps, options) =>
    (await runToy({ ...quiet, ...settings, tasksPerStep: 3, steps }, options)).at(-1).weightsSha256;
  const half = await run(2, { store });
  const whole = await run(4);
  expect(await run(4, { store })).toBe(whole);
  expect(half).not.toBe(whole);
});

test('the critic comes to expect the reward', async () => {
  const errors = metricsOf(await runToy({ ...quiet, method: 'ppo', reward: { offset: 1 }, steps: 12 })).map(
    (each) => each['critic/error'],
  );
  expect(errors[0]).toBeGreaterThanOrEqual(1);
  expect(errors.at(-1)).toBeLessThan(errors[0] / 2);
});

describe('a trained run as a teacher', async () => {
  const teacher = memoryStore();
  const warmStart = { demonstrations: 4, epochs: 80, learningRate: 0.01 };
  const rollout = { maxTurnTokens: 2 }; // room for a stop token, since a cut-off turn is not imitated
  await runToy({ ...quiet, steps: 0, warmStart, rollout }, { store: teacher });
  const taught = async (settings) =>
    runToy(
      { eval: { every: 0 }, seed: 2, teacher: { run: 'it' }, ...settings },
      { platform: { openRun: async () => teacher } },
    );

  test('teaches on-policy, though the rewards are shuffled', async () => {
    const [before, after] = testSuccess(await taught({ method: 'distill', reward: { shuffle: true } }));
    expect(after - before).toBeGreaterThanOrEqual(0.5);
  });

  test('teaches by its successful episodes', async () => {
    expect(testSuccess(await taught({ steps: 0, rollout, warmStart: { ...warmStart, source: 'teacher' } }))).toEqual([
      1,
    ]);
  });
});

test.each([
  [{ method: 'distill' }, /no teacher/],
  [{ teacher: { model: 'a/b' } }, /teacher would be ignored/],
  [{ method: 'ppo', stepCredit: 'salt' }, /Set stepCredit=none/],
  [{ method: 'sage' }, /needs an agent that writes functions/],
  [{ syntheticTasks: 3 }, /cannot make tasks/],
  [{ reward: { parts: 'f2=1' } }, /names "f2".*It has: .*reward/],
])('%j is refused', async (settings, message) => {
  await expect(runToy({ ...quiet, ...settings })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

describe('on the bundled assistant', () => {
  async function run(preset, settings, store = memoryStore()) {
    const events = [];
    const small = {
      backend: 'simd',
      tasksPerStep: '4',
      groupSize: '4',
      'eval.test': 'false',
      'eval.devTasks': '6',
      tracedGroups: '0',
    };
    const platform = {
      cores: 1,
      gpu: async () => undefined,
      spawnSimulator: () => inProcessWorker(buildEnvironment),
      openModel: async (name) => bundledSource(name, (path) => readFile(join(CHECKOUT, 'public', path))),
    };
    const job = { config: configOf({ preset, settings: { ...small, ...settings } }), dataset: NO_DATA, platform };
    await runTraining({ ...job, signal: new AbortController().signal, emit: (event) => events.push(event) }, store);
    return events;
  }

  test('sage chains tasks, pays for reuse, keeps its library over a resume, and evaluates with it', async () => {
    const [store, settings] = [
      memoryStore(),
      { 'env.naming': 'fixed', syntheticTasks: '0', 'warmStart.epochs': '2', tasksPerStep: '8' },
    ];
    await run('skills', { ...settings, steps: '1' }, store);
    const { skills: first } = (await store.checkpoint(1)).loop;
    const events = await run('skills', { ...settings, steps: '2' }, store);
    const [{ episodes, skills }, onDev] = ofKind(events, 'episodes');
    expect(first.length).toBeGreaterThan(0);
    expect(skills.map(({ name }) => name)).toEqual(expect.arrayContaining(first.map(({ name }) => name)));
    const [firsts, seconds] = [episodes.slice(0, 16), episodes.slice(16)];
    expect(firsts.filter(({ messages }) => messages[0].role === 'system')).toEqual([]);
    for (const [i, { messages }] of seconds.entries())
      if (messages[0].role === 'system')
        expect(firsts[i].messages.map(({ content }) => content).join()).toContain(messages[0].content);
    expect(episodes.some(({ trace }) => trace.reward === 2)).toBe(true);
    expect(onDev.episodes.some(({ messages }) => skills.some(({ code }) => code === messages[0].content))).toBe(true);
  });

  test('the preset sage starts without the house rules, calls its skills, and gains from RL', async () => {
    const sampled = { 'eval.temperature': '1', 'eval.devTasks': '108', 'eval.every': '6' };
    const events = await run('sage', { ...sampled, steps: '6', tasksPerStep: '16', groupSize: '8' });
    const [before, after] = ofKind(events, 'eval');
    expect(before.success).toBeLessThan(0.55);
    expect(before.metrics['skills/written']).toBeGreaterThan(0.8);
    expect(after.success - before.success).toBeGreaterThanOrEqual(0.15);
    expect(after.metrics['skills/used']).toBeGreaterThan(0.5);
  });

  test('turns are paid for their progress, which adds up to the share of checks', async () => {
    const episodesUnder = async (mode) =>
      ofKind(
        await run('assistant', { 'reward.mode': mode, steps: '1', tasksPerStep: '16', 'eval.every': '0' }),
        'episodes',
      )[0].episodes;
    const [byTurn, atEnd] = [await episodesUnder('turns'), await episodesUnder('checks')];
    expect(byTurn.map(({ reward }) => reward)).toEqual(atEnd.map(({ reward }) => reward));
    expect(atEnd.some(({ reward }) => reward > 0 && reward < 1)).toBe(true);
    const varies = ({ trace }) => new Set(trace.advantages).size > 1;
    expect([byTurn.some(varies), atEnd.some(varies)]).toEqual([true, false]);
  });
});
