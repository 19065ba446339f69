/** Finds a WebGPU adapter and gets a device from it. */

export interface FoundAdapter {
  adapter: GPUAdapter;
  /** It emulates a GPU on the processor, where `simd` is faster. */
  software: boolean;
  description: string;
}

/** Not every software adapter calls itself a fallback. */
const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b|software/i;

export async function findAdapter(gpu: GPU | undefined): Promise<FoundAdapter | undefined> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const software = isFallbackAdapter || SOFTWARE_NAMES.test([vendor, architecture, device, description].join(' '));
  const name = description || [vendor, architecture].filter(Boolean).join(' ') || 'unnamed adapter';
  return { adapter, software, description: software ? `${name} (software)` : name };
}

/** The types that tfjs brings are older than this feature. */
export const SUBGROUPS = 'subgroups' as GPUFeatureName;
export const TIMESTAMPS: GPUFeatureName = 'timestamp-query';

const MIB = 2 ** 20;
/** What WebGPU grants on every adapter. */
export const DEFAULT_TENSOR_MIB = 128;
/** As on `simd`. The kernels count a tensor's numbers in 32 bits, and this many of `int4` still fit. */
export const MOST_TENSOR_MIB = 1024;

export function largestTensorMiB({ limits }: GPUAdapter): number {
  const offered = Math.floor(Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) / MIB);
  return Math.max(DEFAULT_TENSOR_MIB, Math.min(MOST_TENSOR_MIB, offered));
}

const spent = new WeakSet<GPUAdapter>();

/**
 * With as much of `features` and `tensorMiB` as the adapter has. Every other limit is the default, so that a shader that
 * runs on one GPU runs on all. An adapter gives one device, so it is renewed.
 */
export async function requestDevice(
  adapter: GPUAdapter,
  features: readonly GPUFeatureName[],
  tensorMiB: number,
): Promise<GPUDevice> {
  const fresh = spent.has(adapter) ? (await findAdapter(navigator.gpu))?.adapter : adapter;
  if (!fresh) throw new Error('The GPU is no longer available. Restart the browser, or choose the simd backend.');
  spent.add(fresh);
  const bytes = Math.min(tensorMiB, largestTensorMiB(fresh)) * MIB;
  return fresh.requestDevice({
    requiredFeatures: features.filter((feature) => fresh.features.has(feature)),
    // A device gets the default in place of a limit that is lower.
    requiredLimits: { maxStorageBufferBindingSize: bytes, maxBufferSize: bytes },
  });
}
