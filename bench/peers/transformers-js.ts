/** transformers.js on ONNX Runtime's WebAssembly, with SmolLM2 in f32 or in its default of 8 bits. */
import { repeating, type Side } from '../../src/speed/side';
import { PEERS, promptsOf } from '../smollm2';
import { THREADS } from './tfjs';

export async function transformersJs(): Promise<Side> {
  const packages = `${location.origin}${PEERS}/node_modules`;
  const { AutoModelForCausalLM, Tensor, env } = await import(
    /* @vite-ignore */ `${packages}/@huggingface/transformers/dist/transformers.min.js`
  );
  Object.assign(env, {
    allowRemoteModels: false,
    allowLocalModels: true,
    localModelPath: PEERS,
    useBrowserCache: false,
  });
  const runtime = `${packages}/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify`;
  Object.assign(env.backends.onnx.wasm, {
    numThreads: THREADS,
    wasmPaths: { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` },
  });
  return {
    description: `transformers.js ${env.version}, threads: ${THREADS}`,
    does: {
      async decoding(work) {
        const { sequences, promptTokens, newTokens, arithmetic } = work;
        const dtype = arithmetic === 'f32' ? 'fp32' : 'q8';
        const model = await AutoModelForCausalLM.from_pretrained('smollm2', { device: 'wasm', dtype });
        const ids = BigInt64Array.from(promptsOf(work).flatMap((tokens) => [...tokens].map(BigInt)));
        const input = (values: BigInt64Array): unknown => new Tensor('int64', values, [sequences, promptTokens]);
        async function write(count: number): Promise<Float32Array> {
          const inputs = { input_ids: input(ids), attention_mask: input(ids.map(() => 1n)) };
          const rows: bigint[][] = (
            await model.generate({ ...inputs, max_new_tokens: count, eos_token_id: [], do_sample: false })
          ).tolist();
          if (rows[0].length !== promptTokens + count) throw new Error('transformers.js stopped early.');
          return Float32Array.from(rows, (row) => Number(row[promptTokens]));
        }
        return {
          amount: sequences * newTokens,
          result: await write(2),
          run: repeating(() => write(newTokens)),
          dispose: () => model.dispose(),
        };
      },
    },
  };
}
