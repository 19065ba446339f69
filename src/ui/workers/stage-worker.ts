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
import { InputError } from '../../core/errors';
import { serialQueue } from '../../core/queue';
import { exposeToPage } from '../../platform/browser/connection';
import { browserPlatform } from '../../platform/browser/platform';
import { BROWSER_ACCESS } from '../../platform/browser/server-access';
import type { Job } from '../../run/session';
import { heldDataset } from './held-dataset';
import type { HeldRun } from './manager';

let stage: Stage;
let job: Job;
const inTurn = serialQueue();

const api = {
  /** `lent` serves the run's checkpoints. `allowed` is the server that the user has agreed to contact. */
  async open(
    config: RunConfig,
    inputs: DataFile[],
    lent?: MessagePort,
    hubToken?: string,
    allowed?: string,
  ): Promise<void> {
    const store = lent && (wrap(lent) as unknown as HeldRun);
    const { signal } = new AbortController();
    const { url } = config.env;
    if (url !== allowed)
      throw new InputError(
        `The server at ${url} has not been agreed to. Write env.url just so, and connect under Try it.`,
      );
    job = {
      config,
      dataset: await heldDataset(inputs, store),
      platform: { ...browserPlatform(() => {}, hubToken), serverAccess: BROWSER_ACCESS },
      signal,
      emit: () => {},
    };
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
exposeToPage(api);
