/**
 * Lets a shell's code call an API that answers later. The interpreter cannot wait in the middle of a turn, so we give
 * the turn up, and run it again from its start once the answer is there. The code does the same again, since it gets the
 * same answers and random numbers, and no call is made twice.
 */
import type { Json } from '../core/json';

type Answer = Json | undefined;

/** Thrown through the interpreter, which then saves nothing. */
export class Waiting {
  constructor(readonly answered: Promise<void>) {}
}

/** What one turn has been told so far. */
export class Replay {
  /** Each gives its answer, or throws. */
  private readonly answers: (() => Answer)[] = [];
  private readonly numbers: number[] = [];
  private asked = 0;
  private drawn = 0;

  constructor(private readonly draw: () => number) {}

  rewind(): void {
    this.asked = 0;
    this.drawn = 0;
  }

  random(): number {
    if (this.drawn === this.numbers.length) this.numbers.push(this.draw());
    return this.numbers[this.drawn++];
  }

  /** `call` is used only the first time that the code comes this far. */
  answer(call: () => Answer | Promise<Answer>): Answer {
    if (this.asked < this.answers.length) return this.answers[this.asked++]();
    const place = this.asked++;
    const gives = (value: Answer): void => {
      this.answers[place] = (): Answer => value;
    };
    const throws = (error: unknown): void => {
      this.answers[place] = (): never => {
        throw error;
      };
    };
    let value: Answer | Promise<Answer>;
    try {
      value = call();
    } catch (error) {
      throws(error);
      throw error;
    }
    if (value instanceof Promise) throw new Waiting(value.then(gives, throws));
    gives(value);
    return value;
  }
}
