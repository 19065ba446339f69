import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/core/errors';
import { distill } from '../../../src/rl/distill';
import { drGrpo } from '../../../src/rl/dr-grpo';
import { gigpo } from '../../../src/rl/gigpo';
import { grpo } from '../../../src/rl/grpo';
import { rewardUnder } from '../../../src/rl/method';
import { METHODS } from '../../../src/rl/registry';
import { asConfigured, rewardsToLearn, weightsOf } from '../../../src/rl/rewards';
import { rloo } from '../../../src/rl/rloo';
import { ENDED_WITHOUT_CODE, sage, USED_SKILL } from '../../../src/rl/sage';
import { salt } from '../../../src/rl/salt';
import { withNewSkills } from '../../../src/rl/skill-library';
import { sum } from '../../../src/rl/statistics';
import { withStepCredit } from '../../../src/rl/step-credit';
import { edgesOf } from '../../../src/rl/turn-graph';
import { returnsOf } from '../../../src/rl/turns';

const close = (value) => (Array.isArray(value) ? value.map(close) : expect.closeTo(value, 6));
const plain = (perToken) => perToken.map((group) => group.map((own) => [...own]));
const holds = (...property) => fc.assert(fc.property(...property), { seed: 1 });

const turnOf = (action, observation = 'ok') => ({ action, observation, logprobs: [0] });
/** Each letter is a turn of one token: that action, and an observation to go with it. */
const episode = (path, reward = 0) => ({
  turns: [...path].map((letter) => turnOf({ content: letter }, `saw ${letter}`)),
  outcome: { reward },
});
const paid = (rewards, reward = sum(rewards)) => ({
  turns: rewards.map((each) => ({ ...turnOf({ content: '' }), reward: each })),
  outcome: { reward },
});
const onEveryTurn = (group) => group.map(({ turns, outcome }) => turns.map(() => outcome.reward));
const credited = (credit, method, trajectories) =>
  plain(withStepCredit(credit, [{ trajectories }], method.advantages([{ trajectories }]), method.baseline))[0];

const quarters = fc.integer({ min: -8, max: 8 }).map((count) => count / 4);
const paths = fc.string({ unit: fc.constantFrom('a', 'b'), minLength: 1, maxLength: 7 });
const attempts = fc.array(fc.tuple(paths, quarters), { minLength: 2, maxLength: 6 });
const groups = attempts.map((all) => all.map(([path, reward]) => episode(path, reward)));

