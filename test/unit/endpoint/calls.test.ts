/** An endpoint's reply and a served client's turn are read like a chat's message. */
import { expect, test } from 'vitest';
import { turnIn } from '../../../src/endpoint/reply';
import { actionSchema, messageFrom } from '../../../src/serve/wire';

const fromEndpoint = (message) => turnIn(JSON.stringify({ choices: [{ message }] })).toolCalls;
const fromClient = (message) => messageFrom(actionSchema.parse({ message }).message).toolCalls;
const call = { name: 'feed', arguments: { grams: 5 } };

test.each([
  { tool_calls: [{ id: 'a', type: 'function', function: { name: 'feed', arguments: '{"grams": 5}' } }] },
  { tool_calls: [call], function_call: call },
  { tool_calls: [{ name: 'feed', parameters: { grams: 5 } }] },
  { tool_calls: [], function_call: call },
  { toolCalls: [call] },
])('%j is one call', (message) => {
  expect(fromEndpoint(message)).toEqual([call]);
  expect(fromClient(message)).toEqual([call]);
});

test('broken arguments stay the model’s mistake, and arguments under an unknown key are refused', () => {
  const broken = { name: 'feed', arguments: '{"grams":' };
  for (const read of [fromEndpoint, fromClient]) {
    expect(read({ tool_calls: [{ function: broken }] })).toEqual([broken]);
    expect(() => read({ tool_calls: [{ name: 'feed', params: { grams: 5 } }] })).toThrow('"params" and no "arguments"');
  }
});
