/** From a step's rewarded groups to an advantage for each sampled token. */
import type { RunConfig } from '../core/config';
import { type Group, sequenceOf } from '../core/trajectory';
import type { PerToken } from '../rl/method';
import { withStepCredit } from '../rl/step-credit';
import type { Parts } from './parts';

export interface AdvantageEstimate {
  advantages: PerToken;
  /** The same before step credit, if there is any. */
  plain?: PerToken;
  /** What the method needs. */
  scores?: PerToken;
}

type Scorers = Pick<Parts, 'learner' | 'method' | 'stepCredit' | 'teacher'>;

async function scoresFor(
  { rollout }: RunConfig,
  { learner, method, teacher }: Scorers,
  groups: readonly Group[],
  signal: AbortSignal,
): Promise<PerToken | undefined> {
  if (!method.needs) return undefined;
  const batch = groups.flatMap(({ trajectories }) => trajectories.map(sequenceOf));
  const scored = await (method.needs === 'values' ? learner : teacher)?.score?.(batch, rollout.temperature, signal);
  const flat = scored?.map(({ logprobs, values }) => (method.needs === 'values' ? values : logprobs));
  if (!flat || flat.includes(undefined))
    throw new Error(`The method needs the scores "${method.needs}", and nothing gives them`);
  return groups.map(({ trajectories }) => flat.splice(0, trajectories.length) as Float32Array[]);
}

export async function estimateAdvantages(
  config: RunConfig,
  parts: Scorers,
  groups: readonly Group[],
  signal: AbortSignal,
): Promise<AdvantageEstimate> {
  const scores = await scoresFor(config, parts, groups, signal);
  const { method, stepCredit } = parts;
  const unlessRefused = (advantages: PerToken): PerToken =>
    advantages.map((ofGroup, g) =>
      groups[g].refused ? ofGroup.map(({ length }) => new Float32Array(length)) : ofGroup,
    );
  const plain = unlessRefused(method.advantages(groups, scores));
  if (!stepCredit) return { advantages: plain, scores };
  return { advantages: unlessRefused(withStepCredit(stepCredit, groups, plain, method.baseline)), plain, scores };
}