describe('SALT', () => {
  const salted = (...group) => salt(group, onEveryTurn(group));
  const sameEdge = (...turns) => new Set(edgesOf(turns.map((turn) => ({ turns: [turn] }))).flat()).size === 1;
  const call = (args, content = '', name = 'run') => turnOf({ content, toolCalls: [{ name, arguments: args }] });

  test('turns on one edge take their mean, and the rest keep their own', () => {
    expect(salted(episode('abc', 3), episode('abd', -1), episode('ae', 1), episode('b', -3))).toEqual([
      [1, 1, 3],
      [1, 1, -1],
      [1, 1],
      [-3],
    ]);
  });

  test('paths meet again after three like turns, and part at the next difference', () => {
    expect(salted(episode('xabcdey', 4), episode('zzabcdew', 2))).toEqual([
      [4, 4, 4, 4, 3, 3, 4],
      [2, 2, 2, 2, 2, 3, 3, 2],
    ]);
  });

  test('the start of an episode is not the same state as three like turns later in one', () => {
    expect(salted(episode('abc', 4), episode('xabc', 2))).toEqual([
      [4, 4, 4],
      [2, 2, 2, 2],
    ]);
  });

  test('an episode that goes round in a circle counts each time', () => {
    expect(salted(episode('aaaaa', 3), episode('aaaa', 0))).toEqual([
      [1.5, 1.5, 1.5, 2, 2],
      [1.5, 1.5, 1.5, 2],
    ]);
  });

  test('white space and reasoning make no other action', () => {
    expect(sameEdge(turnOf({ content: 'go north' }), turnOf({ content: ' go\n\tnorth ', reasoning: 'Hm.' }))).toBe(
      true,
    );
    expect(sameEdge(call({ code: 'a(); b()' }), call({ code: 'a();   b()' }, 'I will run this.'))).toBe(true);
  });

  test('nor do line breaks in the arguments of a call', () => {
    expect(sameEdge(call({ code: 'a(); b()' }), call({ code: '\na();\n\tb()\n' }))).toBe(true);
    expect(sameEdge(call({ lines: [{ text: 'a b' }] }), call({ lines: [{ text: 'a\r\nb ' }] }))).toBe(true);
  });

  test('other words, tools, arguments or observations make another edge', () => {
    expect(sameEdge(turnOf({ content: 'go north' }), turnOf({ content: 'gonorth' }))).toBe(false);
    expect(sameEdge(call({ code: 'a()' }), call({ code: 'a()' }, '', 'check'))).toBe(false);
    expect(sameEdge(call({ code: 'a()' }), call({ code: 'b()' }))).toBe(false);
    expect(sameEdge(call({ code: 'a\nb' }), call({ code: 'a\\nb' }))).toBe(false);
    expect(sameEdge(turnOf({ content: 'roll' }, '1'), turnOf({ content: 'roll' }, '6'))).toBe(false);
  });

  test('the sum over turns is unchanged', () => {
    holds(groups, (group) => {
      expect(sum(salted(...group).flat())).toBeCloseTo(sum(onEveryTurn(group).flat()), 10);
    });
  });

  test('a first turn common to all gets exactly zero', () => {
    holds(attempts, fc.constantFrom(grpo, drGrpo, rloo), (all, method) => {
      const group = all.map(([path, reward]) => episode(`s${path}`, reward));
      expect(credited(salt, method, group).map(([first]) => first)).toEqual(group.map(() => 0));
    });
  });

  test('a turn that no other took keeps its advantage, as do the three after it', () => {
    holds(groups, paths, paths, (group, before, after) => {
      const [own] = salted(episode(`${before}!${after}aaa`, 9), ...group);
      expect(own.slice(before.length, before.length + 4)).toEqual([9, 9, 9, 9]);
    });
  });

  test('credit reaches every token of its turn, and stays in its group', () => {
    const long = (path, reward) => {
      const { turns, outcome } = episode(path, reward);
      return { outcome, turns: turns.map((turn, i) => ({ ...turn, logprobs: Array(2 + i).fill(0) })) };
    };
    const two = [{ trajectories: [long('ab', 1), long('ac', 0)] }, { trajectories: [long('a', 4), long('d', 0)] }];
    expect(plain(withStepCredit(salt, two, drGrpo.advantages(two)))).toEqual([
      [
        [0, 0, 0.5, 0.5, 0.5],
        [0, 0, -0.5, -0.5, -0.5],
      ],
      [
        [2, 2],
        [-2, -2],
      ],
    ]);
  });
});

