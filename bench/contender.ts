/** The worker of one contender. */
import { serveSides } from '../src/speed/side';
import { ourSide, PAGE_SIDES } from '../src/speed/sides';
import { stockWasm, stockWebGpu } from './peers/tfjs';
import { transformersJs } from './peers/transformers-js';
import { TRANSFORMERS_JS } from './rows';
import { decoding, oneRow, plainRead, scriptedSteps } from './smollm2';

serveSides({
  ...PAGE_SIDES,
  async simd() {
    const { backend, description, does } = await ourSide('simd');
    return {
      description,
      does: {
        ...does,
        decoding: (work) => decoding(backend, work),
        'one-row': ({ newTokens }) => oneRow(backend, newTokens),
        'plain-read': plainRead,
        'scripted-step': (work) => scriptedSteps(backend, work),
      },
    };
  },
  'tfjs-backend-webgpu': stockWebGpu,
  'tfjs-backend-wasm': stockWasm,
  [TRANSFORMERS_JS]: transformersJs,
});
