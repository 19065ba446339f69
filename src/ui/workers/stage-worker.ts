/** Holds a `Stage` for one run, or for the untrained model of a job that has no run yet. */
import { wrap } from 'comlink';
import { type Finding, runCheckup } from '../../check/checkup';
import {
  type Description,
  type Guide,
  type PlayRequest,
  type PlayResult,
  Stage,
  type TaskLabel,
} from '../../check/stage';
import { runTrial } from '../../check/trial';
import type { RunConfig } from '../../core/config';
import type { DataFile } from '../../core/dataset';
import type { Message, Split } from '../../core/environment';
import { serialQueue } from '../../core/queue';
import { exposeToPage } from '../../platform/browser/connection';
import type { Job } from '../../run/session';
import { type Agreed, agreedPlatform } from './agreed-platform';
import { Chat } from './chat';
import { heldDataset } from './held-dataset';
import type { HeldRun } from './manager';

let stage: Stage;
let job: Job;
const inTurn = serialQueue();

const api = {
  /** `lent` serves the run's checkpoints. */
  async open(config: RunConfig, inputs: DataFile[], agreed: Agreed, lent?: MessagePort): Promise<void> {
    const store = lent && (wrap(lent) as unknown as HeldRun);
    const { signal } = new AbortController();
    const platform = agreedPlatform(config, agreed);
    job = { config, dataset: await heldDataset(inputs, store), platform, signal, emit: () => {} };
    stage = new Stage(config, job.dataset, job.platform, store);
  },
  /** The check before training. To stop it, end the worker. */
  check: (trial: boolean, report: (finding: Finding) => Promise<void> | void): Promise<void> =>
    inTurn(async () => {
      const heard: unknown[] = [];
      const checkup = await runCheckup(job, (finding) => heard.push(report(finding)));
      if (trial) await runTrial(job, (finding) => heard.push(report(finding)), checkup);
      await Promise.all(heard);
    }),
  tasks: (split: Split): Promise<TaskLabel[]> => inTurn(() => stage.tasks(split)),
  describe: (task: string): Promise<Description> => inTurn(() => stage.describe(task)),
  write: (task: string, action: Message): Promise<string> => inTurn(() => stage.write(task, action)),
  read: (task: string, turn: string): Promise<Message> => inTurn(() => stage.read(task, turn)),
  guide: (task: string): Promise<Guide> => inTurn(() => stage.guide(task)),
  play: (request: PlayRequest): Promise<PlayResult> => inTurn(() => stage.play(request)),
};

export type StageApi = typeof api;
// Chat needs nearly all the same code, so one script serves both, and a visitor downloads it once.
exposeToPage(self.name === 'chat' ? new Chat() : api);