describe('GiGPO', () => {
  test('adds the discounted return, centred among the turns that start from one observation', () => {
    // Returns: 0.95, 1 | 0.9025, 0.95, 1 | 0, 0. From the task they average 0.6175, and after "a" 2/3.
    const group = [episode('ab', 1), episode('cab', 1), episode('ad', 0)];
    expect(credited(gigpo, drGrpo, group)).toEqual(
      close([
        [1 / 3 + 0.3325, 1 / 3 + 1 / 3],
        [1 / 3 + 0.285, 1 / 3, 1 / 3 + 1 / 3],
        [-2 / 3 - 0.6175, -2 / 3 - 2 / 3],
      ]),
    );
  });

  test('prefers the shorter of two successes', () => {
    expect(credited(gigpo, drGrpo, [episode('a', 1), episode('bc', 1)])).toEqual(close([[0.025], [-0.025, 0]]));
  });

  test('on grpo, standardises the returns as it does the rewards', () => {
    // Rewards 1, 1, 0 have the deviation 0.57735. Returns from the task: 0.95, 0.9025, 0, with the deviation 0.53530.
    const [pass, fail] = [1 / 3 / 0.57745, -2 / 3 / 0.57745];
    const near = (rows) => rows.map((row) => row.map((value) => expect.closeTo(value, 4)));
    expect(credited(gigpo, grpo, [episode('ab', 1), episode('cab', 1), episode('ad', 0)])).toEqual(
      near([
        [pass + 0.3325 / 0.5354, 2 * pass],
        [pass + 0.285 / 0.5354, pass, 2 * pass],
        [fail - 0.6175 / 0.5354, 2 * fail],
      ]),
    );
  });

  test.each(['loop', 'rloo', 'grpo', 'dr-grpo', 'dapo', 'gspo', 'sage'])(
    'on %s, the two terms of an episode of one turn are equal',
    (name) => {
      const trajectories = [episode('a', 10), episode('b', 0), episode('c', 4)];
      const [alone] = plain(METHODS[name].advantages([{ trajectories }]));
      expect(credited(gigpo, METHODS[name], trajectories)).toEqual(alone.map(([own]) => [expect.closeTo(2 * own, 5)]));
    },
  );

  test('what it adds sums to zero', () => {
    holds(groups, (group) => {
      expect(sum(gigpo(group, onEveryTurn(group)).flat())).toBeCloseTo(sum(onEveryTurn(group).flat()), 10);
    });
  });
});

describe('reward.offset', () => {
  const under = (offset, method, credit, trajectories) => {
    const rewarded = rewardsToLearn([{ trajectories }], { shuffle: false, offset }, 0);
    const own = method.advantages(rewarded);
    return plain(credit ? withStepCredit(credit, rewarded, own, method.baseline) : own)[0];
  };
  const atEnd = [episode('ab', 1), episode('cab', 1), episode('a', 0)];
  const byTurn = [paid([0.5, 0.5]), paid([0, 0.25, 0.75]), paid([0.25])];

  test.each(Object.keys(METHODS).filter((name) => METHODS[name].baseline))(
    'changes no advantage of %s, whatever the step credit and the lengths of the episodes',
    (name) => {
      for (const credit of [undefined, salt, gigpo])
        for (const group of [atEnd, byTurn])
          expect(under(10, METHODS[name], credit, group)).toEqual(close(under(0, METHODS[name], credit, group)));
    },
  );

  test('raises every advantage of reinforce by itself', () => {
    expect(under(10, METHODS.reinforce, undefined, byTurn)).toEqual([[11, 10.5], [11, 11, 10.75], [10.25]]);
  });
});

describe('SAGE', () => {
  const rewardOf = (trajectory) => rewardUnder(sage, trajectory, 0);
  const skillRewards = (outcomes) =>
    outcomes.map((outcome, place) => rewardOf({ outcome, chain: { place, outcomes } }));
  const outcome = (reward, used = 0, noCode = 0) => ({
    reward,
    success: reward === 1,
    metrics: { [USED_SKILL]: used, [ENDED_WITHOUT_CODE]: noCode },
  });

  test.each([
    [0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0],
    [0, 1, 0, 0, 1],
    [0, 1, 1, 0, 2],
    [1, 0, 0, 1, 0],
    [1, 0, 1, 1, 0],
    [1, 1, 0, 1, 1],
    [1, 1, 1, 2, 2],
  ])('outcomes %i and %i with use %i pay %i and %i, less 1 for ending without code', (r1, r2, used, first, second) => {
    for (const a of [0, 1])
      for (const b of [0, 1])
        expect(skillRewards([outcome(r1, 0, a), outcome(r2, used, b)])).toEqual([first - a, second - b]);
  });

  test('partial credit earns no bonus, nor does a skill used in the first task', () => {
    expect(skillRewards([outcome(0.5), outcome(1, 1)])).toEqual([0.5, 2]);
    expect(skillRewards([outcome(1), outcome(0.5, 1)])).toEqual([1, 0.5]);
    expect(skillRewards([outcome(1, 1), { reward: 1, success: true }])).toEqual([1, 1]);
  });

  test('each place in the chain is centred by itself, with no division', () => {
    const chains = [
      [outcome(1), outcome(1, 1)],
      [outcome(0), outcome(1, 1)],
      [outcome(1), outcome(0, 0, 1)],
    ];
    const places = [0, 1].map((place) => ({
      trajectories: chains.map((outcomes) => ({
        ...episode('a'),
        outcome: outcomes[place],
        chain: { place, outcomes },
      })),
    }));
    const rewarded = rewardsToLearn(places, { shuffle: false, offset: 0 }, 0, rewardOf);
    expect(plain(sage.advantages(rewarded))).toEqual([
      [[1], [-1], [0]],
      [[1], [1], [-2]],
    ]);
  });

  test('an episode outside a chain has its plain reward', () => {
    expect(rewardOf({ outcome: outcome(1, 1, 1) })).toBe(1);
  });
});

