/** Llama, and the models that are saved as one, such as SmolLM2. */
import { type Family, flag, PLAIN } from './family';

export const llama: Family = {
  name: 'Llama',
  modelType: 'llama',
  traits({ read }) {
    const { attention_bias, mlp_bias } = read({ attention_bias: flag, mlp_bias: flag });
    return { ...PLAIN, biases: { qkv: attention_bias, out: attention_bias, mlp: mlp_bias } };
  },
};
