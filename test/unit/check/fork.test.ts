/** A fork that changes nothing must be the episode that the run recorded. */
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Stage } from '../../../src/check/stage';
import { NO_DATA } from '../../../src/core/dataset';
import { turnTexts } from '../../../src/core/events';
import { readDataset } from '../../../src/data';
import { buildEnvironment } from '../../../src/envs';
import { nodeServerAccess } from '../../../src/platform/node/server-access';
import { runTraining } from '../../../src/run/jobs';
import { JOBS, PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { bundledSource, isBundledName } from '../../../src/store/bundled';
import { memoryStore } from '../../../src/store/memory-store';
import { memorySource, randomModel } from '../../support/random-model';
import { QUESTIONS, SHOP } from '../../support/sql';
import { tinyChatFiles } from '../../support/tiny-chat';
import { inProcessWorker } from '../../support/toy-run';

const { tokenizer, tokenizerConfig, generationConfig } = tinyChatFiles();
const tiny = memorySource({
  ...randomModel({ max_position_embeddings: 4096 }),
  'tokenizer.json': tokenizer,
  'tokenizer_config.json': tokenizerConfig,
  'generation_config.json': generationConfig,
});
const platform = {
  cores: 1,
  gpu: async () => undefined,
  spawnSimulator: () => inProcessWorker(buildEnvironment),
  openModel: async (name) =>
    isBundledName(name) ? bundledSource(name, async (path) => new Uint8Array(readFileSync(`public/${path}`))) : tiny,
};

/** Its replies are too long for the limit, and its synthetic tasks have ids that do not hold their keys. */
const ECHO = `import { defineEnvironment, named } from 'rehearse/env';
export default defineEnvironment({
  tasks: Array.from({ length: 10 }, (_, n) => ({ n })),
  generate: (key) => named({ id: 'fresh-' + key.toString(36) + '!', data: { n: key } }),
  prompt: ({ task }) => 'Say ' + task.n,
  onText: (text) => ('You said ' + text + '. ').repeat(20),
  rewards: { right: ({ task, answer }) => answer === String(task.n), short: ({ answer }) => 1 / (1 + answer.length) },
  success: ({ task, answer }) => answer === String(task.n),
  solve: (task) => [String(task.n)],
});`;

const boxes = Array.from({ length: 40 }, (_, box) => ({
  question: `box ${box}`,
  answers: ['red'],
  ctxs: [{ title: `${box}`, text: 'It is red.' }],
}));
const DATA = {
  passages: () => readDataset([{ name: 'boxes.json', bytes: new TextEncoder().encode(JSON.stringify(boxes)) }]),
  databases: () => readDataset([SHOP, QUESTIONS]),
};

/** Only the amount of work differs from the preset. */
async function trained(preset, settings) {
  const { environment } = JOBS[preset];
  const { warmStart, syntheticTasks, model, method } = resolveConfig([PRESETS[preset]]);
  const bundled = isBundledName(model);
  const config = resolveConfig(
    [
      PRESETS[preset],
      {
        backend: 'simd',
        workers: 1,
        steps: 1,
        tasksPerStep: 4,
        groupSize: 2,
        minibatches: 1,
        epochs: 1,
        tracedGroups: 0,
      },
      { eval: { every: 1, devTasks: 2, test: false } },
      { warmStart: { demonstrations: Math.min(warmStart.demonstrations, bundled ? 96 : 2) } },
      // After one pass over so few demonstrations, the model seldom writes a skill to fork with.
      method === 'sage' && { warmStart: { epochs: 3 } },
      syntheticTasks > 0 && { syntheticTasks: 48, trainTasks: 12 },
      !bundled && { rollout: { maxTurnTokens: 32, maxTokens: 2048 } },
      environment.origin === 'file' && { env: { source: ECHO }, syntheticTasks: 12 },
      settings,
    ].filter(Boolean),
  );
  const [dataset, store] = [environment.data ? DATA[environment.data.kind]() : NO_DATA, memoryStore()];
  await runTraining({ config, dataset, platform, signal: new AbortController().signal, emit: () => {} }, store);
  const episodes = (await store.events()).flatMap(({ event, step, split, episodes }) =>
    event === 'episodes' ? episodes.map((transcript, index) => ({ transcript, forkOf: { step, split, index } })) : [],
  );
  return { config, dataset, store, episodes };
}

async function expectForksToItself(stage, { transcript, forkOf }) {
  const { trace: _trace, ...recorded } = transcript;
  const turns = turnTexts(transcript);
  for (let kept = 0; kept < turns.length; kept++) {
    const fork = await stage.play({ task: recorded.task, turns: turns.slice(0, kept), forkOf });
    const end = recorded.messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []))[kept];
    expect(fork.transcript.messages).toEqual(recorded.messages.slice(0, end));
    expect(fork).toMatchObject({ over: false, diverged: false });
  }
  const whole = await stage.play({ task: recorded.task, turns, forkOf });
  expect(whole).toEqual({ transcript: recorded, over: true, cut: expect.any(Boolean), diverged: false });
}

