import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test, vi } from 'vitest';
import { Stage } from '../../../src/check/stage';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { service } from '../../../src/library/service';
import { loadPolicy } from '../../../src/model/policy';
import { policySettings, startBackend } from '../../../src/run/session';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { bundledSource } from '../../../src/store/bundled';
import { memoryStore } from '../../../src/store/memory-store';

vi.mock('../../../src/run/session', { spy: true });

const config = resolveConfig([presetSettings('search')]);
const platform = {
  cores: 1,
  gpu: async () => undefined,
  openModel: async (name) => bundledSource(name, async (path) => new Uint8Array(await readFile(`public/${path}`))),
};
const store = memoryStore();
const home = { platform, find: async (run) => (run === 'saved' ? store : undefined), lock: async () => async () => {} };
const api = service(home, () => {});

/** In use, each agent has a process of its own. Here they take turns at the one backend. */
async function withAgent(request, use) {
  await api.loadAgent(request);
  const backend = await vi.mocked(startBackend).mock.results.at(-1)?.value;
  return use().finally(() => backend.dispose());
}

// Step 0 is the model as shipped, and step 1 has an adapter that garbles it.
beforeAll(async () => {
  const backend = await startBackend(config, platform);
  const policy = await loadPolicy(await platform.openModel(config.model), policySettings(config), backend, {
    episodes: 1,
  });
  const learner = await policy.learner.snapshot();
  await store.setHeader({ config, dataSha256: '' });
  await store.commit({ step: 0, learner, loop: {} }, [], []);
  const weights = learner.weights.map((_, i) => Math.sin(i));
  await store.commit({ step: 1, learner: { ...learner, weights }, loop: {} }, [], [0]);
  policy.dispose();
  await backend.dispose();
});

test('an agent acts as its checkpoint does in an episode', async () => {
  const environment = buildEnvironment(config, NO_DATA);
  const [task] = await environment.tasks('dev');
  const stage = new Stage(config, NO_DATA, platform, store);
  const { transcript } = await stage.play({ task: task.id, turns: [], agent: { step: 0, temperature: 0, draw: 0 } });
  await stage.close();

  const episode = await environment.open(task);
  const { messages: opening, tools } = await episode.start();
  const messages = [...opening];
  await withAgent({ run: 'saved', step: 0 }, async () => {
    for (let turn = 0, done = false; !done && turn < config.rollout.maxTurns; turn++) {
      const action = await api.reply(messages, { tools });
      const result = await episode.step(action);
      messages.push(action, ...result.reply);
      done = result.done;
    }
    expect((await api.reply(opening, { tools, maxTokens: 1 })).truncated).toBe(true);
  });
  const observed = (all) => all.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(observed(messages).length).toBeGreaterThan(0);
  expect(observed(messages)).toEqual(observed(transcript.messages));
  const last = (all) => all.findLast(({ role }) => role === 'assistant').content;
  expect(last(messages)).toBe(last(transcript.messages));

  expect(await withAgent({ run: 'saved' }, () => api.reply(opening, { tools }))).not.toEqual(messages[opening.length]);
});

test('a bad conversation is refused, and the agent goes on', async () => {
  await withAgent({ preset: 'search' }, async () => {
    const user = { role: 'user', content: 'who' };
    for (const [messages, options, cause] of [
      ['who', {}, 'must be a list of objects'],
      [[{ role: 'robot', content: '' }], {}, 'messages[0] needs a "role"'],
      [[user], { temperature: -1 }, 'options.temperature'],
      [[user, { role: 'assistant', content: '' }], {}, 'messages[1] is the assistant’s'],
      [[{ role: 'user', content: 'who '.repeat(400) }], {}, 'has room for 384'],
    ])
      await expect(api.reply(messages, options)).rejects.toThrow(cause);
    expect((await api.reply([user], {})).role).toBe('assistant');
  });
});

test.each([
  ['train', { run: 'saved' }, 'already a run'],
  ['train', {}, 'with the option run'],
  ['train', { run: 'new', steps: 3 }, 'no option "steps"'],
  ['train', { run: 'new', settings: { groupsize: 3 } }, 'Did you mean "groupSize"'],
  ['evaluate', { run: 'absent' }, 'no trained run "absent"'],
  ['evaluate', { split: 'valid' }, 'no split "valid"'],
  ['evaluate', { step: 1 }, 'needs a run'],
  ['loadAgent', { run: 'saved', step: 7 }, 'Choose one of: 0, 1'],
  ['loadAgent', { run: 'saved', step: 'best' }, 'never evaluated'],
  ['loadAgent', { run: 'saved', settings: { model: 'acme/other' } }, 'model is bundled:search-v1'],
])('%s refuses %j', async (call, request, cause) => {
  await expect(api[call](request)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(cause),
  });
});

test.each([
  ['train', { run: 'new' }, 'assistant'],
  ['evaluate', { run: 'saved' }, 'encyclopedia'],
  ['train', { run: 'new', preset: 'own' }, undefined],
])('%s with %j goes on, and warns if env.file is not read', async (call, request, environment) => {
  const events = [];
  const stopping = { ...home, read: () => Promise.reject(new Error('The settings were accepted.')) };
  const settings = { env: { file: 'mine.ts' } };
  await expect(service(stopping, (event) => events.push(event))[call]({ ...request, settings })).rejects.toThrow(
    'accepted',
  );
  const message = expect.stringContaining(`env.file is not read, because the environment is ${environment}.`);
  expect(events).toMatchObject(environment ? [{ event: 'warning', code: 'unused-setting', message }] : []);
});
