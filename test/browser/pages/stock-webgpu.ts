/** The `reference` backend on stock tfjs backends, as the benchmark's peer runs it. */
import '@tensorflow/tfjs-backend-webgpu';
import { loadPolicy } from '../../../src/model/policy';
import { imitation } from '../../../src/rl/losses';
import { resolveConfig } from '../../../src/settings/resolve';
import { activateStock } from '../../../src/speed/sides';
import { openBackend } from '../../../src/tensor/backend';
import { memorySource, randomModel } from '../../support/random-model';

export async function step(stock) {
  const backend = await openBackend('reference');
  await activateStock(stock);
  const config = resolveConfig([{ model: 'toy', lora: { rank: 4 }, rollout: { maxTokens: 16 } }]);
  const source = memorySource(randomModel({ num_hidden_layers: 2 }));
  const { sampler, learner, dispose } = await loadPolicy(source, config, backend, { episodes: 2 });
  const requests = [1, 2].map((key) => ({
    tokens: Int32Array.of(5, 6),
    key,
    temperature: 1,
    maxTokens: 2,
    stopTokens: [],
  }));
  const drawn = await sampler.sample(requests, new AbortController().signal);
  const batch = drawn.map(({ tokens }) => ({ tokens: Int32Array.of(5, 6, ...tokens), targets: Int32Array.of(2, 3) }));
  await learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, 4));
  const { gradNorm } = await learner.apply(1e-3);
  dispose();
  return { tokens: drawn.flatMap(({ tokens }) => [...tokens]), gradNorm };
}
