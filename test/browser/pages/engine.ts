/** The model checks, and the toy task on real workers, in a page. */
import { memoryStore } from '../../../src/store/memory-store';
import { activeDevice, openBackend } from '../../../src/tensor/backend';
import * as checks from '../../support/model-checks';
import { runToy } from '../../support/toy-run';
import { choiceOf } from './webgpu-open';

const gpu = async () => navigator.gpu;
let backend: Awaited<ReturnType<typeof openBackend>>;

function fixtureSource(name) {
  const get = async (file) => {
    const response = await fetch(`/test/fixtures/models/${name}/${file}`);
    return response.ok ? response : undefined;
  };
  return {
    name,
    text: async (file) => (await get(file))?.text(),
    stream: (file) => get(file).then((response) => response && { chunks: response.body }),
  };
}

export async function open(kernelChoice) {
  backend = await openBackend('webgpu', { gpu, kernelChoice });
  return { name: activeDevice().name, maxTensorBytes: backend.maxTensorBytes };
}

export const close = () => backend.dispose();

export const measure = (check, family, options) =>
  ({ ...checks })[check]({ backend, source: fixtureSource(family) }, options);

export function trainToy(settings, options = {}) {
  const spawnSimulator = () => {
    const worker = new Worker(new URL('./toy-worker.ts', import.meta.url), { type: 'module' });
    return {
      endpoint: worker,
      onDeath: (listener) => worker.addEventListener('error', ({ message }) => listener(message)),
      terminate: () => worker.terminate(),
    };
  };
  return runToy(settings, { platform: { gpu, spawnSimulator }, ...options });
}

/** A run at step 0 whose kernels are given, since timing may choose others each time. */
async function withStoredChoice(settings) {
  const store = memoryStore();
  await trainToy({ ...settings, backend: 'simd', steps: 0 }, { store });
  await store.setHeader({ ...(await store.header()), kernelChoice: choiceOf('register4') });
  return store;
}

/** Destroys the device at the second submission after each moment in turn, which is a phase and the steps done. */
export async function trainLosingDevices(settings, moments) {
  const { requestDevice } = GPUAdapter.prototype;
  const { submit } = GPUQueue.prototype;
  let device: GPUDevice;
  let fuse = -1;
  GPUAdapter.prototype.requestDevice = async function (options) {
    device = await requestDevice.call(this, options);
    return device;
  };
  GPUQueue.prototype.submit = function (commands) {
    if (fuse-- === 0) device.destroy();
    return submit.call(this, commands);
  };
  try {
    const onEvent = ({ phase, done }) => {
      if (fuse >= 0 || `${phase} ${done}` !== moments[0]) return;
      moments.shift();
      fuse = 1;
    };
    const broken = await trainToy(settings, { store: await withStoredChoice(settings), onEvent });
    return { broken, unbroken: await trainToy(settings, { store: await withStoredChoice(settings) }) };
  } finally {
    Object.assign(GPUAdapter.prototype, { requestDevice });
    Object.assign(GPUQueue.prototype, { submit });
  }
}
