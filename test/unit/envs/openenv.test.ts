import { describe, expect, test, vi } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { resolveConfig } from '../../../src/settings/resolve';
import { actionOf, complains, mockOpenEnv, NEVER, seen } from '../../support/mock-servers';
import { call, outside, play, say } from '../../support/outside';

const at = ({ url }, env = {}, settings = {}) => outside({ name: 'openenv', url, ...env }, settings);
const always = (step, first = seen({ text: 'Go.' })) => ({ game: () => ({ first, step }) });
const refused = (words) => ({ name: 'InputError', message: expect.stringContaining(words) });

describe('an episode', () => {
  test('earns the sum of its rewards, and never shows metadata', async () => {
    const server = await mockOpenEnv();
    expect(await play(at(server), [say('a'), say('c')])).toEqual({
      opening: { messages: [{ role: 'user', content: 'a' }] },
      steps: [
        { reply: [{ role: 'user', content: 'c' }], done: false },
        { reply: [{ role: 'user', content: '' }], done: true },
      ],
      outcome: { reward: 1, success: true, checks: [] },
    });
    expect((await play(at(server), [say('a')])).outcome).toMatchObject({ reward: 0.25, success: false });
    expect(server.load.now).toBe(0);
  });

  test('shows several fields as JSON, or those that are chosen', async () => {
    const first = seen({ board: [1, 0], hint: null, note: 'x', metadata: { question: 'Why?', answer: '7' } });
    const server = await mockOpenEnv(always(undefined, first));
    const opening = async (env) => (await play(at(server, env), [])).opening.messages.map(({ content }) => content);
    expect(await opening({})).toEqual(['{"board":[1,0],"note":"x"}']);
    expect(await opening({ observation: 'metadata.question', system: 'Answer.' })).toEqual(['Answer.', 'Why?']);
    await expect(opening({ observation: 'bord' })).rejects.toMatchObject(refused('env.observation'));
  });

  test('sends the code of a fenced turn to a field named code', async () => {
    const action = actionOf({ code: { type: 'string' } });
    const server = await mockOpenEnv({ ...always(() => seen({ stdout: '1' })), action });
    await play(at(server), [say('First:\n```python\nprint(1)\n```\n```text\n1\n```')]);
    expect(server.heard[1]).toEqual({ code: 'print(1)' });
  });

  test('offers a structured action as a tool, and a refused one is the model’s mistake', async () => {
    const wrong = complains('VALIDATION_ERROR', 'Invalid message', { errors: [{ loc: ['column'], msg: 'Too high' }] });
    const action = actionOf({ column: { type: 'integer' } });
    const server = await mockOpenEnv({
      ...always(({ column }) => (column > 6 ? wrong : seen({ row: 0 }, true))),
      action,
    });
    const turns = [
      call('act', { column: 9 }),
      call('jump', {}),
      call('act', '{"col'),
      call('act', { column: 3 }),
      say('Bye'),
    ];
    const { opening, steps, outcome } = await play(at(server), turns);
    expect(opening.tools[0].parameters.properties).toEqual({ column: { type: 'integer' } });
    expect(steps[0].reply).toEqual([{ role: 'tool', content: 'Error: "column": Too high', isError: true }]);
    expect(steps.map(({ reply, done }) => [reply[0]?.isError, done])).toEqual([
      ...Array(3).fill([true, false]),
      [undefined, false],
      [undefined, true],
    ]);
    expect(server.heard.slice(1)).toEqual([{ column: 9 }, { column: 3 }]);
    expect(outcome.reward).toBe(1);
  });

  test('uses chat messages, tools, the verdict and the finish of a server that has them', async () => {
    const tools = [{ name: 'look', description: 'Look.', input_schema: { type: 'object' } }];
    const messages = [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Look.' },
    ];
    const step = ({ type }) => {
      if (type === 'finish') return seen({ messages: [], success: true }, 0.5, true);
      return seen({ messages: [...messages, say('Hm'), { role: 'user', content: 'No.', is_error: true }] });
    };
    const anyOf = [
      actionOf({ message: { anyOf: [{ type: 'string' }, { type: 'object' }] } }),
      actionOf({ type: { type: 'string', const: 'call_tool' }, tool_name: { type: 'string' } }),
      actionOf({ type: { type: 'string', enum: ['list_tools', 'finish'] } }),
    ];
    const server = await mockOpenEnv({ ...always(step, seen({ messages, tools })), action: { anyOf } });
    const { opening, steps, outcome } = await play(at(server), [say('Hm'), call('look', { far: true })]);
    expect(opening).toEqual({
      messages,
      tools: [{ name: 'look', description: 'Look.', parameters: { type: 'object' } }],
    });
    expect(steps.map(({ reply }) => reply)).toEqual(
      ['user', 'tool'].map((role) => [{ role, content: 'No.', isError: true }]),
    );
    expect(server.heard.slice(1)).toEqual([
      { message: 'Hm' },
      { type: 'call_tool', tool_name: 'look', arguments: { far: true } },
      { type: 'finish' },
    ]);
    expect(outcome).toMatchObject({ reward: 0.5, success: true });
  });
});

