/**
 * Whatever a built-in environment can do in a run, a user's file can, through the command line.
 * @module-tag slow
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEY, MODEL, mockEndpoint, says } from '../../support/mock-endpoint';
import { rehearse, scratch } from '../../support/outside';
import { writeTinyModel } from '../../support/tiny-folder';

/** Gives a function that runs a command on `source`, with a tiny model. */
function programOn(source, settings) {
  const home = scratch();
  writeTinyModel(join(home, 'tiny'), { hidden_size: 64, max_position_embeddings: 2048 });
  writeFileSync(join(home, 'mine.js'), source);
  const small = { model: join(home, 'tiny'), backend: 'simd', workers: 1, engine: { threads: 1 }, groupSize: 2 };
  writeFileSync(join(home, 'small.json'), JSON.stringify({ ...small, ...settings }));
  return (command) =>
    rehearse(`${command.replace('RUN', join(home, 'run'))} --env ${home}/mine.js --config ${home}/small.json --json`, {
      REHEARSE_API_KEY: KEY,
    });
}

const ofKind = (events, kind) => events.filter(({ event }) => event === kind);
const episodesIn = (events, split) =>
  ofKind(events, 'episodes').flatMap((event) => (event.split === split ? event.episodes : []));

/** It has no solution. Each turn makes a quarter of the progress, whatever it says. */
const quiz = (parts = '') => `import { named } from 'rehearse/env';
const NUMBERS = { train: [1, 2], dev: [3, 4], test: [5, 6, 7, 8] };
export default {
  tasks: (split) => NUMBERS[split].map((n) => named({ id: 'q' + n, scenario: n < 7 ? 'low' : 'high', data: { n } })),
  generate: (key) => ({ n: 10 + (key % 1000) }),
  state: () => ({ turns: 0 }),
  system: ({ task }) => 'You are number ' + task.n + '.',
  prompt: () => 'Who are you?',
  onText: (_text, { state }) => 'Turn ' + ++state.turns,
  progress: ({ state }) => state.turns / 4,
  grade: ({ task, state, answer }) => ({
    reward: 0,
    success: state.turns > 0 && task.n < 8,
    checks: [{ name: 'spoke', passed: state.turns > 0, reason: state.turns + ' turns' }],
    metrics: { turns_taken: state.turns },
    answer: { question: 'Who are you?', given: 'I say ' + answer, accepted: ['number ' + task.n] },
  }),
  ${parts}
};`;
const ONE_STEP = { steps: 1, tasksPerStep: 4, rollout: { maxTurns: 2, maxTurnTokens: 4 } };

test('a file with no solve has system messages, checks, metrics, scenarios, turn rewards, a generator and a judge', async () => {
  const judge = await mockEndpoint(() => says('CORRECT'));
  const reward = { mode: 'turns', judge: true, parts: 'reward=1, semantic=2' };
  const run = programOn(quiz(), { ...ONE_STEP, syntheticTasks: 2, reward, endpoint: judge.settings });
  const { status, stderr, events } = await run('train --out RUN --episodes');
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('the preset tools') });

  // Two turns earn a half, and the judge's verdict 2.
  expect(ofKind(events, 'step')[0].metrics).toMatchObject({ faults: 0, reward: 2.5, semantic: 1, turns_taken: 2 });
  const trained = episodesIn(events, 'train');
  expect(new Set(trained.map(({ task }) => task.replace(/-\d+$/, '')))).toEqual(new Set(['q1', 'q2', 'synthetic']));
  expect(trained.find(({ task }) => task === 'q2')).toMatchObject({
    messages: { 0: { role: 'system', content: 'You are number 2.' } },
    checks: [{ name: 'spoke', passed: true, reason: '2 turns' }],
  });
  expect(ofKind(events, 'eval').findLast(({ split }) => split === 'test')).toMatchObject({
    success: 0.75,
    metrics: { sgc: 0.5 },
  });
  expect(judge.requests[0].body).toMatchObject({
    model: MODEL,
    messages: { 1: { content: expect.stringMatching(/"accepted":\["number \d+"\],"candidate":"I say/) } },
  });
});

const JUDGED = { reward: { judge: true } };

test.each([
  ['train --out RUN', '', { method: 'sage' }, "sage needs an agent that writes functions. Add actions: 'code'"],
  ['check', '', { method: 'sage' }, "Add actions: 'code'"],
  ['train --out RUN', 'grade: undefined, rewards: { one: () => 1 },', JUDGED, 'reward.judge needs a function grade'],
  ['check', 'grade: () => ({ reward: 0, success: false }),', JUDGED, 'The check failed: rewards'],
])('%s with %j and %j is refused', async (command, parts, settings, cause) => {
  const { settings: endpoint } = await mockEndpoint(() => says('CORRECT'));
  const { status, stderr } = await programOn(quiz(parts), { ...ONE_STEP, ...settings, endpoint })(command);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(cause) });
});

const SKILL = 'function f(){apis.tools.go()}';
const ERRAND = `import { done, named } from 'rehearse/env';
export default {
  actions: 'code',
  tasks: (split) => [1, 2].map((n) => named({ id: split + n, scenario: 'go', data: { split, n } })),
  prompt: () => 'Go.',
  tools: { go: { description: 'Go.', run: (_, { state }) => ((state.went = true), done()) } },
  rewards: { went: ({ state }) => state.went === true },
  solve: (_task, { carry }) => [carry.skills.length > 0 ? 'f()' : '${SKILL}f()'],
};`;

test('under SAGE the model writes a skill, uses it in the next task, and has it for held-out tasks', async () => {
  const run = programOn(ERRAND, {
    method: 'sage',
    tuning: 'full',
    steps: 1,
    tasksPerStep: 2,
    minibatches: 1,
    rollout: { maxTurns: 1, temperature: 0.3 },
    warmStart: { demonstrations: 2, batchSize: 2, epochs: 60, learningRate: 0.01 },
  });
  const { status, stderr, events } = await run('train --out RUN --episodes');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(ofKind(events, 'step')[0].metrics).toMatchObject({ success: 1, 'skills/written': 0.5, 'skills/used': 0.5 });
  const [before, after] = [episodesIn(events, 'test')[0], episodesIn(events, 'test').at(-1)];
  expect(before.messages[0].content).not.toContain(SKILL);
  expect(after).toMatchObject({
    success: true,
    messages: { 0: { content: expect.stringContaining(SKILL) }, 2: { content: 'f()' } },
  });
});
