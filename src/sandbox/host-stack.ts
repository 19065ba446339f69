/**
 * The stack budget is sized to run out before the host's own stack does, but Safari gives its workers a smaller one.
 * Firefox reports an overflow as an `InternalError`, and other engines as a `RangeError`.
 */
export function isHostStackOverflow(error: unknown): boolean {
  return error instanceof Error && /^(Maximum call stack size exceeded|too much recursion)/.test(error.message);
}
