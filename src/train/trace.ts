/** A step's episodes as they are stored: each with its tokens, and with what the update did to them. */
import { maxSampled, type RunConfig } from '../core/config';
import type { EpisodesEvent, Metrics, Trace, Transcript } from '../core/events';
import { type Group, sampledLogprobs, sequenceOf, type Trajectory } from '../core/trajectory';
import { startsOf } from '../rl/gigpo';
import type { Method } from '../rl/method';
import { sum } from '../rl/statistics';
import { edgesOf } from '../rl/turn-graph';
import { gather, isPaidByTurn, totalOf, turnRewardsOf } from '../rl/turns';
import type { AdvantageEstimate } from './advantage-estimate';
import { transcripts } from './metrics';
import type { Parts } from './parts';

interface Learnt {
  step: number;
  groups: readonly Group[];
  /** The same groups, with the rewards that they were trained on. */
  rewarded: readonly Group[];
  estimate: AdvantageEstimate;
}

/** Three decimals keep a stored step small. Adding zero turns −0 into 0. */
const rounded = (values: ArrayLike<number>, decimals = 3): number[] =>
  Array.from(values, (value) => Math.round(10 ** decimals * value) / 10 ** decimals + 0);

/** How an episode's reward became what it was trained on. `rewarded` is the same episode, with that reward. */
function paymentOf(
  config: RunConfig,
  method: Method,
  played: Trajectory,
  rewarded: Trajectory,
): Pick<Trace, 'reward' | 'bonuses' | 'offset' | 'turnRewards'> {
  const bonuses = config.reward.shuffle ? {} : (method.bonuses?.(played, maxSampled(config)) ?? {});
  const paid = Object.entries(bonuses).filter(([, amount]) => amount !== 0);
  return {
    reward: totalOf(rewarded),
    ...(paid.length > 0 && { bonuses: Object.fromEntries(paid) }),
    ...(rewarded.offset !== 0 && { offset: rewarded.offset }),
    ...(isPaidByTurn(rewarded) && { turnRewards: turnRewardsOf(rewarded) }),
  };
}

/** Groups that had something to teach come first. */
function groupsToScore(advantages: Float32Array[][], count: number): number[] {
  const teaches = (g: number): number => Number(advantages[g].some((own) => own.some((value) => value !== 0)));
  return [...advantages.keys()].sort((a, b) => teaches(b) - teaches(a)).slice(0, count);
}

/** Call it after the update. */
export async function traceStep(
  config: RunConfig,
  { learner, simulator, method }: Pick<Parts, 'learner' | 'simulator' | 'method'>,
  { step, groups, rewarded, estimate }: Learnt,
  signal: AbortSignal,
): Promise<EpisodesEvent> {
  const { advantages, plain } = estimate;
  const edges = groups.map(({ trajectories }) => edgesOf(trajectories));
  const starts = plain && groups.map(({ trajectories }) => startsOf(trajectories));
  const scored = groupsToScore(advantages, config.tracedGroups).flatMap((g) => groups[g].trajectories);
  const scores = await learner.score(scored.map(sequenceOf), config.rollout.temperature, signal);
  const updated = new Map(scored.map((trajectory, i) => [trajectory, rounded(scores[i].logprobs)]));

  const episodes = groups.flatMap(({ trajectories, refused }, group) =>
    transcripts(trajectories).map((transcript, t): Transcript => {
      const trajectory = trajectories[t];
      const trace = {
        group,
        ...paymentOf(config, method, trajectory, rewarded[group].trajectories[t]),
        ...(refused && { refused }),
        tokens: [...trajectory.tokens],
        turns: trajectory.turns.map(({ start, logprobs }): [number, number] => [start, logprobs.length]),
        advantages: rounded(advantages[group][t]),
        logprobs: rounded(sampledLogprobs(trajectory)),
        updated: updated.get(trajectory),
        // A critic's values are divided by a deviation that may be small.
        scores: estimate.scores && rounded(estimate.scores[group][t], 5),
        plainAdvantage: plain && rounded(plain[group][t])[0],
        ...(plain && { plainAdvantages: rounded(gather(trajectory, plain[group][t])), starts: starts?.[group][t] }),
        edges: edges[group][t],
      };
      return { ...transcript, trace };
    }),
  );
  const ids = [...new Set(episodes.flatMap(({ trace }) => trace?.tokens ?? []))];
  const texts = await simulator.spell(ids);
  const vocabulary = Object.fromEntries(ids.map((id, i) => [id, texts[i]]));
  return {
    event: 'episodes',
    step,
    split: 'train',
    episodes,
    vocabulary,
    credit: { method: config.method, stepCredit: config.stepCredit },
  };
}

/** How much of the episodes is the model's own, and how much of the update's effect fell on a tenth of those tokens. */
export function tokenMetrics({ episodes }: EpisodesEvent): Metrics {
  const traces = episodes.flatMap(({ trace }) => trace ?? []);
  if (traces.length === 0) return {};
  const written = sum(traces.map(({ logprobs }) => logprobs.length)) / sum(traces.map(({ tokens }) => tokens.length));
  const moves = traces
    .flatMap(({ logprobs, updated = [] }) => updated.map((now, t) => Math.abs(Math.exp(now) - Math.exp(logprobs[t]))))
    .sort((a, b) => b - a);
  const topTenth = sum(moves.slice(0, Math.ceil(moves.length / 10))) / sum(moves);
  return { 'tokens/written_share': written, ...(topTenth >= 0 && { 'tokens/top_tenth_movement': topTenth }) };
}
