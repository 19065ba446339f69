import { expect, test } from 'vitest';
import { z } from 'zod';
import { NO_DATA } from '../../../src/core/dataset';
import { ENVIRONMENTS } from '../../../src/envs/list';
import { environmentSha256 } from '../../../src/settings/fingerprints';
import { PRESETS } from '../../../src/settings/presets';
import { listSettings, resolveConfig } from '../../../src/settings/resolve';
import { runConfigSchema } from '../../../src/settings/schema';

test.each([
  [
    'resumable',
    /^(steps|backend|workers|data|env\.(file|url|sessions)|tracedGroups|keptCheckpoints|transcriptSteps|engine\..*|eval\.(every|test|testTasks)|rollout\.timeoutSeconds|endpoint\.(requestsPerMinute|concurrency|\w+Price))$/,
  ],
  [
    'fixedInBranch',
    // The first release made a branch with other columns, and then refused to train it.
    /^(model|revision|data|columns|tuning|baseWeights|curriculum|rollout\.max.*|eval\.(temperature|devTasks)|(lora|env|chat|warmStart)\..*)$/,
  ],
  [
    'shapesPrompts',
    /^(baseWeights|chat\.(format|thinking)|rollout\.max\w+|env\.(name|deployment|scenarios|actions|briefing|naming|collateral|results|passageWords))$/,
  ],
])('the settings of the first release that were %s still are, and no other of them is', (mark, paths) => {
  const released = listSettings().filter(({ path }) => RELEASED.includes(path));
  const marked = released.filter((setting) => setting[mark]).map(({ path }) => path);
  expect(marked.sort()).toEqual(RELEASED.filter((path) => paths.test(path)).sort());
});

const RELEASED = `backend baseWeights chat.format chat.thinking clip columns curriculum data endpoint.cachedInputPrice
endpoint.concurrency endpoint.inputPrice endpoint.model endpoint.outputPrice endpoint.requestsPerMinute
endpoint.url engine.cache engine.memoryMiB engine.microBatchTokens engine.threads env.actions env.briefing
env.collateral env.deployment env.file env.name env.naming env.observation env.passageWords env.results
env.scenarios env.sessions env.system env.taskIds.challenge env.taskIds.dev env.taskIds.test env.taskIds.train
env.url epochs eval.devTasks eval.every eval.temperature eval.test eval.testTasks groupSize keptCheckpoints kl
lora.alpha lora.rank method minibatches model optimizer.beta1 optimizer.beta2 optimizer.decayAfter
optimizer.epsilon optimizer.learningRate optimizer.maxGradNorm optimizer.warmupSteps optimizer.weightDecay
revision reward.judge reward.mode reward.offset reward.parts reward.shuffle rollout.maxReplyTokens
rollout.maxTokens rollout.maxTurnTokens rollout.maxTurns rollout.temperature rollout.timeoutSeconds seed
stepCredit steps syntheticTasks tasksPerStep teacher.model teacher.run tracedGroups trainTasks transcriptSteps
tuning warmStart.batchSize warmStart.demonstrations warmStart.epochs warmStart.learningRate warmStart.source
workers`.split(/\s/);

test('every setting has a description', () => {
  expect(listSettings().filter(({ description }) => description === '')).toEqual([]);
});

test.each(ENVIRONMENTS)('no other environment gives an option of $name another meaning', ({ options }) => {
  const { shape } = runConfigSchema.shape.env.unwrap();
  for (const [name, schema] of Object.entries(options(z)))
    expect(z.toJSONSchema(shape[name], { io: 'input' })).toEqual(z.toJSONSchema(schema, { io: 'input' }));
});

test('an environment has the fingerprint that exports of the first release carry', () => {
  expect(environmentSha256(resolveConfig([PRESETS.assistant]), NO_DATA)).toBe(
    '05498b788706f831cf159c438a4eb69580187c9fcfeeffcd3af5373f614f474c',
  );
});