describe('the skill library of a run', () => {
  const skill = (name, code = 'v1', instructions = ['pay']) => ({ name, code, instructions });
  const ran = (success, ...skills) => ({ trajectories: [{ outcome: { success, carry: { skills } } }] });
  const numbered = (count) => Array.from({ length: count }, (_, i) => `n${i}`);

  test('takes skills only from episodes that succeeded', () => {
    const bare = { trajectories: [{ outcome: { success: true } }] };
    const steps = [ran(false, skill('a', 'v2'), skill('b')), bare, ran(true, skill('c'))];
    expect(withNewSkills([skill('a')], steps)).toEqual([skill('a'), skill('c')]);
  });

  test('a rewritten skill replaces the old, keeps its instructions, and leaves the old library as it was', () => {
    const library = [skill('a', 'v1', ['pay', 'owe']), skill('b')];
    const before = structuredClone(library);
    expect(withNewSkills(library, [ran(true, skill('a', 'v2', ['owe', 'send']))])).toEqual([
      skill('b'),
      skill('a', 'v2', ['pay', 'owe', 'send']),
    ]);
    expect(library).toEqual(before);
  });

  test('keeps the latest 16 instructions', () => {
    const [kept] = withNewSkills([skill('a', 'v1', numbered(16))], [ran(true, skill('a'))]);
    expect(kept.instructions).toEqual([...numbered(16).slice(1), 'pay']);
  });

  test('an instruction that comes again counts as the latest', () => {
    const [kept] = withNewSkills([skill('a', 'v1', numbered(16))], [ran(true, skill('a', 'v1', ['n0', 'pay']))]);
    expect(kept.instructions).toEqual([...numbered(16).slice(2), 'n0', 'pay']);
  });

  test('past 200 skills, drops the one that ran longest ago', () => {
    const full = numbered(200).map((name) => skill(name));
    const kept = withNewSkills(full, [ran(true, skill('n0'), skill('new'))]);
    expect(kept.map(({ name }) => name)).toEqual([...numbered(200).slice(2), 'n0', 'new']);
  });
});

describe('rewards by turn', () => {
  test('a return is the reward still to come', () => {
    expect(returnsOf(paid([0.5, -0.25, 1]))).toEqual([1.25, 0.75, 1]);
    expect(returnsOf(paid([0.5, -0.25, 1]), 0.5)).toEqual([0.625, 0.25, 1]);
    expect(returnsOf(episode('abc', 2))).toEqual([2, 2, 2]);
    expect(returnsOf(episode('', 2))).toEqual([]);
  });

  test('the first return is the whole reward, and each falls by what its turn was paid', () => {
    holds(fc.array(quarters, { minLength: 1 }), quarters, (rewards, total) => {
      const returns = returnsOf(paid(rewards, total));
      expect(returns[0]).toBe(total);
      expect(returns.slice(1).map((next, turn) => returns[turn] - next)).toEqual(rewards.slice(0, -1));
    });
  });

  test('each turn is compared by its return, and an episode that is over has none', () => {
    // Returns by turn: 1, 1, 0.25 | 0.5, 1, none | none, 0.75, none.
    const trajectories = [paid([0.5, 0.5]), paid([0, 0.25, 0.75]), paid([0.25])];
    expect(plain(drGrpo.advantages([{ trajectories }]))).toEqual([[[0.25, 0], [0.25, 0.5, 0.5], [-0.5]]]);
  });

  test('shuffling hides what the turns were paid', () => {
    const [{ trajectories }] = rewardsToLearn([{ trajectories: [paid([1, 2])] }], { shuffle: true, offset: 0 }, 1);
    expect(returnsOf(trajectories[0])).toEqual([3, 3]);
  });
});

