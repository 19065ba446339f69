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

const spent = new WeakSet<GPUAdapter>();

/** At the default limits, so that what runs on one GPU runs on all. An adapter gives one device, so it is renewed. */
export async function requestDevice(adapter: GPUAdapter, wantsSubgroups: boolean): Promise<GPUDevice> {
  const fresh = spent.has(adapter) ? (await findAdapter(navigator.gpu))?.adapter : adapter;
  if (!fresh) throw new Error('The GPU is no longer available. Restart the browser, or choose the simd backend.');
  spent.add(fresh);
  return fresh.requestDevice({ requiredFeatures: wantsSubgroups && fresh.features.has(SUBGROUPS) ? [SUBGROUPS] : [] });
}
