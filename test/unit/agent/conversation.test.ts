import { resolve } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Conversation, openWorld } from '../../../src/agent/conversation';
import { AgentModel } from '../../../src/agent/model';
import { derivedSpec, specOf, withJob } from '../../../src/agent/spec';
import { NO_DATA } from '../../../src/core/dataset';
import { readDataset } from '../../../src/data';
import { buildEnvironment } from '../../../src/envs';
import { nodeServerAccess } from '../../../src/platform/node/server-access';
import { heldOutCarry } from '../../../src/rl/method';
import { METHODS } from '../../../src/rl/registry';
import { attempt } from '../../../src/rollout/episode';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { bundledPlatform, calling, jobOf, scriptedModel } from '../../support/agent';
import { QUESTIONS, SHOP } from '../../support/sql';

/** The tiny tokenizer takes a token for each byte. */
const ROOMY = { rollout: { maxTokens: 8000, maxTurnTokens: 200, maxReplyTokens: 400, maxTurns: 3 } };
const configOf = (preset, ...settings) => resolveConfig([presetSettings(preset), ...settings]);
const shop = readDataset([SHOP, QUESTIONS]);
const query = (text) => calling('sql', { query: text });

async function chatWith(config, turns, { dataset = NO_DATA, ...request } = {}) {
  const [model, notices] = [scriptedModel(config, turns), []];
  const world = await openWorld({ config, dataset, platform: {}, ...request });
  const conversation = new Conversation(model, world);
  const send = (text, options) => conversation.send(text, { onNotice: (notice) => notices.push(notice), ...options });
  return { model, world, conversation, notices, send };
}

const repliesIn = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

test.each(['search', 'assistant', 'skills'])(
  'in %s, a task’s message is played as eval plays the task',
  async (preset) => {
    const config = configOf(preset, { backend: 'simd' });
    const [model, environment] = [await AgentModel.load(jobOf(config)), buildEnvironment(config, NO_DATA)];
    const conversation = new Conversation(model, await openWorld({ config, dataset: NO_DATA, platform: {} }));
    const write = vi.spyOn(model, 'write');
    const contexts = () => write.mock.calls.splice(0).map(([tokens]) => [...tokens]);
    try {
      for (const task of (await environment.tasks('dev')).slice(0, 2)) {
        const act = (tokens, maxTokens, tools = []) => model.write(tokens, tools, { maxTokens });
        const world = { environment, chat: model.chat, limits: config.rollout };
        const { messages } = await attempt(task, world, act, heldOutCarry(METHODS[config.method], {}));
        const [expected, onNotice] = [contexts(), vi.fn()];
        await conversation.send(messages.find(({ role }) => role === 'user').content, { onNotice });
        expect(contexts()).toEqual(expected);
        expect(onNotice).not.toHaveBeenCalledWith(expect.stringContaining('cannot read'));
      }
      const onNotice = vi.fn();
      await conversation.send('Who is in Paris?', { onNotice });
      expect(onNotice).toHaveBeenCalledWith(expect.stringMatching(/cannot read .*"Paris"/));
    } finally {
      await model.close();
    }
  },
);

test('in the household, the bundled model runs an errand that is no task’s', async () => {
  const config = configOf('household', { backend: 'simd' });
  const [model, onNotice] = [await AgentModel.load(jobOf(config)), vi.fn()];
  try {
    const conversation = new Conversation(model, await openWorld({ config, dataset: NO_DATA, platform: {} }));
    const answer = await conversation.send('bring hat', { onNotice });
    expect(repliesIn(answer).slice(-2)).toEqual(['hall with hat', 'done']);
    expect(onNotice).not.toHaveBeenCalled();
  } finally {
    await model.close();
  }
});

