const MARKERS = [' [cut]', '…', '~'];

/** `text`, or a beginning of it and a marker, within `maxTokens` as `count` has it. */
export function clip(text: string, maxTokens: number, count: (text: string) => number): string {
  // Cutting a surrogate pair in two would leave half a character.
  const head = (length: number): string => text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');

  // A reply may be megabytes long, so look at no more than it takes to be well over the limit.
  const wellOver = Math.max(maxTokens, 0) + 32;
  let tooLong = 8 * wellOver;
  while (tooLong < text.length && count(head(tooLong)) <= wellOver) tooLong *= 2;
  if (tooLong >= text.length && count(text) <= maxTokens) return text;

  const marker = MARKERS.find((candidate) => count(candidate) <= maxTokens);
  if (marker === undefined) return '';
  let fits = 0;
  tooLong = Math.min(tooLong, text.length);
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >>> 1;
    if (count(head(middle) + marker) <= maxTokens) fits = middle;
    else tooLong = middle;
  }
  return head(fits) + marker;
}
