/** The names of a run's files, in a folder and in a run file alike. */
import type { CheckpointEntry } from './run-record';

export const RECORD = 'run.json';
export const EVENTS = 'events.jsonl';
export const CHECKPOINTS = 'checkpoints';

/** Has the checksum in it, so that a step's new checkpoint never overwrites the one that is still committed. */
export function checkpointName({ step, sha256 }: CheckpointEntry): string {
  return `step-${step}-${sha256.slice(0, 12)}.safetensors`;
}
