/** What a reload or a new tab picks up again: the run on show, and the work that was under way. */
import type { Changes } from '../workers/trainer';
import { type Kept, kept, keptText } from './kept';

const [shownHere, shownLast] = [keptText('shown', 'tab'), keptText('shown', 'browser')];

/** An empty id stands for the first screen. A run that is training stays the one that a new tab opens. */
export function rememberShown(id: string): void {
  shownHere.set(id);
  if (trainingMark(shownLast.get() ?? '') === undefined) shownLast.set(id);
}

/** A new tab starts from the last run that any tab showed. From then on, other tabs do not change what it shows. */
export function lastShown(): string {
  const id = shownHere.get() ?? shownLast.get() ?? '';
  shownHere.set(id);
  return id;
}

/**
 * A run has a mark from Train or Resume until it stops, fails or finishes, so a page that goes away leaves the mark.
 * It is `retrying` from an automatic resume until a step has finished.
 */
export type TrainingMark = 'training' | 'retrying';

export function trainingMark(id: string): TrainingMark | undefined {
  const text = keptText(`training/${id}`, 'browser').get();
  return text === undefined || text === 'retrying' ? text : 'training';
}

export function markTraining(id: string, mark: TrainingMark | undefined): void {
  keptText(`training/${id}`, 'browser').set(mark === 'training' ? '' : mark);
  if (mark) shownLast.set(id);
}

/** A press of Train, Resume or One step. */
export interface TrainingRequest {
  id: string;
  changes: Changes;
  oneStep?: boolean;
}

/** Set from the press until the trainer has the run. */
export const pendingRequest = kept<TrainingRequest | undefined>('request', undefined);

/** Set while this tab trains a lesson's runs, one after another. */
export const lessonUnderWay = kept<{ id: string; seed: number } | undefined>('lesson-under-way', undefined);

/** The agent that Chat showed last, beside this run or beside none. A newly trained run so opens on its own agent. */
export const lastChat = (runId = ''): Kept<string> => kept(`run/${runId}/chat/agent`, '');
