/** Whether memory grows along a run. */

/** What the second half of the run may add to the most that the first half used. */
const SLACK = 1.1;

export const mib = (bytes: number): number => Math.round((10 * bytes) / 2 ** 20) / 10;

export class Growth {
  private readonly samples: Record<string, number>[] = [];

  /** Prints a sample. Only `memory` must stay flat. */
  note(step: number, memory: Record<string, number>, rest: Record<string, number | undefined>): void {
    this.samples.push(memory);
    console.log(JSON.stringify({ event: 'soak', step, ...memory, ...rest }));
  }

  /** Prints what grew, and gives the exit code. */
  verdict(): number {
    const { samples } = this;
    const most = (some: typeof samples, name: string): number => Math.max(...some.map((sample) => sample[name]));
    const grew = Object.keys(samples[0]).filter(
      (name) => most(samples, name) > SLACK * most(samples.slice(0, samples.length / 2), name),
    );
    console.log(JSON.stringify({ event: 'done', grew }));
    return grew.length > 0 ? 1 : 0;
  }
}