describe('with env.stepErrors=mistake', () => {
  const illegal = complains('EXECUTION_ERROR', 'That square is taken');

  test('an error raised in a step is read by the model, and the episode counts', async () => {
    const server = await mockOpenEnv(always(({ message }) => (message === 'a1' ? illegal : seen({}, 1, true))));
    const environment = at(server, { stepErrors: 'mistake' });
    const { steps, outcome } = await play(environment, [say('a1')]);
    expect(steps).toEqual([
      { reply: [{ role: 'user', content: 'Error: That square is taken', isError: true }], done: false },
    ]);
    expect(outcome).toMatchObject({ reward: 0, success: false });
    expect((await play(environment, [say('a1'), say('b2')])).outcome.reward).toBe(1);
    await expect(play(at(server), [say('a1')])).rejects.toThrow(/square is taken.*env.stepErrors=mistake/);
  });

  test('an error raised in grading is still a fault', async () => {
    const anyOf = [actionOf({ message: { type: 'string' } }), actionOf({ type: { enum: ['list_tools', 'finish'] } })];
    const server = await mockOpenEnv({ ...always(() => illegal, seen({ text: 'Go.', tools: [] })), action: { anyOf } });
    await expect(play(at(server, { stepErrors: 'mistake' }), [])).rejects.toThrow('EXECUTION_ERROR');
  });
});

describe('a fault is never a reward of zero', () => {
  const invalid = complains('VALIDATION_ERROR', 'Invalid message', { errors: [{ loc: ['board'], msg: 'Missing' }] });
  test.each([
    ['silence', () => NEVER, 'did not answer within 2 s'],
    ['a dropped connection', (_action, socket) => socket.terminate(), 'dropped the connection'],
    ['a crash', () => complains('EXECUTION_ERROR', 'KeyError'), 'EXECUTION_ERROR (KeyError)'],
    ['an observation that the server cannot build', () => invalid, 'VALIDATION_ERROR'],
    [
      'a tool that timed out',
      () => seen({ error: { error_type: 'timeout', message: 'Slow' } }),
      'could not run a tool',
    ],
    ['a reward that is no number', () => seen({}, 'high', true), 'its protocol does not have'],
    ['an end with no reward', () => seen({}, null, true), 'with no reward'],
  ])('%s', async (_name, step, words) => {
    const environment = at(await mockOpenEnv(always(step)), {}, { rollout: { timeoutSeconds: 2 } });
    const [task] = await environment.tasks('train');
    const episode = await environment.open(task);
    await episode.start();
    await episode.step(say('a')).catch(() => {});
    await expect(episode.finish()).rejects.toThrow(words);
    expect((await play(environment, [])).opening.messages).toHaveLength(1);
  });

  test('a full server names the setting to lower', async () => {
    const environment = at(await mockOpenEnv(), { sessions: 2 });
    const [task] = await environment.tasks('train');
    await (await environment.open(task)).start();
    await expect(play(environment, [])).rejects.toThrow('Lower env.sessions to 1');
  });
});

describe('tasks', () => {
  test('are seeds that no two splits share, where the server lists none', async () => {
    const environment = at(await mockOpenEnv(), {}, { trainTasks: 3, eval: { devTasks: 2, testTasks: 4 } });
    const splits = await Promise.all(['train', 'dev', 'test', 'challenge'].map((split) => environment.tasks(split)));
    expect(splits.map(({ length }) => length)).toEqual([3, 2, 4, 0]);
    expect(new Set(splits.flat().map(({ data }) => data.seed)).size).toBe(9);
  });

  test('are the server’s own where it lists them, and its test set never serves as dev', async () => {
    const environment = at(await mockOpenEnv({ splits: { train: 30, test_hard: 9, challenge: 1, valid: 2 } }));
    const indices = (await environment.tasks('train')).map(({ data }) => data.index);
    expect(indices).not.toEqual([...Array(30).keys()]);
    expect(indices.toSorted((a, b) => a - b)).toEqual([...Array(30).keys()]);
    expect((await environment.tasks('dev')).map(({ data }) => data.split)).toEqual(['valid', 'valid']);
    expect(await environment.tasks('test')).toEqual([]);
  });
});

describe('the address', () => {
  test('may be written as the WebSocket’s', async () => {
    const { url } = await mockOpenEnv();
    expect((await play(at({ url: `${url.replace('http', 'ws')}/ws` }), [say('a')])).outcome.reward).toBe(0.25);
  });

  test('is bad input if nothing runs there, or it holds a secret', async () => {
    const server = await mockOpenEnv();
    server.stop();
    await expect(at(server).tasks('train')).rejects.toMatchObject(refused('Check env.url'));
    for (const url of ['http://me:hunter2@localhost', 'http://localhost/?token=hunter2'])
      expect(() => at({ url })).toThrow(/^The setting "env.url" cannot be that\./);
  });

  test('is not contacted without leave, and is not ignored', async () => {
    const { url, requests } = await mockOpenEnv();
    const build = (name) => () => buildEnvironment(resolveConfig([{ model: 'none', env: { name, url } }]), NO_DATA);
    expect(build('openenv')).toThrow('is contacted only to');
    expect(build('assistant')).toThrow('would ignore env.url');
    expect(requests).toEqual([]);
  });

  test('gets the token, which no message repeats', async () => {
    const token = 'made-up-token-for-tests';
    const server = await mockOpenEnv({ ...always(() => complains('EXECUTION_ERROR', `Bad ${token}`)), token });
    await expect(at(server).tasks('train')).rejects.toMatchObject(refused('REHEARSE_SERVER_TOKEN'));
    vi.stubEnv('REHEARSE_SERVER_TOKEN', token);
    const environment = at(server);
    vi.unstubAllEnvs();
    await expect(play(environment, [say('a')])).rejects.toThrow('(Bad [token])');
  });
});
