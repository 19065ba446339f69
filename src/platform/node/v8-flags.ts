/** Turns on the features of V8 that make the `simd` backend faster. They apply to modules compiled afterwards. */
import { setFlagsFromString } from 'node:v8';

/** The flag is experimental, so it is set only in the versions of Node that the kernels were tested with. */
const REVECTORIZING_VERSIONS = [26];

export function setV8Flags(): { revectorizes: boolean } {
  const major = Number.parseInt(process.versions.node, 10);
  // Node 20 has fused multiply-add behind a flag, and it makes matrix products 1.8 times as fast.
  if (major === 20) setFlagsFromString('--experimental-wasm-relaxed-simd');
  const revectorizes = process.arch === 'x64' && REVECTORIZING_VERSIONS.includes(major);
  if (revectorizes) setFlagsFromString('--experimental-wasm-revectorize');
  return { revectorizes };
}
