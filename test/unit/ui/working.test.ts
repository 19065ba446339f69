/** The sums that Inspect shows are worked out here as a reader would, and must give what the learner used. */
import { expect, test } from 'vitest';
import { maxSampled } from '../../../src/core/config';
import { rewardUnder } from '../../../src/rl/method';
import { METHODS, STEP_CREDITS } from '../../../src/rl/registry';
import { rewardsToLearn } from '../../../src/rl/rewards';
import { ENDED_WITHOUT_CODE, USED_SKILL } from '../../../src/rl/sage';
import { resolveConfig } from '../../../src/settings/resolve';
import { estimateAdvantages } from '../../../src/train/advantage-estimate';
import { traceStep } from '../../../src/train/trace';
import { score } from '../../../src/ui/format';
import { advantagesByTurn } from '../../../src/ui/inspect/graph-layout';
import { advantageLines, rewardLine, surprisesIn } from '../../../src/ui/inspect/working';

/** Each letter is a turn of two tokens. */
function episode(path, paid, byTurn) {
  const reward = paid.reduce((a, b) => a + b);
  const metrics = { [USED_SKILL]: 1, [ENDED_WITHOUT_CODE]: Number(path.endsWith('d')) };
  const outcome = { reward, success: reward === 1, checks: [], metrics };
  const turns = [...path].map((letter, turn) => ({
    start: 1 + 3 * turn,
    logprobs: Float32Array.of(-0.5 - turn, -0.25),
    action: { content: letter },
    observation: letter,
    reward: byTurn ? paid[turn] : undefined,
  }));
  const chain = { place: 1, outcomes: [outcome, outcome] };
  return { task: { id: 't' }, tokens: new Int32Array(3 * path.length), turns, outcome, chain };
}

async function traced(settings, byTurn = false) {
  const config = resolveConfig([{ model: 'm', rollout: { maxTurns: 3, maxTurnTokens: 2 } }, settings]);
  const plays = [
    { ab: [0.5, 0.5], cab: [0, 0.25, 0.75], ad: [0.5, -0.25], e: [0] },
    { a: [1], bd: [0, 0] },
  ];
  const groups = plays.map((own) => ({
    trajectories: Object.entries(own).map(([path, paid]) => episode(path, paid, byTurn)),
  }));
  const scores = async (batch) =>
    batch.map(({ targets }) => ({
      logprobs: Float32Array.from(targets, (at) => -at / 7),
      values: Float32Array.from(targets, (at) => at / 9),
    }));
  const [method, stepCredit] = [METHODS[config.method], STEP_CREDITS[config.stepCredit]];
  const parts = {
    method,
    stepCredit,
    learner: { score: scores },
    teacher: { score: scores },
    simulator: { spell: async () => [] },
  };
  const rewarded = rewardsToLearn(groups, config.reward, 1, (each) => rewardUnder(method, each, maxSampled(config)));
  const estimate = await estimateAdvantages(config, parts, rewarded);
  const { episodes } = JSON.parse(
    JSON.stringify(await traceStep(config, parts, { step: 1, groups, rewarded, estimate })),
  );
  const traces = episodes.map(({ trace }) => trace);
  return { config, episodes, group: traces.slice(0, 4), surprises: surprisesIn(traces) };
}

const byHand = (formula) =>
  new Function(
    `return ${formula
      .replace(/ for [a-z ]+/g, '')
      .replaceAll('−', '-')
      .replaceAll('×', '*')}`,
  )();

const combinations = Object.entries(METHODS).flatMap(([method, { needs }]) =>
  (needs ? ['none'] : Object.keys(STEP_CREDITS)).map((stepCredit) => ({ method, stepCredit })),
);

test.each(combinations)(
  'every advantage of $method with stepCredit=$stepCredit can be worked by hand',
  async (settings) => {
    for (const [byTurn, offset] of [
      [false, 0],
      [true, 0],
      [false, 2],
      [true, 2],
    ]) {
      const { config, episodes, group, surprises } = await traced({ ...settings, reward: { offset } }, byTurn);
      for (const [index, trace] of group.entries()) {
        const { lines, unexplained } = advantageLines(group, index, config, surprises);
        const reward = rewardLine(episodes[index].reward, trace);
        expect(reward?.result ?? episodes[index].reward).toBe(trace.reward);
        expect(unexplained).toBeUndefined();
        for (const { formula, result } of [...lines, ...(reward ? [reward] : [])])
          expect(Math.abs(byHand(formula) - result), formula).toBeLessThan(0.005);
        const results = lines.filter(({ isReward }) => !isReward).map(({ result }) => result);
        const used = trace.turns.map((_, turn) => trace.advantages[2 * turn]);
        expect(results.length === 1 ? used.map(() => results[0]) : results.slice(-used.length)).toEqual(used);
      }
    }
  },
);

test('the reward of sage names its bonus and its penalty', async () => {
  const { group } = await traced({ method: 'sage' });
  expect([rewardLine(1, group[0]).formula, rewardLine(0.25, group[2]).formula]).toEqual([
    '1 + 1 for a reused skill',
    '0.25 − 1 for ending without code',
  ]);
});

test('a trace that was stored without the inputs of its step credit lists the advantages of its turns', async () => {
  const { config, group } = await traced({ method: 'dr-grpo', stepCredit: 'gigpo' });
  const stored = group.map(({ starts: _starts, plainAdvantages: _plain, ...rest }) => rest);
  expect(advantageLines(stored, 0, config, [])).toEqual({
    lines: [{ formula: '1 − 0.5625', result: 0.438 }],
    unexplained: advantagesByTurn(group[0]),
  });
});

test.each([
  [215 / 216, '99.5%'],
  [9999 / 10000, '99.99%'],
  [1 / 216, '0.5%'],
  [1, '100%'],
  [0, '0%'],
  [0.431, '43%'],
  [undefined, '–'],
])('a score of %s reads %s', (share, text) => {
  expect(score(share)).toBe(text);
});