test.each(Object.keys(PRESETS))(
  'every episode of the preset %s forks to its own transcript',
  { tags: 'slow' },
  async (preset) => {
    const property = fc.asyncProperty(fc.noBias(fc.nat()), async (seed) => {
      const { config, dataset, store, episodes } = await trained(preset, { seed });
      const training = episodes.filter(({ forkOf }) => forkOf.split === 'train').map(({ transcript }) => transcript);
      expect(training.length).toBe(8);
      if (config.syntheticTasks > 0) expect(training.some(({ task }) => /synthetic|fresh/.test(task))).toBe(true);
      if (config.method === 'sage') expect(training.some(({ messages }) => messages[0].role === 'system')).toBe(true);
      const stage = new Stage(config, dataset, platform, store);
      for (const episode of episodes) await expectForksToItself(stage, episode);
    });
    await fc.assert(property, { seed: 1, numRuns: isBundledName(PRESETS[preset].model) ? 1 : 2, endOnFailure: true });
  },
);

test('a fork keeps the cut replies of its past, gives a person whole ones, and says if the past went otherwise', async () => {
  const { config, dataset, store, episodes } = await trained('own', { rollout: { maxTurns: 2 } });
  const { transcript, forkOf } = episodes.find((each) => each.forkOf.split === 'train');
  const request = { task: transcript.task, turns: [turnTexts(transcript)[0], 'a', 'b'], forkOf };
  const { messages } = (await new Stage(config, dataset, platform, store).play(request)).transcript;
  expect(messages.slice(0, 3)).toEqual(transcript.messages.slice(0, 3));
  expect(messages.at(-1).content).toBe('You said b. '.repeat(20));

  const changed = resolveConfig([config, { env: { source: ECHO.replace('You said', 'I heard') } }]);
  const stage = new Stage(changed, dataset, platform, store);
  expect((await stage.play(request)).diverged).toBe(true);
  await expect(stage.play({ ...request, forkOf: { ...forkOf, step: 9 } })).rejects.toThrow(
    'no longer has this episode',
  );
});

test('an evaluation forks with its skills after its checkpoint is gone, and a branch finds the tasks of another seed', async () => {
  const config = resolveConfig([PRESETS.skills, { syntheticTasks: 1 }]);
  const environment = buildEnvironment(config, NO_DATA);
  const task = await environment.generate(123456);
  const { instruction } = task.data;
  const skills = [{ name: 'hello', code: 'function hello() { return 7 }', instructions: [instruction] }];
  const messages = [
    { role: 'system', content: skills[0].code },
    { role: 'user', content: instruction },
    { role: 'assistant', content: 'print(hello())' },
    { role: 'user', content: '7' },
  ];
  const store = memoryStore();
  await store.append([
    { event: 'episodes', step: 3, split: 'train', episodes: [], skills },
    { event: 'episodes', step: 3, split: 'dev', episodes: [{ task: task.id, messages }] },
  ]);
  const stage = new Stage(config, NO_DATA, platform, store);
  const request = { task: task.id, turns: ['print(hello())'] };
  for (const origin of [{ forkOf: { step: 3, split: 'dev' } }, { step: 3 }])
    expect((await stage.play({ ...request, ...origin })).transcript.messages).toEqual(messages);
});

test('an agent is not played from a checkpoint that is not finite', async () => {
  const [store, weights] = [memoryStore(), Float32Array.of(Number.NaN)];
  const learner = { weights, firstMoments: weights, secondMoments: weights, updates: 1 };
  await store.commit({ step: 1, learner, loop: {} }, [], []);
  const stage = new Stage(resolveConfig([PRESETS.assistant]), NO_DATA, platform, store);
  const [{ id }] = await stage.tasks('dev');
  const playing = stage.play({ task: id, turns: [], agent: { step: 1, temperature: 0, draw: 0 } });
  await expect(playing).rejects.toThrow('step 1 holds a number that is not finite');
});

test('an episode that faults shows what it printed before', async () => {
  const source = `export default {
    tasks: () => [1],
    prompt: () => 'Go.',
    rewards: { one() { console.log('so far', 1); throw new Error('no'); } },
  };`;
  const config = resolveConfig([PRESETS.own, { model: 'bundled:search-v1', env: { source } }]);
  const stage = new Stage(config, NO_DATA, { ...platform, serverAccess: nodeServerAccess() });
  await expect(stage.play({ task: 'dev-0', turns: ['a'] })).rejects.toThrow(
    /in rewards\.one: Error: no[\s\S]*Its console:\nso far 1$/,
  );
});
