/** Episodes that live on the simulator workers, and outlive the loss of one. */
import type { Task } from '../core/environment';
import { serialQueue } from '../core/queue';
import type { SimulatorPool } from '../rollout/pool';
import type { Move, View } from '../rollout/stepped';
import { type WatchedWorker, WorkerLost } from '../rollout/watched-worker';

export interface HeldEpisode {
  readonly id: number;
  readonly task: Task;
  readonly withTokens: boolean;
  /** Enough to play it again. The opening has no move. */
  readonly history: { move?: Move; view: View }[];
  /** Where it is open. */
  worker?: WatchedWorker;
}

export class Episodes {
  private opened = 0;
  private readonly retryInTurn = serialQueue();
  private closed = false;

  constructor(
    private readonly pool: SimulatorPool,
    private readonly workers: number,
  ) {}

  hold(task: Task, withTokens: boolean): HeldEpisode {
    return { id: this.opened++, task, withTokens, history: [] };
  }

  /**
   * The opening, or with `move` what follows it. A lost worker takes the moves of other episodes with it. Each is made
   * again on a spare worker, one at a time, and is a fault only if it loses that one too.
   */
  async advance(episode: HeldEpisode, move?: Move): Promise<View> {
    const view = await this.playOn(episode.id % this.workers, episode, move).catch((error) => {
      if (!(error instanceof WorkerLost)) throw error;
      return this.retryInTurn(() => this.playOn(this.workers, episode, move));
    });
    episode.history.push({ move, view });
    return view;
  }

  /** Lets go of what the episode holds on its worker. */
  async drop(episode: HeldEpisode): Promise<void> {
    const { id, worker } = episode;
    episode.worker = undefined;
    if (worker && !worker.lost) await worker.call((remote) => remote.move(id, 'finish')).catch(() => {});
  }

  close(): void {
    this.closed = true;
    this.pool.close();
  }

  private async playOn(place: number, episode: HeldEpisode, move?: Move): Promise<View> {
    if (this.closed) throw new Error('The server is stopping');
    const { id, task, withTokens, history } = episode;
    const worker = this.pool.worker(place);
    const play = async (made?: Move): Promise<View> => {
      const view = await worker.call((remote) => (made ? remote.move(id, made) : remote.begin(id, task, withTokens)));
      episode.worker = view.ended ? undefined : worker;
      return view;
    };
    if (episode.worker !== worker) {
      await this.drop(episode);
      for (const past of history)
        if (JSON.stringify(await play(past.move)) !== JSON.stringify(past.view))
          throw new Error('Its worker was lost, and it went differently when it was played again');
    }
    return play(move);
  }
}
