/** Qwen2 and Qwen2.5, whose queries, keys and values always have a bias. */
import { type Family, PLAIN } from './family';

export const qwen2: Family = {
  name: 'Qwen2',
  modelType: 'qwen2',
  traits: () => ({ ...PLAIN, biases: { qkv: true, out: false, mlp: false } }),
};