describe('on a database', () => {
  const config = configOf('sql', ROOMY);

  test('a new question has the opening of training, which the spec gives too, and real rows', async () => {
    const { model, send } = await chatWith(config, [query('SELECT 6 * 7')], { dataset: shop });
    const answer = await send('What is six sevens?');
    expect([repliesIn(answer), answer.stop]).toEqual([[expect.stringContaining('42')], 'answer']);
    const spec = await derivedSpec({ ...config, model: 'bundled:search-v1' }, bundledPlatform, shop);
    expect(spec).toMatchObject({
      system: expect.stringContaining('CREATE TABLE'),
      varies: false,
      stopsAtResult: false,
    });
    const opening = withJob(spec, [{ role: 'user', content: 'What is six sevens?' }]);
    expect(model.read[0]).toBe(model.chat.decode(model.chat.begin(opening, spec.tools)));
  });

  test('an adapter that was trained to stop at rows does so, unless a setting says otherwise', async () => {
    const turns = [query('SELECT nothing'), query('SELECT 1'), query('SELECT 2')];
    const request = { dataset: shop, header: { agent: { stopsAtResult: true } } };
    const stopping = await chatWith(config, turns, request);
    const answer = await stopping.send('One?');
    expect([answer.stop, repliesIn(answer).length]).toEqual(['done', 2]);
    await stopping.send('And two?');
    expect(stopping.model.read[2]).toContain(repliesIn(answer)[1]);
    const going = await chatWith(configOf('sql', ROOMY, { env: { stopAtRows: false } }), turns, request);
    expect((await going.send('One?')).stop).toBe('turns');
    expect(going.notices).toEqual([expect.stringContaining('used its 3 turns')]);
  });

  test('a follow-up is appended, until the context is full or the conversation is reset', async () => {
    const { model, send, conversation, notices } = await chatWith(config, ['First.'], { dataset: shop });
    await send('One?');
    await expect(send('long '.repeat(2000))).rejects.toThrow('has room for 8000');
    await expect(send('Dropped?', { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
    await send('Two?');
    expect(model.read[1].slice(model.read[0].length)).toMatch(/^First\.<\|im_end\|>\n<\|im_start\|>user\nTwo\?/);
    expect(notices).toEqual([]);
    await send('x'.repeat(7300 - model.read[0].length + 100));
    expect(notices).toEqual([expect.stringContaining('forgotten the earlier messages')]);
    expect(model.read[2]).not.toContain('One?');
    await conversation.reset();
    await send('One?');
    expect(model.read[3]).toBe(model.read[0]);
  });
});

test('a search for a new question ends with that question', async () => {
  const dataset = {
    questions: [{ question: 'Who wrote it?', answers: ['Ann'], split: 'train', scope: [0] }],
    passages: ['Ann wrote it.', 'Otters hold hands.'].map((text) => ({ title: '', text })),
  };
  const { send } = await chatWith(configOf('search-qa', ROOMY), [calling('search', { query: 'otters' })], { dataset });
  expect(repliesIn(await send('What do otters do?'))).toEqual(['Otters hold hands.\nQuestion: What do otters do?']);
});

describe('in a user’s own environment', () => {
  const own = (prompt) =>
    configOf('own', ROOMY, {
      env: {
        source: `export default {
          tasks: () => ['Ann', 'Bob', 'Cy'].map((name) => ({ name, wish: 'Please count for ' + name })),
          state: () => ({ count: 0 }),
          prompt: ${prompt},
          tools: {
            count: { description: 'Counts.', run: (_, { task, state }) => task.name + ' ' + ++state.count + ' ' + task.wish },
            crash: { description: 'Fails.', run() { throw new Error('broken tool'); } },
          },
          rewards: { counted: ({ state }) => state.count },
        };`,
      },
    });
  const count = calling('count', {});
  const WRAPPING = own(`({ task }) => 'Customer: ' + task.wish + ' (end)'`);
  const FILLING = own(`({ task }) => 'Where is ' + task.name + '?'`);

  test('her text takes the place of the sentence that the prompt wraps, and state lasts through follow-ups', async () => {
    const { model, send, conversation } = await chatWith(WRAPPING, [count, 'Ok.', count, 'Ok.', count]);
    expect(repliesIn(await send('Go on'))).toEqual(['Ann 1 Go on']);
    expect(model.read[0]).toContain('user\nCustomer: Go on (end)<');
    expect(repliesIn(await send('Again'))).toEqual(['Ann 2 Go on']);
    await conversation.reset();
    expect(repliesIn(await send('Customer: Please count for Cy (end)'))).toEqual(['Cy 1 Please count for Cy']);
  });

  test('a prompt that only fills a gap is replaced whole, in the world of the chosen task', async () => {
    const { model, send } = await chatWith(FILLING, [count], { task: '1' });
    expect(repliesIn(await send('Count!'))).toEqual(['Bob 1 Please count for Bob']);
    expect(model.read[0]).toContain('user\nCount!<');
    await expect(chatWith(FILLING, [], { task: '3' })).rejects.toThrow('no task "3"');
  });

  test('every episode is finished, after a fault too, and the chat goes on', async () => {
    const { world, send, conversation } = await chatWith(FILLING, [calling('crash', {}), count]);
    const [{ open }, finishes] = [world.environment, []];
    world.environment.open = async (...given) => {
      const episode = await open(...given);
      finishes.push(vi.spyOn(episode, 'finish'));
      return episode;
    };
    await expect(send('Crash!')).rejects.toThrow('broken tool');
    expect(repliesIn(await send('Count!'))).toHaveLength(1);
    await conversation.reset();
    expect(finishes.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  });

  test('a trusted file’s MCP server lasts through follow-ups, and no longer', { tags: 'slow' }, async () => {
    const source = `export default {
      mcp: { command: ${JSON.stringify(process.execPath)}, args: [${JSON.stringify(resolve('test/support/mcp-server.js'))}] },
      tasks: () => [1],
      prompt: () => 'Go.',
      rewards: { none: () => 0 },
    };`;
    const config = configOf('tools', ROOMY, { env: { file: resolve('mine.js'), source } });
    const read = [calling('read', {}), 'Ok.'];
    const turns = [calling('notes_add_one', { text: 'milk' }), 'Ok.', ...read, ...read];
    await expect(chatWith(config, turns, { platform: { serverAccess: nodeServerAccess() } })).rejects.toThrow(
      '--trust',
    );
    const { send, conversation } = await chatWith(config, turns, {
      platform: { serverAccess: nodeServerAccess(true) },
    });
    expect(repliesIn(await send('Note the milk.'))).toEqual(['Note 1 added.']);
    const { notes, pid } = JSON.parse(repliesIn(await send('Read it.'))[0]);
    expect(notes).toEqual(['milk']);
    await conversation.reset();
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
    expect(JSON.parse(repliesIn(await send('Read it.'))[0]).notes).toEqual([]);
    await conversation.reset();
  });

  test('a stored spec is used without the data, unless the settings name another job', async () => {
    const config = { ...WRAPPING, model: 'bundled:search-v1' };
    const agent = await derivedSpec(config, bundledPlatform, NO_DATA);
    expect(agent.user).toEqual({ before: 'Customer: ', after: ' (end)' });
    const request = { platform: bundledPlatform, header: { config, agent }, readData: vi.fn(async () => NO_DATA) };
    expect(await specOf({ ...request, config })).toEqual(agent);
    expect(request.readData).not.toHaveBeenCalled();
    expect((await specOf({ ...request, config: { ...config, env: FILLING.env } })).user).toEqual({
      before: '',
      after: '',
    });
  });
});
