/** The arithmetic from an episode's reward to its advantages, line by line. Each result is the one that the learner used. */
import type { RunConfig } from '../../core/config';
import type { Trace } from '../../core/events';
import { CENTRED, show } from '../../rl/formulas';
import { DISCOUNT } from '../../rl/gigpo';
import type { Method } from '../../rl/method';
import { METHODS } from '../../rl/registry';
import { sum } from '../../rl/statistics';
import { type Paid, returnsOf, rewardsAtTurns, turnRewardsOf } from '../../rl/turns';

export interface Line {
  label?: string;
  formula: string;
  result: number;
  /** The result is a reward on the way, and not yet an advantage. */
  isReward?: boolean;
}

function paidOf({ reward, offset = 0, turns, turnRewards }: Trace): Paid {
  return {
    outcome: { reward: reward - offset },
    offset,
    turns: turns.map((_, turn) => ({ reward: turnRewards?.[turn] })),
  };
}

/** For every token of a step, the reward that came minus its score. */
export function surprisesIn(traces: readonly Trace[]): number[] {
  return traces.flatMap((trace) => {
    const returns = returnsOf(paidOf(trace));
    const came = trace.turns.flatMap(([, length], turn) => Array<number>(length).fill(returns[turn]));
    return trace.scores?.map((score, token) => came[token] - score) ?? [];
  });
}

/** From the reward that the episode `earned` to the one that it was trained on, if the trace accounts for a difference. */
export function rewardLine(earned: number, { reward, bonuses, offset }: Trace): Line | undefined {
  const terms = Object.entries({ ...bonuses, ...(offset && { 'the offset': offset }) });
  const total = earned + sum(terms.map(([, amount]) => amount));
  if (terms.length === 0 || Math.abs(total - reward) > 1e-9) return undefined;
  const added = terms.map(([name, amount]) => ` ${amount < 0 ? '−' : '+'} ${show(Math.abs(amount))} for ${name}`);
  return { label: 'Trained on', formula: show(earned) + added.join(''), result: reward, isReward: true };
}

/** What the episode still earns from `turn` on. */
function returnLine(label: string, trace: Trace, turn: number, discount = 1): Line {
  const paid = paidOf(trace);
  const terms = turnRewardsOf(paid)
    .slice(turn)
    .map((reward, later) => (discount === 1 || later === 0 ? '' : `${show(discount ** later)} × `) + show(reward));
  const formula = [...terms, ...(trace.offset ? [show(trace.offset)] : [])].join(' + ');
  return { label, formula, result: returnsOf(paid, discount)[turn], isReward: true };
}

/** Where each turn begins among the tokens that the model wrote. */
function firstTokens({ turns }: Trace): number[] {
  return turns.map((_, turn) => sum(turns.slice(0, turn).map(([, length]) => length)));
}

/** The advantage of each turn's first token. Only a critic or a teacher gives its other tokens another. */
function usedByTurn(trace: Trace): number[] {
  return firstTokens(trace).map((token) => trace.advantages[token]);
}

function plainByTurn(trace: Trace): number[] {
  return trace.plainAdvantages ?? usedByTurn(trace).map((advantage) => trace.plainAdvantage ?? advantage);
}

/** The method's own advantages, before any step credit. */
function methodLines(group: readonly Trace[], index: number, method: Method, surprises: readonly number[]): Line[] {
  const trace = group[index];
  const [rewards, results] = [rewardsAtTurns(group.map(paidOf)), plainByTurn(trace)];
  const byTurn = trace.turnRewards !== undefined && method.needs !== 'teacher';
  return (byTurn || method.needs ? results : results.slice(0, 1)).flatMap((result, turn): Line[] => {
    const first = firstTokens(trace)[turn];
    const token = trace.scores && { logprob: trace.logprobs[first], score: trace.scores[first], surprises };
    const own = { formula: method.formula.filled(rewards[turn], index, token), result };
    const name = `Turn ${turn + 1}`;
    const toCome = byTurn ? [returnLine(`${name}, reward to come`, trace, turn)] : [];
    if (method.needs) return [...toCome, { ...own, label: `${name}, first token` }];
    if (!byTurn) return [own];
    return [
      ...toCome,
      { ...own, label: method.baseline ? `${name}, among ${rewards[turn].map(show).join(', ')}` : name },
    ];
  });
}

function saltLines(group: readonly Trace[], index: number): Line[] {
  const [edges, plain] = [group.flatMap((trace) => trace.edges ?? []), group.flatMap(plainByTurn)];
  return usedByTurn(group[index]).map((result, turn) => {
    const shared = plain.filter((_, i) => edges[i] === group[index].edges?.[turn]);
    const formula = `(${shared.map(show).join(' + ')}) / ${shared.length}`;
    return { label: `Turn ${turn + 1}, the mean of its box`, formula, result };
  });
}

function gigpoLines(group: readonly Trace[], index: number, method: Method): Line[] {
  const trace = group[index];
  const turns = group.flatMap((each, episode) =>
    returnsOf(paidOf(each), DISCOUNT).map((value, turn) => ({ episode, turn, value, start: each.starts?.[turn] })),
  );
  return usedByTurn(trace).flatMap((result, turn) => {
    const rivals = turns.filter(({ start }) => start === trace.starts?.[turn]);
    const returns = rivals.map(({ value }) => value);
    const place = rivals.findIndex((each) => each.episode === index && each.turn === turn);
    const term = rivals.length === 1 ? '0' : `(${(method.baseline ? method.formula : CENTRED).filled(returns, place)})`;
    const among = rivals.length === 1 ? 'alone at its observation' : `among ${returns.map(show).join(', ')}`;
    return [
      returnLine(`Turn ${turn + 1}, discounted return`, trace, turn, DISCOUNT),
      {
        label: `Turn ${turn + 1} with GiGPO, ${among}`,
        formula: `${show(plainByTurn(trace)[turn])} + ${term}`,
        result,
      },
    ];
  });
}

const CREDIT_LINES: Record<string, typeof gigpoLines | undefined> = { salt: saltLines, gigpo: gigpoLines };

/** A stored trace may lack what its turns were paid or began from. Its turns' advantages are then only listed. */
export function advantageLines(
  group: readonly Trace[],
  index: number,
  { method, stepCredit }: Pick<RunConfig, 'method' | 'stepCredit'>,
  surprises: readonly number[],
): { lines: Line[]; unexplained?: number[] } {
  const trace = group[index];
  const own = methodLines(group, index, METHODS[method], surprises);
  const credited = (trace.plainAdvantages && CREDIT_LINES[stepCredit]?.(group, index, METHODS[method])) ?? [];
  const byTurn = usedByTurn(trace);
  const explained = credited.length > 0 || own.length > 1 || byTurn.every((value) => value === own[0].result);
  return { lines: [...own, ...credited], ...(!explained && { unexplained: byTurn }) };
}
