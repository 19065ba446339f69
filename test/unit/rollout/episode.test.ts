import { expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { sequenceOf } from '../../../src/core/trajectory';
import { fromDefinition } from '../../../src/envs/from-definition';
import { rollOut } from '../../../src/rollout/episode';
import { episodeMetrics } from '../../../src/train/metrics';
import { TINY_TOKENS, tinyChatFiles } from '../../support/tiny-chat';

const chat = createChatFormat(tinyChatFiles(), { format: 'auto', thinking: false });
const bytes = (text) => [...new TextEncoder().encode(text)];
const said = (text, stop = TINY_TOKENS.end) => [...bytes(text), stop];

/** Plays these turns, token for token, against a tool that gives `reply`. The right answer is `yes`. */
async function play(turns, { reply = '42', ...limits } = {}) {
  const environment = fromDefinition({
    tasks: () => [],
    prompt: () => 'Well?',
    tools: {
      ask: {
        description: 'Ask.',
        parameters: { type: 'object', properties: { q: { type: 'string' } }, required: ['q'] },
        run: () => reply,
      },
    },
    grade: ({ answer }) => ({ reward: Number(answer === 'yes'), success: answer === 'yes' }),
  });
  const requests = [];
  const world = {
    environment,
    chat,
    limits: { maxTurns: 4, maxTurnTokens: 32, maxReplyTokens: 64, maxTokens: 1000, ...limits },
  };
  const trajectory = await rollOut(
    { task: { id: 't', data: null }, key: 1, temperature: 1 },
    world,
    async (request) => {
      const tokens = Int32Array.from(turns[requests.push(request) - 1].slice(0, request.maxTokens));
      const logprobs = Float32Array.from(tokens, () => -1);
      return {
        tokens,
        logprobs,
        entropies: logprobs,
        stop: request.stopTokens.includes(tokens.at(-1)) ? 'stop' : 'length',
        version: 7,
      };
    },
  );
  return { ...trajectory, requests };
}

const trained = (trajectory) => [...sequenceOf(trajectory).targets].map((index) => trajectory.tokens[index]);

test('a turn goes on in the ids that were sampled, though the tokenizer would merge them', async () => {
  const first = said('<ask>search</ask>');
  expect(chat.write({ role: 'assistant', content: 'search' })).toHaveLength(2);
  const trajectory = await play([first, said('yes')]);
  const [one, two] = trajectory.requests.map(({ tokens }) => [...tokens]);
  expect(two.slice(0, one.length + first.length)).toEqual([...one, ...first]);
  expect([...trajectory.tokens]).toEqual([...two, ...said('yes')]);
  expect(trajectory).toMatchObject({ stop: 'done', version: 7, outcome: { reward: 1 } });
});

test('only sampled tokens are trained, whatever the tool replied', async () => {
  const turns = [said('<ask>x</ask>'), said('yes')];
  const [first, second] = [await play(turns, { reply: '42' }), await play(turns, { reply: '43' })];
  expect([trained(first), trained(second)]).toEqual([turns.flat(), turns.flat()]);
  expect(second.tokens).not.toEqual(first.tokens);
});

test('the second stop id finishes a turn and is trained', async () => {
  const trajectory = await play([said('yes', TINY_TOKENS.endOfText)]);
  expect(trajectory.turns[0].cut).toBe(false);
  expect(trained(trajectory).at(-1)).toBe(TINY_TOKENS.endOfText);
  expect(trajectory.outcome.reward).toBe(1);
});

test('a broken call is an observation, and the episode goes on', async () => {
  const trajectory = await play([said('<ask>never closed'), said('yes')]);
  expect(trajectory.turns.map(({ failed }) => failed)).toEqual([true, false]);
  expect(trajectory.outcome.reward).toBe(1);
});

test.each([1000, 200])('a huge reply is cut with a marker, leaving room to answer in %s tokens', async (maxTokens) => {
  const trajectory = await play([said('<ask>x</ask>'), said('yes')], {
    reply: 'word '.repeat(50_000),
    maxTokens,
    maxReplyTokens: 500,
  });
  const { content } = trajectory.messages.find(({ role }) => role === 'tool');
  expect(content).toMatch(/^word word.*\[.*\]$/s);
  expect(content.length).toBeLessThanOrEqual(500);
  expect(episodeMetrics([trajectory], [])['tools/cramped_ratio']).toBe(maxTokens === 200 ? 1 : 0);
  expect(trajectory.outcome.reward).toBe(1);
});

test('a full context and too many turns are named stops, and a prompt that leaves no room is a fault', async () => {
  const asking = Array(9).fill(said('<ask>x</ask>'));
  const opening = (await play(asking)).requests[0].tokens.length;
  expect(await play(asking)).toMatchObject({ stop: 'turns', turns: { length: 4 } });
  expect(await play(asking, { maxTokens: opening + 15 })).toMatchObject({ stop: 'context', turns: { length: 1 } });
  expect((await play(asking, { maxTokens: opening })).fault).toContain(`The prompt has ${opening} tokens`);
});

test('a right answer that ends at the limit keeps its reward', async () => {
  const opening = (await play([said('yes')])).requests[0].tokens.length;
  const trajectory = await play([said('yes')], { maxTokens: opening + 3 });
  expect(trajectory).toMatchObject({ turns: [{ cut: true }], outcome: { reward: 1 } });
  expect(trajectory.tokens).toHaveLength(opening + 3);
});
