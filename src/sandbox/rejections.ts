/** Keeps the promises that were rejected and have no handler. QuickJS has a hook for this, which the build does not export. */
import { hostFunction } from './host-function';
import type { Ffi, Machine } from './machine';

/** In a runtime, `host_promise_rejection_tracker` is this many words after `interrupt_handler`. */
const AFTER_INTERRUPT_HANDLER = 2;

export class Rejections {
  /** Pointers that keep each promise alive, by its value, oldest first. */
  private readonly unhandled = new Map<bigint, number>();

  constructor(machine: Machine, ffi: Ffi, runtime: number) {
    // The meter does the interrupt handler's job. Setting it shows where its field is, and a slot that the table can spare.
    const fields = machine.wordsOf(runtime);
    const before = fields.slice();
    ffi.QTS_RuntimeEnableInterruptHandler(runtime);
    const handler = fields.findIndex((word, index) => word !== before[index]);
    const slot = fields[handler];
    ffi.QTS_RuntimeDisableInterruptHandler(runtime);
    if (handler < 0 || fields[handler + AFTER_INTERRUPT_HANDLER] !== 0)
      throw new Error('This build of QuickJS has no hook for rejections that can be found');

    const value = new BigInt64Array(machine.words.buffer, machine.module._malloc(8), 1);
    const track = (context: number, promise: bigint, _reason: bigint, handled: number): void => {
      const kept = this.unhandled.get(promise);
      if (kept) ffi.QTS_FreeValuePointer(context, kept);
      this.unhandled.delete(promise);
      value[0] = promise;
      if (!handled) this.unhandled.set(promise, ffi.QTS_DupValuePointer(context, value.byteOffset));
    };
    machine.table.set(slot, hostFunction(['i32', 'i64', 'i64', 'i32', 'i32'], [], track));
    fields[handler + AFTER_INTERRUPT_HANDLER] = slot;
  }

  /** Hands over the pointers, for the caller to free. */
  take(): number[] {
    const pointers = [...this.unhandled.values()];
    this.unhandled.clear();
    return pointers;
  }
}
