/** Qwen3, which norms each query and key head. */
import { type Family, flag, PLAIN } from './family';
import { refuseSlidingWindow } from './qwen2';

export const qwen3: Family = {
  name: 'Qwen3',
  modelType: 'qwen3',
  traits(reader) {
    refuseSlidingWindow(reader);
    const { attention_bias } = reader.read({ attention_bias: flag });
    const biases = { qkv: attention_bias, out: attention_bias, mlp: false };
    return { ...PLAIN, biases, headNorm: true, headSize: 128 };
  },
};
