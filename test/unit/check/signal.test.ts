/** The advice of a trial, on episodes that scripted turns really play. */
import { expect, test } from 'vitest';
import { episodeIn, signalIn } from '../../../src/check/signal';
import { done, mistake } from '../../../src/envs/author';
import { fromDefinition } from '../../../src/envs/from-definition';
import { attempt, NO_TOKENS, WITHOUT_TOKENS } from '../../../src/rollout/episode';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { call, say } from '../../support/outside';

const environment = fromDefinition({
  state: () => ({ looked: false, dialled: 0 }),
  prompt: () => 'Dial the number.',
  tools: {
    look: { description: '', run: (_, { state }) => Object.assign(state, { looked: true }) && '7' },
    dial: {
      description: '',
      parameters: { n: 'integer' },
      run: ({ n }, { state }) => (n < 0 ? mistake('no such line.') : Object.assign(state, { dialled: n }) && done()),
    },
  },
  rewards: { looked: ({ state }) => state.looked, right: ({ state }) => state.dialled === 7 },
});
const { rollout: limits } = resolveConfig([PRESETS.tools]);
const [LOOK, GIVE_UP] = [call('look', {}), say('No.')];
const RIGHT = [LOOK, call('dial', { n: 7 })];

function played(script) {
  const left = [...script];
  return attempt({ id: 'seven', data: {} }, { environment, chat: WITHOUT_TOKENS, limits }, async () => {
    const { stop = 'token', ...action } = left.shift();
    return { tokens: NO_TOKENS, stop, action, text: action.toolCalls?.[0].name ?? action.content };
  });
}

async function trialOf(scripts, { hasTools = true, preset = 'tools' } = {}) {
  const groups = await Promise.all(scripts.map((group) => Promise.all(group.map(played))));
  return { groups, hasTools, config: resolveConfig([PRESETS[preset]]) };
}

const adviceIn = (trial) => signalIn(trial).text.split('\n  - ').slice(1);
const malformed = { ...say('{'), malformed: 'the call is not JSON.' };

test.each([
  [[GIVE_UP], /the model calls no tool/],
  [[malformed, GIVE_UP], /cannot be read.*“Error: the call is not JSON.”/],
  [[{ ...malformed, stop: 'length' }, GIVE_UP], /cut off. Raise rollout.maxTurnTokens from 96/],
  [[call('dial', { number: 7 }), GIVE_UP], /wrong arguments.*“Error: wrong arguments for dial: .*"n"/],
  [[call('ring', {}), GIVE_UP], /wrong name.*unknown tool/],
  [[call('dial', { n: -1 }), GIVE_UP], /reports a mistake, most often “Error: no such line.”/],
  [[LOOK, LOOK, LOOK], /runs out of turns. Raise rollout.maxTurns from 3/],
  [[LOOK, call('dial', { n: 8 })], /wrong result \(on right\)/],
])('the turns %j get their own advice, and no other', async (script, advice) => {
  const trial = await trialOf([[script, script]]);
  expect(signalIn(trial)).toMatchObject({
    status: 'fail',
    text: expect.stringContaining('passes 0 of 2 episodes, and rewards differ in 0 of 1 groups'),
  });
  expect(adviceIn(trial).filter((line) => line.startsWith('In 2 of the 2'))).toEqual([expect.stringMatching(advice)]);
});

test('an environment with no tools is not told that none was called', async () => {
  expect(adviceIn(await trialOf([[[GIVE_UP]]], { hasTools: false }))[0]).toContain('wrong result');
});

test.each([
  [[[[GIVE_UP], [GIVE_UP]]], 'No episode earns anything'],
  [[Array(2).fill([LOOK, GIVE_UP])], 'the same part of the reward (0.5)'],
  [[Array(2).fill(RIGHT), [[GIVE_UP], [GIVE_UP]]], 'always passed or always failed'],
])('equal rewards in %j are explained', async (scripts, words) => {
  expect(adviceIn(await trialOf(scripts))).toContainEqual(expect.stringContaining(words));
});

test('the commonest cause comes first, and its episode is shown', async () => {
  const trial = await trialOf([[[GIVE_UP], [LOOK, LOOK, LOOK], [LOOK, LOOK, LOOK]]]);
  expect(signalIn(trial)).toMatchObject({ status: 'warn', text: expect.stringContaining('partial rewards') });
  expect(adviceIn(trial)).toEqual([
    expect.stringMatching(/^In 2 of the 3 .*out of turns/),
    expect.stringMatching(/^In 1 of the 3 .*no tool/),
  ]);
  expect(episodeIn(trial).text).toMatch(
    /seven fails, and earns 0.5:\n {2}user> Dial.*\n {2}assistant> look\n {2}tool> 7/,
  );
});

test('a model that sometimes succeeds passes, and a success is shown', async () => {
  const trial = await trialOf([[[GIVE_UP], RIGHT]]);
  expect(signalIn(trial)).toMatchObject({ status: 'pass', text: expect.stringContaining('passes 1 of 2') });
  expect(episodeIn(trial).text).toContain('passes, and earns 1:');
});

test('tasks that are too easy, and a warm start still to come, are only warnings', async () => {
  const easy = await trialOf([[RIGHT, RIGHT]]);
  expect(signalIn(easy)).toMatchObject({ status: 'warn', text: expect.stringContaining('harder tasks') });
  expect(episodeIn(easy).text).toContain('passes');
  expect(signalIn(await trialOf([[[GIVE_UP]]], { preset: 'own' })).status).toBe('warn');
});
