import { expect, test } from 'vitest';
import { done, named } from '../../../src/envs/author';
import { fromDefinition } from '../../../src/envs/from-definition';

const NOTES = { titles: ['rent', 'milk'] };
const remove = {
  description: 'Delete a note.',
  parameters: {
    type: 'object',
    properties: { title: { type: 'string' } },
    required: ['title'],
    additionalProperties: false,
  },
  run({ title }, { state }) {
    state.notes.titles = state.notes.titles.filter((other) => other !== title);
    return `Left: ${state.notes.titles}`;
  },
};

const notes = (changes = {}) =>
  fromDefinition({
    tasks: (split) => [named({ id: split, data: { title: 'milk' } })],
    state: () => ({ notes: NOTES }),
    prompt: ({ task }) => `Delete ${task.title}.`,
    tools: { remove },
    grade({ task, state, carry }) {
      const success = !state.notes.titles.includes(task.title);
      return { reward: Number(success), success, carry };
    },
    ...changes,
  });

const task = { id: 'train', data: { title: 'milk' } };
const say = (content) => ({ role: 'assistant', content });
const call = (args, name = 'remove') => ({ ...say(''), toolCalls: [{ name, arguments: args }] });

async function started(environment = notes()) {
  const episode = await environment.open(task);
  await episode.start();
  return episode;
}

test('an episode opens, takes a call and is graded', async () => {
  const environment = notes();
  expect(await environment.tasks('train')).toEqual([task]);
  const episode = await environment.open(task, 'kept');
  expect(await episode.start()).toEqual({
    messages: [{ role: 'user', content: 'Delete milk.' }],
    tools: [{ name: 'remove', description: remove.description, parameters: remove.parameters }],
  });
  expect(await episode.step(call('{"title": "milk"}'))).toEqual({
    reply: [{ role: 'tool', content: 'Left: rent' }],
    done: false,
  });
  expect(await episode.step(say('Done.'))).toEqual({ reply: [], done: true });
  expect(await episode.finish()).toEqual({ reward: 1, success: true, checks: [], carry: 'kept' });
});

test.each([
  ['a malformed call', { ...say(''), malformed: 'the call is cut off' }, 'cut off'],
  ['a very long reason', { ...say(''), malformed: 'x'.repeat(9999) }, 'xxx'],
  ['cut-off arguments', call('{"title": "mi'), 'JSON object'],
  ['null arguments', call(null), 'JSON object'],
  ['a list of arguments', call(['milk']), 'JSON object'],
  ['an unknown tool', call({}, 'erase'), 'The tools are: remove'],
  ['a name that every object has', call({}, 'constructor'), 'unknown tool'],
  ['a missing argument', call({}), '"title" is missing'],
  ['a wrong type', call({ title: 3 }), 'expected string'],
  ['an extra argument', call({ title: 'milk', force: true }), 'force'],
])('%s is a short observation, and the episode goes on', async (_, action, cause) => {
  const episode = await started();
  const { reply, done } = await episode.step(action);
  expect({ reply, done }).toEqual({
    reply: [{ role: 'tool', content: expect.stringContaining(cause), isError: true }],
    done: false,
  });
  expect(reply[0].content.length).toBeLessThan(200);
  expect((await episode.step(call({ title: 'rent' }))).reply[0].content).toBe('Left: milk');
});

test('each call of a turn gets its own reply', async () => {
  const toolCalls = [call({}), call({ title: 'milk' })].flatMap((action) => action.toolCalls);
  const { reply } = await (await started()).step({ ...say(''), toolCalls });
  expect(reply.map((message) => message.isError)).toEqual([true, undefined]);
});

test('a tool can end the episode, and text can be answered', async () => {
  const tools = { remove: { ...remove, run: () => done('Bye.') } };
  const episode = await started(notes({ tools, onText: () => 'Use a tool.' }));
  expect(await episode.step(say('Hm.'))).toEqual({ reply: [{ role: 'user', content: 'Use a tool.' }], done: false });
  expect((await episode.step(call({ title: 'milk' }))).done).toBe(true);
});

test('episodes share no state, even when `state` hands each the same object', async () => {
  const environment = notes();
  const [one, beside] = [await started(environment), await started(environment)];
  await one.step(call({ title: 'milk' }));
  const later = await started(environment);
  const outcomes = await Promise.all([one, beside, later].map((episode) => episode.finish()));
  expect(outcomes.map(({ reward }) => reward)).toEqual([1, 0, 0]);
});

test('the definition cannot change a task', async () => {
  const spoil = (data) => {
    data.title = 'spoilt';
    return [];
  };
  const environment = notes({ state: spoil, solve: spoil });
  await environment.open(task);
  await environment.solve(task);
  expect(task.data.title).toBe('milk');
  expect(notes().solve).toBeUndefined();
});

test('an episode is used once', async () => {
  await expect((await notes().open(task)).step(say(''))).rejects.toThrow('not started');
  const [ended, graded] = [await started(), await started()];
  await expect(ended.start()).rejects.toThrow('used once');
  await ended.step(say(''));
  await graded.finish();
  for (const episode of [ended, graded]) await expect(episode.step(say(''))).rejects.toThrow('over');
});

test('a throw in the environment’s own code is not an observation or a reward', async () => {
  const broken = () => {
    throw new Error('broken');
  };
  const step = async (run) =>
    (await started(notes({ tools: { remove: { ...remove, run } } }))).step(call({ title: 'a' }));
  await expect(step(broken)).rejects.toThrow('broken');
  await expect(step(() => undefined)).rejects.toThrow('returned nothing');
  await expect((await started(notes({ grade: broken }))).finish()).rejects.toThrow('broken');
});

test('a tool that models could not call is refused at once', () => {
  expect(() => notes({ tools: { 'notes.remove': remove } })).toThrow('another name');
  expect(() => notes({ tools: { remove: { ...remove, parameters: 'string' } } })).toThrow('must be an object');
  const parameters = { type: 'object', properties: { title: { type: 'text' } } };
  expect(() => notes({ tools: { remove: { ...remove, parameters } } })).toThrow('not a usable JSON Schema');
});

test('teardown runs once, whether the episode is graded or fails', async () => {
  const seen = [];
  const broken = { remove: { ...remove, run: () => Promise.reject(new Error('broken')) } };
  const teardown = ({ id }) => seen.push(id);
  const [graded, failed] = [await started(notes({ teardown })), await started(notes({ teardown, tools: broken }))];
  await Promise.all([graded.finish(), graded.finish()]);
  expect(seen).toEqual(['train']);
  await expect(failed.step(call({ title: 'a' }))).rejects.toThrow('broken');
  expect(seen).toHaveLength(2);
  await failed.finish();
  expect(seen).toHaveLength(2);
});

test.each(['setup', 'tools'])('teardown runs when %s fails, and the first fault is reported', async (part) => {
  const seen = [];
  const teardown = ({ id }) => {
    seen.push(id);
    throw new Error('still open');
  };
  const environment = notes({ teardown, [part]: () => Promise.reject(new Error('broken')) });
  const [task] = await environment.tasks('train');
  await expect(environment.open(task)).rejects.toThrow('broken');
  expect(seen).toEqual(['train']);
});

test('two tasks with one id are refused', async () => {
  const tasks = () => [1, 2].map((data) => named({ id: 'twin', data }));
  await expect(notes({ tasks }).tasks('dev')).rejects.toThrow('Two tasks of dev have the id "twin"');
});
