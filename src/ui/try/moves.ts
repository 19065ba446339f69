/** A move in Try it goes on when its view is left, and its worker ends only afterwards. */
const underWay = new Set<Promise<unknown>>();

export function seeThrough(move: Promise<void>): Promise<void> {
  underWay.add(move);
  return move.finally(() => underWay.delete(move));
}

/** Aborts once `signal` has, and the moves that were under way by then are over. */
export function afterMoves(signal: AbortSignal): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => Promise.allSettled(underWay).then(() => later.abort()));
  return later.signal;
}
