/** Curricula that prefer the easiest or the hardest of the tasks that can still teach. */
import type { Task } from '../core/environment';
import { type CurriculumFactory, passRate, uniform } from './curriculum';

type State = { dealt: number; rates: [id: string, rate: number][] };

/** From a pass rate to a place in the queue. */
type Rank = (rate: number) => number;

/** A task's pass rate is its last group's. Part of each step is dealt in turn, to find rates out and to keep them fresh. */
function ranked(rank: Rank): CurriculumFactory {
  return (tasks, seed, state) => {
    const { dealt, rates: known } = (state as State | undefined) ?? { dealt: 0, rates: [] };
    const [deck, rates] = [uniform(tasks, seed, dealt), new Map(known)];
    const rateOf = ({ id }: Task): number => rates.get(id) ?? 0;
    return {
      next(count) {
        const fresh = deck.next(Math.ceil(count / (rates.size < tasks.length ? 2 : 4)));
        // One that always passed or always failed gives no signal.
        const preferred = tasks
          .filter((task) => rateOf(task) > 0 && rateOf(task) < 1 && !fresh.includes(task))
          .sort((a, b) => rank(rateOf(a)) - rank(rateOf(b)))
          .slice(0, count - fresh.length);
        return [...fresh, ...preferred, ...deck.next(count - fresh.length - preferred.length)];
      },
      observe(groups) {
        for (const group of groups) rates.set(group.task.id, passRate(group));
      },
      state: () => ({ dealt: deck.state(), rates: [...rates] }),
    };
  };
}

export const easy = ranked((rate) => 1 - rate);
export const hard = ranked((rate) => rate);
