/** A group's episodes as one graph, in which turns that took the same step from the same state share an edge. */
import type { Message } from '../core/environment';
import type { Trajectory } from '../core/trajectory';

/** A state is this many of the latest actions, each with its observation. */
const HISTORY = 3;

/** Reasoning, the prose beside a tool call, and the amount of white space do not make another action. */
function essenceOf({ content, toolCalls }: Message): string {
  // Each string is tidied before JSON escapes its line breaks.
  return JSON.stringify(toolCalls?.length ? toolCalls : content, (_, value: unknown) =>
    typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : value,
  );
}

/** For each turn, the number of its edge: its state, its action and the next state. */
export function edgesOf(trajectories: readonly Trajectory[]): number[][] {
  const numbers = new Map<string, number>();
  return trajectories.map(({ turns }) => {
    const steps = turns.map(({ action, observation }) => [essenceOf(action), observation]);
    return steps.map((_, turn) => {
      const edge = JSON.stringify(steps.slice(Math.max(0, turn - HISTORY), turn + 1));
      if (!numbers.has(edge)) numbers.set(edge, numbers.size);
      return numbers.get(edge) as number;
    });
  });
}
