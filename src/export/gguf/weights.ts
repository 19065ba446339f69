/** Streams a checkpoint's weights into `model.gguf`. */
import type { Write } from '../sink';
import type { WeightStream } from '../weight-stream';
import type { Architecture, Target } from './architecture';
import { GgufWriter, type Metadata } from './file';
import type { Precision } from './precision';

const ROPE_FACTORS = 'rope_freqs.weight';

export async function writeGguf(
  write: Write,
  metadata: Metadata,
  { targets, ropeFactors }: Architecture,
  weights: WeightStream,
  precision: Precision,
): Promise<void> {
  const targetsOf = (name: string): Target[] => targets.get(name) as Target[];
  const table = weights.tensors.flatMap(({ name, shape }) =>
    targetsOf(name).map((target, _, all) => ({ name: target.name, shape: shape.with(0, shape[0] / all.length) })),
  );
  if (ropeFactors) table.push({ name: ROPE_FACTORS, shape: [ropeFactors.length] });
  const file = new GgufWriter(write, table, precision);
  await file.begin(metadata);
  await weights.read(async (piece, values) => {
    const size = values.length / targetsOf(piece.name).length;
    for (const [index, { name, reorder }] of targetsOf(piece.name).entries()) {
      const rows = values.subarray(index * size, (index + 1) * size);
      await file.add(name, reorder?.(rows, values.length / piece.rows) ?? rows);
    }
  });
  if (ropeFactors) await file.add(ROPE_FACTORS, ropeFactors);
}
