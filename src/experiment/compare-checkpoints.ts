/** Evaluates a baseline and a candidate on the same tasks, and pairs their episodes. */
import { SPLITS, type Split, type Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { RunEvent, Transcript } from '../core/events';
import { type CheckpointChoice, runEvaluation } from '../run/jobs';
import type { Job } from '../run/session';
import { type Contender, checkSameTasks, differingRules, tasksToPlay } from './comparable';
import { gainOf, type Pair, type PairedScores, pairedScores, pairsOf } from './paired';

/** Without a checkpoint, it is the untrained model. */
export type Side = Contender & { checkpoint?: CheckpointChoice };

export interface ComparisonEvent extends PairedScores {
  event: 'comparison';
  split: Split;
  baseline: string;
  candidate: string;
  samples: number;
  /** Tasks without a pair, because a side had a fault in every episode of theirs. */
  leftOut: number;
  /** What differs beside the weights. */
  differences: string[];
}

export interface ChangeEvent extends Pair {
  event: 'change';
  split: Split;
  change: 'mended' | 'broken';
}

export type CompareEvent = (RunEvent & { side?: 'baseline' | 'candidate' }) | ChangeEvent | ComparisonEvent;

export interface CompareJob extends Pick<Job, 'platform' | 'signal'> {
  baseline: Side;
  candidate: Side;
  samples: number;
  emit(event: CompareEvent): void;
}

/** Tasks that differ are refused before any weight is loaded. `all` leaves out empty splits. */
export async function compareCheckpoints(job: CompareJob, wanted: Split | 'all'): Promise<void> {
  const { baseline, candidate, samples, platform, signal, emit } = job;
  const splits = wanted === 'all' ? SPLITS : [wanted];
  const listed: Task[][][] = [];
  for (const side of [baseline, candidate]) listed.push(await tasksToPlay({ ...side, platform, signal }, splits));
  const [ofBaseline, ofCandidate] = listed;
  for (const [index, split] of splits.entries())
    checkSameTasks(split, [baseline, candidate], [ofBaseline[index], ofCandidate[index]]);
  const differences = differingRules(baseline, candidate);
  if (differences.length > 0) {
    const message = `${baseline.name} and ${candidate.name} play under different rules, so a gain may not come from the weights. They differ in: ${differences.join('; ')}.`;
    emit({ event: 'warning', step: 0, code: 'different-rules', message });
  }

  async function play(side: 'baseline' | 'candidate'): Promise<Map<Split, Transcript[]>> {
    const { config, dataset, checkpoint } = job[side];
    const played = new Map<Split, Transcript[]>();
    function hear(event: RunEvent): void {
      if (event.event === 'episodes') played.set(event.split, event.episodes);
      else emit({ ...event, side });
    }
    await runEvaluation({ config, dataset, platform, signal, emit: hear }, wanted, checkpoint, samples);
    return played;
  }
  const [before, after] = [await play('baseline'), await play('candidate')];

  for (const [split, episodes] of after) {
    const pairs = pairsOf(before.get(split) ?? [], episodes);
    if (pairs.length === 0)
      throw new InputError(
        `No ${split} task was graded for both, so there is nothing to compare. Mend the faults first.`,
      );
    for (const pair of pairs.filter((each) => gainOf(each) !== 0))
      emit({ event: 'change', split, change: gainOf(pair) > 0 ? 'mended' : 'broken', ...pair });
    emit({
      event: 'comparison',
      split,
      baseline: baseline.name,
      candidate: candidate.name,
      samples,
      leftOut: ofCandidate[splits.indexOf(split)].length - pairs.length,
      ...pairedScores(pairs, samples),
      differences,
    });
  }
}
