/** What a simulator worker does. It holds the environment and the tokenizer, and reaches the sampler by Comlink. */
import { createChatFormat } from '../chat';
import { demonstrationsOf, notesOnChats } from '../chat/demonstrations';
import type { Briefing } from '../core/agent-spec';
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Conversation } from '../core/corpus';
import type { Dataset } from '../core/dataset';
import type { Environment, Note, Split, Task } from '../core/environment';
import type { ServerAccess, TrainerAccess } from '../core/outside';
import type { Completion, SampleRequest, Sequence } from '../core/policy';
import type { DemonstrationJob, EpisodeJob, Rollout } from '../core/trajectory';
import { briefingOf, sampleOpenings } from './briefing';
import { reviewData } from './dry-run';
import { rollOut, type World } from './episode';
import { demonstrate } from './scripted';
import { type Move, SteppedEpisode, type View } from './stepped';
import { syntheticTasks } from './synthetic';

export interface SimulatorSetup {
  config: RunConfig;
  dataset: Dataset;
  chatFiles: ChatFiles;
}

export type SampleForEpisode = (episode: number, request: SampleRequest) => Promise<Completion>;

export interface SimulatorApi {
  open(setup: SimulatorSetup, sample: SampleForEpisode, trainer: TrainerAccess): void;
  tasks(split: Split): Promise<Task[]>;
  /** Refuses data that leaves the model no room, and says what of it is not used. */
  reviewData(): Promise<Note[]>;
  /** What the agent is told, and the tokens that end its turns. */
  briefing(): Promise<[Briefing, stopTokens: readonly number[]]>;
  roll(episode: number, job: EpisodeJob, seat?: number): Promise<Rollout>;
  demonstrate(job: DemonstrationJob, seat?: number): Promise<Rollout>;
  generate(count: number, key: number): Promise<Task[]>;
  chats(): Promise<Sequence[]>;
  spell(tokens: readonly number[]): Promise<string[]>;
  /** Opens an episode whose turns come through `move`. It is held until it ends. */
  begin(episode: number, task: Task, withTokens: boolean): Promise<View>;
  move(episode: number, move: Move): Promise<View>;
}

export function simulatorApi(
  build: (config: RunConfig, dataset: Dataset, access?: ServerAccess) => Environment,
  access?: ServerAccess,
): SimulatorApi {
  let world: World;
  let chats: readonly Conversation[];
  let sampleFor: SampleForEpisode;
  const stepped = new Map<number, SteppedEpisode>();
  return {
    open({ config, dataset, chatFiles }, sample, trainer) {
      const remote: TrainerAccess = {
        ask: (request) => trainer.ask(request),
        checkServer: () => trainer.checkServer(),
      };
      world = {
        environment: build(config, dataset, access && { ...access, ...remote }),
        chat: createChatFormat(chatFiles, config.chat),
        limits: config.rollout,
        payTurns: config.reward.mode === 'turns',
      };
      chats = dataset.chats ?? [];
      sampleFor = sample;
    },
    tasks: (split) => world.environment.tasks(split),
    reviewData: async () => [
      ...(await reviewData(world.environment, world.chat, world.limits)),
      ...notesOnChats(chats, world.chat),
    ],
    briefing: async () => [briefingOf(await sampleOpenings(world.environment)), world.chat.stopTokens],
    roll: (episode, job, seat) => rollOut(job, { ...world, seat }, (request) => sampleFor(episode, request)),
    demonstrate: (job, seat) => demonstrate(job, { ...world, seat }),
    generate: (count, key) => syntheticTasks(world.environment, count, key),
    chats: async () => demonstrationsOf(chats, world.chat),
    spell: async (tokens) => tokens.map((token) => world.chat.decode(Int32Array.of(token))),
    begin(episode, task, withTokens) {
      const opened = new SteppedEpisode(world, withTokens);
      stepped.set(episode, opened);
      return opened.begin(task, () => stepped.delete(episode));
    },
    move: (episode, move) => (stepped.get(episode) as SteppedEpisode).move(move),
  };
}