describe('reward.mode and reward.parts', () => {
  const checks = [true, false, false, false].map((passed) => ({ passed }));
  const configured = (mode, parts, outcome = {}, turns = episode('ab').turns) =>
    asConfigured(
      { task: { id: 't1' }, turns, outcome: { reward: 3, success: false, checks, metrics: { f1: 0.5 }, ...outcome } },
      { mode, parts },
    );

  test.each([
    ['outcome', 'reward=1', {}, 3],
    ['outcome', ' reward = 2 ,f1=-1e-1', {}, 5.95],
    ['outcome', 'f1=4', {}, 2],
    ['outcome', 'reward=1', { metrics: { reward: 7 } }, 3],
    ['checks', 'reward=1', {}, 0.25],
    ['checks', 'reward=2, f1=1', { progress: 0.75 }, 2],
    ['checks', 'reward=1', { progress: 0 }, 0],
    ['checks', 'reward=1', { checks: [], success: true }, 1],
    ['checks', 'reward=1', { checks: [] }, 0],
  ])('%s with "%s" and %j pays %d', (mode, parts, outcome, reward) => {
    expect(configured(mode, parts, outcome).outcome.reward).toBeCloseTo(reward, 12);
  });

  test('turns are paid at the weight of `reward`, and other parts come at the end', () => {
    const { turns } = paid([0.5, -0.25, 0.75]);
    expect(returnsOf(configured('turns', 'reward=2, f1=1', {}, turns))).toEqual([2.5, 1.5, 2]);
    expect(returnsOf(configured('turns', 'f1=1', {}, turns))).toEqual([0.5, 0.5, 0.5]);
  });

  test('a reward does not change whether the episode succeeded', () => {
    expect(configured('checks', 'reward=4').outcome).toMatchObject({ reward: 1, success: false });
  });

  test.each([
    ['', ''],
    ['reward', 'reward'],
    ['reward=', 'reward='],
    ['=1', '=1'],
    ['reward=1,', ''],
    ['reward=1, f1=much', 'f1=much'],
    ['reward=Infinity', 'reward=Infinity'],
    ['reward=1 f1=2', 'reward=1 f1=2'],
    ['reward=1, reward=2', 'reward=2'],
  ])('"%s" is refused, naming "%s"', (parts, culprit) => {
    expect(() => weightsOf(parts)).toThrow(InputError);
    expect(() => weightsOf(parts)).toThrow(`cannot have "${culprit}"`);
  });

  test('a part that the task does not report as a number is refused, with those that it has', () => {
    expect(() => configured('outcome', 'em=1')).toThrow(/"em".*t1.*f1, reward/);
    expect(() => configured('outcome', 'constructor=1')).toThrow(InputError);
    expect(() => configured('outcome', 'f1=1', { metrics: { f1: Number.NaN } })).toThrow(InputError);
  });
});

test('on-policy distillation pushes each token by the teacher’s log-probability minus its own, whatever the reward', () => {
  const sampled = (reward, ...turns) => ({ outcome: { reward }, turns: turns.map((logprobs) => ({ logprobs })) });
  const two = [
    { trajectories: [sampled(1, [-1, -2], [-0.5]), sampled(0, [-3])] },
    { trajectories: [sampled(5, [-1])] },
  ];
  expect(plain(distill.advantages(two, [[[-0.5, -2, -4], [-1]], [[-1.25]]]))).toEqual([
    [[0.5, 0, -3.5], [2]],
    [[-0.25]],
  ]);
});
