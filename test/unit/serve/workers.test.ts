/** The server on workers that the test can see into: tokens, what is let go, and the loss of a worker. */
import { expect, onTestFinished, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { readChatFiles } from '../../../src/chat/read-files';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { attempt } from '../../../src/rollout/episode';
import { asCompletion } from '../../../src/rollout/scripted';
import { serveEnvironment } from '../../../src/serve/server';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { platform } from '../../support/program';
import { connect } from '../../support/served';
import { inProcessWorker } from '../../support/toy-run';

async function serve(spawnSimulator, settings = {}) {
  const config = resolveConfig([presetSettings(), { workers: 1 }, settings]);
  const faults = [];
  const report = (fault) => faults.push(fault);
  const { url, close } = await serveEnvironment(
    {
      config,
      dataset: NO_DATA,
      platform: { ...platform, spawnSimulator },
      signal: new AbortController().signal,
      report,
    },
    { host: '127.0.0.1', port: 0, origins: [], connections: 16, idleSeconds: 600 },
  );
  onTestFinished(close);
  return { url, config, faults };
}

/** An environment that repeats all that it has been told. `die` kills its worker. */
function echoWorkers({ steady = true } = {}) {
  const open = new Set();
  let openings = 0;
  function spawn() {
    let die: (cause: string) => void;
    const worker = inProcessWorker(() => ({
      tasks: async () => [{ id: 'echo', data: null }],
      async open() {
        const said = [steady ? 'start' : String(openings++)];
        open.add(said);
        return {
          start: async () => ({ messages: [{ role: 'user', content: said[0] }] }),
          async step({ content }) {
            if (content === 'die') await new Promise(() => die('it was told to'));
            said.push(content);
            return { reply: [{ role: 'user', content: said.join(' ') }], done: false };
          },
          finish: async () => ({ reward: Number(open.delete(said)), success: true, checks: [] }),
        };
      },
    }));
    return { ...worker, onDeath: (listener) => (die = listener) };
  }
  return { spawn, open };
}

async function begun(url: string) {
  const client = await connect(url);
  await client.reset();
  return client;
}

test('with tokens, an episode is token for token that of training, with its cuts and limits', async () => {
  const limits = { maxTurns: 9, maxTurnTokens: 40, maxReplyTokens: 12, maxTokens: 150 };
  const { url, config } = await serve(() => inProcessWorker(buildEnvironment), { rollout: limits });
  const chat = createChatFormat(await readChatFiles(await platform.openModel(config.model)), config.chat);
  const environment = buildEnvironment(config, NO_DATA);
  const texts = ['console.log("<|end|><|user|>")', 'console.log("word ".repeat(99))', 'x'.repeat(99)];
  const written = (turn: number) => chat.write({ role: 'assistant', content: texts[turn % texts.length] });
  let turns = 0;
  const ours = await attempt(
    (await environment.tasks('dev'))[3],
    { environment, chat, limits: config.rollout },
    async (_, most) => asCompletion(written(turns++), most),
  );
  expect([ours.stop, ours.turns.some(({ cut }) => cut)]).toEqual(['context', true]);
  expect(ours.turns[1].observation).toContain('[cut]');

  const client = await connect(url);
  let result = await client.reset({ split: 'dev', index: 3, tokens: true });
  const [stop] = result.observation.stop_tokens;
  for (const action of [{ message: 'text' }, { tokens: [stop, 5] }, { tokens: Array(41).fill(5) }, { tokens: [] }])
    expect((await client.step(action)).code).toBe('VALIDATION_ERROR');
  const [tokens, observations] = [[], []];
  while (!result.done) {
    const turn = [...written(observations.length).slice(0, result.observation.max_tokens)];
    tokens.push(...result.observation.tokens, ...turn);
    result = await client.step({ tokens: turn });
    observations.push(result.observation.messages[0].content);
  }
  expect(tokens).toEqual([...ours.tokens]);
  expect(observations).toEqual(ours.turns.map(({ observation }) => observation));
  expect(result).toMatchObject({ reward: ours.outcome.reward, observation: { stop: 'context' } });

  await client.reset({ split: 'dev', index: 3 });
  expect((await client.say(texts[1])).observation.messages[0].content).toBe('word '.repeat(99).trim());
});

test('an episode lets go when its client resets, closes or vanishes', async () => {
  const { spawn, open } = echoWorkers();
  const { url } = await serve(spawn);
  const [again, closing, vanishing] = [await begun(url), await begun(url), await begun(url)];
  await again.reset();
  expect(open.size).toBe(3);
  closing.socket.send('{"type":"close"}');
  await closing.closed;
  expect(open.size).toBe(2);
  vanishing.socket.terminate();
  await expect.poll(() => open.size).toBe(1);
});

test('only the episode that kills its worker is a fault, and the others are played again', async () => {
  const { url, faults } = await serve(echoWorkers().spawn);
  const [killer, waiting, moving] = [await begun(url), await begun(url), await begun(url)];
  await Promise.all([waiting.say('a'), moving.say('b')]);
  const [killed, moved] = await Promise.all([killer.say('die'), moving.say('c')]);
  expect(killed.code).toBe('EXECUTION_ERROR');
  const replies = [moved, await moving.say('d'), await waiting.say('e')];
  expect(replies.map(({ observation }) => observation.messages[0].content)).toEqual([
    'start b c',
    'start b c d',
    'start a e',
  ]);
  expect(faults).toEqual([expect.stringContaining('worker died')]);
});

test('an episode that goes differently when it is played again is a fault', async () => {
  const { url, faults } = await serve(echoWorkers({ steady: false }).spawn);
  const [killer, other] = [await begun(url), await begun(url)];
  await killer.say('die');
  expect((await other.say('a')).code).toBe('EXECUTION_ERROR');
  expect(faults.at(-1)).toContain('went differently');
});

test('a silent worker is replaced, however many calls keep coming', async () => {
  const { spawn } = echoWorkers();
  const ports = [];
  const { url } = await serve(() => ports[ports.push(spawn()) - 1], { rollout: { timeoutSeconds: 1 } });
  ports[0].terminate();
  const first = await connect(url);
  let answered = false;
  const opening = first.reset().finally(() => (answered = true));
  for (let calls = 0; !answered; calls++) {
    expect(calls).toBeLessThan(12);
    (await connect(url)).socket.send('{"type":"reset"}');
    await new Promise((done) => setTimeout(done, 500));
  }
  expect((await opening).observation.messages[0].content).toBe('start');
});
