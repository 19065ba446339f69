/** A contender from inside its worker. Each has a worker, and so a tfjs and a device, of its own. */
import { exposeToPage } from '../platform/browser/connection';
import type { Prepared } from './duel';
import type { Work } from './rows';

export interface Ready extends Prepared {
  /** Ends when the device has finished. */
  run(repeats: number): Promise<void>;
  dispose?(): void;
}

export type Abilities = { [Kind in Work['kind']]?: (work: Extract<Work, { kind: Kind }>) => Promise<Ready> };

export interface Side {
  description: string;
  does: Abilities;
}

export type Sides = Record<string, () => Promise<Side>>;

export interface SideApi {
  open(name: string): Promise<string>;
  prepare(work: Work): Promise<Prepared>;
  time(repeats: number): Promise<number>;
}

export function serveSides(sides: Sides): void {
  let side: Side;
  let ready: Ready | undefined;
  exposeToPage({
    async open(name) {
      side = await sides[name]();
      return side.description;
    },
    async prepare(work) {
      ready?.dispose?.();
      ready = await (side.does[work.kind] as (work: Work) => Promise<Ready>)(work);
      return { amount: ready.amount, result: ready.result };
    },
    async time(repeats) {
      const began = performance.now();
      await ready?.run(repeats);
      return performance.now() - began;
    },
  } satisfies SideApi);
}

/** `run` for work that waits for itself. */
export function repeating(once: () => Promise<unknown>): Ready['run'] {
  return async (repeats) => {
    for (let i = 0; i < repeats; i++) await once();
  };
}
