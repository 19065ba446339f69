/** The newer built-ins that PDF.js uses and unpdf does not supply. Node 20 lacks them. */

function supply(owner: object, members: object): void {
  for (const [name, value] of Object.entries(members))
    if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

type Test = (item: unknown, index: number) => unknown;

export function supplyBuiltins(): void {
  const iterators: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  supply(globalThis, { Iterator: Object.assign(function Iterator(): void {}, { prototype: iterators }) });
  supply(iterators, {
    filter(this: Iterable<unknown>, test: Test): Iterable<unknown> {
      return [...this].filter(test).values();
    },
    find(this: Iterable<unknown>, test: Test): unknown {
      return [...this].find(test);
    },
    some(this: Iterable<unknown>, test: Test): boolean {
      return [...this].some(test);
    },
    toArray(this: Iterable<unknown>): unknown[] {
      return [...this];
    },
  });
  supply(Set.prototype, {
    intersection(this: Set<unknown>, other: Set<unknown>): Set<unknown> {
      return new Set([...this].filter((item) => other.has(item)));
    },
  });
  supply(ArrayBuffer.prototype, {
    transferToFixedLength(this: ArrayBuffer, length: number = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this).subarray(0, length));
      return copy.buffer;
    },
  });
}
