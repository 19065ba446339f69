import type { AgentSpec } from './agent-spec';
import type { RunConfig } from './config';
import type { Split } from './environment';
import type { EpisodesEvent, RunEvent } from './events';
import type { JsonObject } from './json';
import type { ModelHashes } from './model-source';
import type { LearnerState } from './policy';

/** What a run was started with. */
export interface RunHeader {
  config: RunConfig;
  /** Of the questions and passages as read, so that a resume can tell that they changed. */
  dataSha256: string;
  /** Of a model from a folder. A run that was stored without them gets them when it is next trained. */
  modelHashes?: ModelHashes;
  /** Of a teacher that scores every step. */
  teacherSha256?: string;
  /** The kernel variants that timing chose on `webgpu`, so that a resume sums in the same order. */
  kernelChoice?: JsonObject;
  /** What a task took in the latest evaluation, for the time left. It is here so that `eval` events repeat exactly. */
  evalTaskSeconds?: number;
  /** Where a run has none, it is derived from the environment and the data. */
  agent?: AgentSpec;
}

export interface Checkpoint {
  step: number;
  learner: LearnerState;
  /** The loop's own state: the curriculum, the best step so far. */
  loop: JsonObject;
}

/** One run's storage. Each write happens whole or not at all. */
export interface RunStore {
  /** `undefined` if no run has been started here. */
  header(): Promise<RunHeader | undefined>;
  setHeader(header: RunHeader): Promise<void>;
  /**
   * Adds a checkpoint (or replaces that of the same step) with the events that led to it, and drops every other
   * checkpoint whose step is not in `keep`.
   */
  commit(checkpoint: Checkpoint, events: readonly RunEvent[], keep: readonly number[]): Promise<void>;
  /** Adds events that change no weights. */
  append(events: readonly RunEvent[]): Promise<void>;
  /** The steps that have a checkpoint, rising. */
  steps(): Promise<number[]>;
  /** Throws an `InputError` if there is none for `step`, or if it fails its checksum. */
  checkpoint(step: number): Promise<Checkpoint>;
  /**
   * If the last checkpoint is damaged, takes the run back to the one before it, without the later events, and gives the
   * step that was dropped. If that one is damaged too, it throws and changes nothing.
   */
  dropDamaged(): Promise<number | undefined>;
  /** Every stored event, in order. */
  events(): Promise<RunEvent[]>;
  /** The same one at a time, for a run too large to hold. */
  replay(): AsyncIterable<RunEvent>;
  /** The same, with every `episodes` event emptied. Transcripts are nearly all of a run's size. */
  outline(): Promise<RunEvent[]>;
  episodes(step: number, split: Split): Promise<EpisodesEvent | undefined>;
}
