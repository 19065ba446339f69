/** Gives a function that waits for one of `count` places, in the order of the calls, and returns the way to leave it. */
export function semaphore(count: number): () => Promise<() => void> {
  const waiting: (() => void)[] = [];
  let free = count;
  function leave(): void {
    const next = waiting.shift();
    if (next) next();
    else free++;
  }
  return async () => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    return leave;
  };
}
