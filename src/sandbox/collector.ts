/**
 * Tells QuickJS when to collect cycles.
 *
 * It goes by a count of bytes, but under Emscripten it counts 8 for a block of any size, so a few large blocks that only
 * cycles hold could fill the heap. Here its allocator is wrapped, to count the true sizes.
 */
import { hostFunction } from './host-function';
import type { Machine } from './machine';

/** What a new runtime has in `malloc_gc_threshold`, and in no other field. */
const FIRST_THRESHOLD = 256 * 1024;
/** How far the heap in use may rise between collections, as a share of the budget. */
const RISE = 1 / 8;

type Allocator = (state: number, first: number, second?: number) => number;

/** `runtime` must be new. */
export function collectInTime(machine: Machine, runtime: number): void {
  const { words, table } = machine;
  const fields = machine.wordsOf(runtime);
  const field = fields.indexOf(FIRST_THRESHOLD);
  if (field < 0 || field !== fields.lastIndexOf(FIRST_THRESHOLD))
    throw new Error('This build of QuickJS has no threshold for collections that can be found');
  const threshold = runtime / 4 + field;
  // Bytes in use above their lowest point since the last request. It is in the heap, so each image has its own.
  const risen = machine.module._malloc(4) / 4;
  words[risen] = 0;

  function count(bytes: number): void {
    words[risen] = Math.max(0, words[risen] + bytes);
    if (words[risen] <= RISE * machine.heapBudget) return;
    words[risen] = 0;
    // The next new object starts a collection, which sets the threshold again.
    words[threshold] = 0;
  }

  // A runtime begins with the pointers to these three.
  const [malloc, free, realloc] = [0, 1, 2].map((index): Allocator => table.get(fields[index]));
  function countedMalloc(state: number, size: number): number {
    const block = malloc(state, size);
    count(machine.sizeOf(block));
    return block;
  }
  function countedFree(state: number, block: number): void {
    count(-machine.sizeOf(block));
    free(state, block);
  }
  function countedRealloc(state: number, block: number, size: number): number {
    const before = machine.sizeOf(block);
    const moved = realloc(state, block, size);
    count(machine.sizeOf(moved) - before);
    return moved;
  }
  table.set(fields[0], hostFunction(['i32', 'i32'], ['i32'], countedMalloc));
  table.set(fields[1], hostFunction(['i32', 'i32'], [], countedFree));
  table.set(fields[2], hostFunction(['i32', 'i32', 'i32'], ['i32'], countedRealloc));
}
