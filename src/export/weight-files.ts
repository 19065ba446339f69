/** A whole model's weights, in one file or in shards, so that no more than a shard is held at once. */
import { safetensors } from '../core/safetensors';
import { type Sink, writeJson } from './sink';
import type { Tensor, Tensors } from './tensors';

const SHARD_BYTES = 2 ** 30;

export class WeightFiles {
  private readonly waiting: Tensors = new Map();
  private readonly fileOf: Record<string, string> = {};
  private shards = 0;
  private held = 0;
  private total = 0;

  constructor(
    private readonly sink: Sink,
    private readonly shardBytes = SHARD_BYTES,
  ) {}

  async add(name: string, tensor: Tensor): Promise<void> {
    const { byteLength } = tensor.values;
    if (this.held > 0 && this.held + byteLength > this.shardBytes) await this.writeShard();
    this.waiting.set(name, tensor);
    this.held += byteLength;
    this.total += byteLength;
  }

  async close(): Promise<void> {
    if (this.shards === 0) return this.sink('model.safetensors', safetensors(this.waiting));
    await this.writeShard();
    const index = { metadata: { total_size: this.total }, weight_map: this.fileOf };
    await writeJson(this.sink, 'model.safetensors.index.json', index);
  }

  private async writeShard(): Promise<void> {
    const file = `model-${String(++this.shards).padStart(5, '0')}.safetensors`;
    await this.sink(file, safetensors(this.waiting));
    for (const name of this.waiting.keys()) this.fileOf[name] = file;
    this.waiting.clear();
    this.held = 0;
  }
}
