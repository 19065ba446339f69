/** Models made on the spot, as files in memory. */
import { derive, uniformStream } from '../../src/core/seed';
import { baseLayout, flatPlaces } from '../../src/model/layout';
import { loadWeights } from '../../src/model/load';
import { parseShape } from '../../src/model/shape';
import { widen } from '../../src/tensor/formats';
import { quantise } from '../../src/tensor/quantise';

export function safetensors(tensors: Record<string, { shape: number[]; values: Float32Array; dtype?: string }>) {
  let end = 0;
  const header = {};
  for (const [name, { shape, values, dtype = 'F32' }] of Object.entries(tensors)) {
    header[name] = { dtype, shape, data_offsets: [end, end + values.byteLength] };
    end += values.byteLength;
  }
  const text = new TextEncoder().encode(JSON.stringify(header));
  const bytes = new Uint8Array(8 + text.length + end);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(text.length), true);
  bytes.set(text, 8);
  for (const [name, { values }] of Object.entries(tensors)) {
    bytes.set(new Uint8Array(values.buffer), 8 + text.length + header[name].data_offsets[0]);
  }
  return bytes;
}

export function randomTensors(config: string) {
  const places = flatPlaces(baseLayout(parseShape(config, 'random'), 2 ** 24));
  return Object.fromEntries(
    [...places].map(([name, { shape }]) => {
      const random = uniformStream(derive(0, name));
      const reach = name.includes('embed') ? 1 : 1 / Math.sqrt(shape[1]);
      const [rows, columns] = shape;
      const values = Float32Array.from({ length: rows * (columns ?? 1) }, () =>
        columns ? (2 * random() - 1) * reach : 1,
      );
      return [name, { shape, values }];
    }),
  );
}

export function llamaConfig(overrides = {}) {
  const sizes = {
    hidden_size: 32,
    intermediate_size: 64,
    num_hidden_layers: 2,
    num_attention_heads: 2,
    vocab_size: 288,
  };
  return JSON.stringify({ model_type: 'llama', ...sizes, ...overrides });
}

export function randomModel(overrides = {}) {
  const config = llamaConfig(overrides);
  return { 'config.json': config, 'model.safetensors': safetensors(randomTensors(config)) };
}

/** The files of an f32 model whose matrices are those of `source`, each rounded as a whole. */
export async function roundedModel(source, format) {
  const config = await source.text('config.json');
  const tensors = {};
  await loadWeights(source, {
    baseWeights: 'original',
    plan: () => baseLayout(parseShape(config, 'rounded'), 2 ** 24),
    async receive({ kind, pieces }, loaded) {
      pieces.forEach(({ name, shape }, i) => {
        const exact = widen(loaded[i].bytes, loaded[i].format);
        const values = kind === 'matrix' ? widen(quantise(exact, format), format).slice(0, exact.length) : exact;
        tensors[name] = { shape, values };
      });
    },
  });
  return { 'config.json': config, 'model.safetensors': safetensors(tensors) };
}

/** `sized: false` is a download whose length is not known. */
export function memorySource(files: Record<string, string | Uint8Array>, { sized = true } = {}) {
  async function* chunksOf(bytes) {
    for (let start = 0; start < bytes.length; start += 1001) yield bytes.subarray(start, start + 1001);
  }
  return {
    name: 'toy',
    text: async (file) => files[file] as string | undefined,
    stream: async (file) =>
      files[file] ? { size: sized ? files[file].length : undefined, chunks: chunksOf(files[file]) } : undefined,
  };
}
