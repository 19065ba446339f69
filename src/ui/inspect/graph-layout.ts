/** A group's episodes as a graph: a column for each turn, and a box for each edge that some episode took there. */
import type { Trace } from '../../core/events';

export interface Box {
  column: number;
  row: number;
  /** The episodes that pass through it, by their places in the group. */
  episodes: number[];
  /** The boxes that they came from. */
  from: Box[];
}

export function layOut(traces: readonly Pick<Trace, 'edges'>[]): Box[] {
  const boxes: Box[] = [];
  const columns = Math.max(0, ...traces.map(({ edges = [] }) => edges.length));
  let previous: (Box | undefined)[] = [];
  for (let column = 0; column < columns; column++) {
    const byEdge = new Map<number, Box>();
    const current: (Box | undefined)[] = [];
    // In the order of the column before, so that lines seldom cross.
    for (const episode of [...traces.keys()].sort((a, b) => (previous[a]?.row ?? 0) - (previous[b]?.row ?? 0))) {
      const [edge, parent] = [traces[episode].edges?.[column], previous[episode]];
      if (edge === undefined) continue;
      const box = byEdge.get(edge) ?? { column, row: byEdge.size, episodes: [], from: [] };
      byEdge.set(edge, box);
      box.episodes.push(episode);
      if (parent && !box.from.includes(parent)) box.from.push(parent);
      current[episode] = box;
    }
    boxes.push(...byEdge.values());
    previous = current;
  }
  return boxes;
}

/** The mean advantage of each turn's tokens. */
export function advantagesByTurn({ turns, advantages }: Trace): number[] {
  const left = [...advantages];
  return turns.map(([, length]) => left.splice(0, length).reduce((a, b) => a + b, 0) / length);
}
