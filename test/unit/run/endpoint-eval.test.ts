import { describe, expect, test } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { NO_USAGE, withUsageIn } from '../../../src/endpoint/usage';
import { nodeServerAccess } from '../../../src/platform/node/server-access';
import { evaluateEndpoint } from '../../../src/run/endpoint-eval';
import { resolveConfig } from '../../../src/settings/resolve';
import { calls, FAILED_CALL, fails, KEY, MODEL, mockEndpoint, says } from '../../support/mock-endpoint';
import { mockOpenEnv } from '../../support/mock-servers';
import { rehearse } from '../../support/outside';

const USAGE = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
const PRICES = { inputPrice: 2, cachedInputPrice: 0.5, outputPrice: 10 };
const using = ({ body }, usage = USAGE) => ({ body: { ...body, usage } });
/** It passes the two tasks behind door `a` in two turns, and fails the other two in one. */
const echo = ({ messages }) => says(messages.at(-1).content.replace('b', 'a'));

async function evaluated(respond, settings = {}, split = 'test') {
  const [mock, { url }] = [await mockEndpoint(respond), await mockOpenEnv()];
  const env = { name: 'openenv', url };
  const config = resolveConfig([
    { model: 'none', env, eval: { devTasks: 4, testTasks: 4 }, endpoint: mock.settings },
    settings,
  ]);
  const platform = { endpointKey: KEY, serverAccess: nodeServerAccess() };
  const events = {};
  for await (const event of evaluateEndpoint(
    { config, dataset: NO_DATA, platform, signal: new AbortController().signal },
    split,
  ))
    events[event.event] = event;
  return events;
}

test('a solved task costs what all tasks cost, over those solved', async () => {
  const events = await evaluated((body) => using(echo(body)), { endpoint: PRICES });
  expect(events.eval).toMatchObject({ tasks: 4, success: 0.5, metrics: { 'turns/mean': 1.5, faults: 0 } });
  expect(events.eval.metrics).not.toHaveProperty('entropy');
  // A request: 600 × 2 + 400 × 0.5 + 100 × 10 millionths.
  expect(events.cost).toEqual({
    event: 'cost',
    split: 'test',
    model: MODEL,
    solved: 2,
    tasks: 4,
    faults: 0,
    requests: 6,
    inputTokens: 6000,
    cachedInputTokens: 2400,
    outputTokens: 600,
    tokensPerSolved: 3300,
    cost: 0.0144,
    costPerSolved: 0.0072,
  });
});

test('each split is paid for alone', async () => {
  const { cost } = await evaluated((body) => using(echo(body)), {}, 'all');
  expect(cost).toMatchObject({ split: 'test', requests: 6 });
});

describe('what is not known is not zero', () => {
  test('with no prices', async () => {
    const { cost } = await evaluated((body) => using(echo(body)));
    expect(cost).toMatchObject({ tokensPerSolved: 3300, cost: null, costPerSolved: null });
  });

  test('with a reply that reports no tokens', async () => {
    const { cost } = await evaluated((body, number) => (number === 1 ? echo(body) : using(echo(body))), {
      endpoint: PRICES,
    });
    expect(cost).toMatchObject({ solved: 2, requests: 6, inputTokens: null, tokensPerSolved: null, cost: null });
  });

  test('with nothing solved', async () => {
    const { cost } = await evaluated(() => using(says('x')), { endpoint: PRICES });
    expect(cost).toMatchObject({ solved: 0, cost: 0.0096, tokensPerSolved: null, costPerSolved: null });
  });
});

test('a failed request is a fault, and a reply that was cut off is still paid for', async () => {
  const events = await evaluated(
    (body, number) => [fails(400), using(says('a', 'length'))][number] ?? using(echo(body)),
  );
  expect(events.eval).toMatchObject({ tasks: 2, metrics: { faults: 2 } });
  expect(events.cost).toMatchObject({ requests: 3, tasks: 2, faults: 2 });
  expect(events.warning.code).toBe('faults');
});

test('a task stays in the count when the provider cannot read the model’s call', async () => {
  const events = await evaluated(() => FAILED_CALL, { rollout: { maxTurns: 2 } });
  expect(events.eval).toMatchObject({ tasks: 4, success: 0, metrics: { 'turns/mean': 2, faults: 0 } });
  expect(events.cost).toMatchObject({ requests: 8, inputTokens: null });
});

test('a count of prompt tokens that does not grow is reported with the score', async () => {
  expect((await evaluated((body) => using(echo(body)))).warning.code).toBe('prompt-cut');
});

test('thinking that only the total counts is output', () => {
  const body = JSON.stringify({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 2, total_tokens: 50 } });
  expect(withUsageIn(body, NO_USAGE)).toMatchObject({ inputTokens: 10, outputTokens: 40 });
});

test.each([
  [{ endpoint: { inputPrice: 1 } }, 'needs both'],
  [{ reward: { judge: true } }, 'its own answers'],
  [{ endpoint: { model: 'other' } }, 'Set endpoint.model'],
])('%j is bad input', async (settings, words) => {
  await expect(evaluated(echo, settings)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(words),
  });
});

test('the command plays a user’s environment with its tools, and a broken call is the model’s mistake', async () => {
  const mock = await mockEndpoint(({ messages, tools }) =>
    using(calls(tools[0].function.name, messages.length > 2 ? '{}' : '{"i')),
  );
  const settings = `endpoint.url=${mock.url} endpoint.model=${MODEL} endpoint.inputPrice=2 endpoint.outputPrice=10 eval.testTasks=1 rollout.maxTurns=2`;
  const command = `eval --endpoint --env examples/order-desk.ts --episodes ${settings.replace(/\S+/g, '--set $&')}`;
  const { status, stdout } = await rehearse(command, { REHEARSE_API_KEY: KEY });
  expect(status).toBe(0);
  expect(stdout).toContain(
    'mock-1 solved 0 of 1 task, 0 left out, with 2 requests. In all: 2,000 tokens in and 200 out, costing 0.006.',
  );
  expect(stdout).toContain('must be a JSON object');
  expect(mock.requests[1].body.messages.at(-2).tool_calls[0].function.arguments).toBe('{}');
  expect(await rehearse(command)).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a key') });
});
