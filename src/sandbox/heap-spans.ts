/** Finds the parts of QuickJS's heap that hold something, by walking the blocks of its allocator, dlmalloc. */

/** Addresses in the machine's memory. */
export type Span = readonly [start: number, end: number];

/** The second word of a block is its size, with flags in the low bits. */
const IN_USE = 2;
/** A free block begins with its links to other free blocks. */
const LINK_BYTES = 32;
/** Gaps are whole multiples of this, so that an image's size seldom changes. */
const GRAIN = 2 ** 14;

/** All of `heap` but the insides of large free blocks. */
export function spansInUse(words: Uint32Array, [start, end]: Span): Span[] {
  const spans: Span[] = [];
  let from = start;
  let afterFree = false;
  for (let block = start; block < end; ) {
    const head = words[block / 4 + 1];
    const [size, free] = [head & ~7, (head & IN_USE) === 0];
    // Free neighbours are always joined, so this is the marker at the end of the heap.
    if (size === 0 || (free && afterFree)) break;
    if (free && size > GRAIN) {
      const gapStart = Math.ceil((block + LINK_BYTES) / GRAIN) * GRAIN;
      const gapEnd = Math.floor((block + size) / GRAIN) * GRAIN;
      if (gapStart < gapEnd) {
        spans.push([from, gapStart]);
        from = gapEnd;
      }
    }
    afterFree = free;
    block += size;
  }
  return [...spans, [from, end]];
}
