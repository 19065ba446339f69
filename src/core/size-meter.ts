/** Adds up sizes as they become known, and throws `refusal()` once they are over `limit`. */
export function sizeMeter(limit: number, refusal: () => Error): (size: number) => void {
  let total = 0;
  return (size) => {
    total += size;
    if (total > limit) throw refusal();
  };
}
