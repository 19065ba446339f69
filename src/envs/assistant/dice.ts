/** Random choices from a key. Each part of a world has a stream of its own, so adding a part changes no other. */
import { derive, uniformStream } from '../../core/seed';

export class Dice {
  private readonly next: () => number;

  constructor(private readonly key: number) {
    this.next = uniformStream(key);
  }

  /** The stream at a path below this one. It does not depend on what has been drawn. */
  at(...path: (string | number)[]): Dice {
    return new Dice(derive(this.key, ...path));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Both ends included. */
  integer(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  seed(): number {
    return this.integer(0, 2 ** 32 - 1);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(0, items.length - 1)];
  }

  pickOther<T>(items: readonly T[], ...taken: T[]): T {
    return this.pick(items.filter((item) => !taken.includes(item)));
  }

  /** Without replacement. */
  sample<T>(items: readonly T[], count: number): T[] {
    const left = [...items];
    return Array.from({ length: count }, () => left.splice(this.integer(0, left.length - 1), 1)[0]);
  }

  /** Each item has its own stream, so a field that is drawn after the others leaves them as they were. */
  many<T>(least: number, most: number, make: (dice: Dice, index: number) => T): T[] {
    return Array.from({ length: this.integer(least, most) }, (_, index) => make(new Dice(this.seed()), index));
  }
}
