/** Why `simd` has only one thread here, if it has. WebKit can be isolated and still lack shared memory. */
export function whyNoThreads(): string | undefined {
  if (!crossOriginIsolated) return 'More threads need a cross-origin isolated page, which a reload usually gives';
  if (typeof SharedArrayBuffer === 'undefined') return 'More threads need SharedArrayBuffer, which this browser lacks';
  return undefined;
}
