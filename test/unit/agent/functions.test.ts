import { expect, test } from 'vitest';
import { workWith } from '../../../src/agent/functions';
import { resolveConfig } from '../../../src/settings/resolve';
import { calling, scriptedModel } from '../../support/agent';

const limits = { maxTurns: 4, maxTurnTokens: 100, maxReplyTokens: 60, maxTokens: 4000 };
const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
const SPEC = {
  system: 'Look up.',
  tools: [{ name: 'row', description: '', parameters }],
  user: { before: '', after: '' },
  limits,
};
const QUESTION = [{ role: 'user', content: 'Which?' }];
const ROWS = ['[]', 'one', 'long '.repeat(100)];
const functions = { names: ['row'], call: async (_, { n }) => ({ content: ROWS[n] }) };
const rows = (...ns) =>
  scriptedModel(
    resolveConfig([{ model: 'scripted' }]),
    ns.map((n) => calling('row', { n })),
  );

test('bad arguments never reach a function, and a long reply is cut only for the model', async () => {
  const model = rows('two', 2);
  const { messages, stop, answer } = await workWith(model, SPEC, QUESTION, functions, {});
  expect([stop, answer]).toEqual(['answer', 'Done.']);
  expect(messages.filter(({ role }) => role === 'tool')).toMatchObject([{ isError: true }, { content: ROWS[2] }]);
  expect(model.read[2]).not.toContain(ROWS[2]);
});

test('an agent that stops at a result goes on after an empty one, whoever runs its calls', async () => {
  const spec = { ...SPEC, stopsAtResult: true };
  expect(await workWith(rows(0, 1, 2), spec, QUESTION, functions, {})).toMatchObject({ stop: 'result', answer: 'one' });

  const [model, none] = [rows(0, 1, 2), { ...functions, names: [] }];
  let worked = await workWith(model, spec, QUESTION, none, {});
  while (worked.stop === 'calls') {
    const replies = worked.toolCalls.map((call) => ({ role: 'tool', content: ROWS[call.arguments.n] }));
    worked = await workWith(model, spec, [...worked.messages, ...replies], none, {});
  }
  expect([worked.stop, worked.answer, model.read.length]).toEqual(['result', 'one', 2]);
});

test('turns that were handed back count towards the limit', async () => {
  const turn = [calling('row', { n: 0 }), { role: 'tool', content: '[]' }];
  const model = rows(0, 0, 0);
  const worked = await workWith(model, SPEC, [...QUESTION, ...turn, ...turn, ...turn], functions, {});
  expect([worked.stop, model.read.length]).toEqual(['turns', 1]);
});
