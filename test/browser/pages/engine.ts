/** The model checks, and the toy task on real workers, in a page. */
import { activeDevice, openBackend } from '../../../src/tensor/backend';
import * as checks from '../../support/model-checks';
import { runToy } from '../../support/toy-run';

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
    stream: async (file) => ({ chunks: (await get(file)).body }),
  };
}

export async function open() {
  backend = await openBackend('webgpu', { gpu });
  return { name: activeDevice().name, maxTensorBytes: backend.maxTensorBytes };
}

export const close = () => backend.dispose();

export const measure = (check, family, options) =>
  ({ ...checks })[check]({ backend, source: fixtureSource(family) }, options);

export function trainToy(settings) {
  const spawnSimulator = () => {
    const worker = new Worker(new URL('./toy-worker.ts', import.meta.url), { type: 'module' });
    return {
      endpoint: worker,
      onDeath: (listener) => worker.addEventListener('error', ({ message }) => listener(message)),
      terminate: () => worker.terminate(),
    };
  };
  return runToy(settings, { platform: { gpu, spawnSimulator } });
}
