/** A checkpoint as the bytes of a safetensors file: three flat arrays, with the rest as metadata. */
import { z } from 'zod';
import { type Bytes, joinBytes } from '../core/bytes';
import { parseJson } from '../core/json';
import type { Checkpoint } from '../core/run-store';
import { entrySchema, headerLength, safetensors } from '../core/safetensors';
import { damaged } from './errors';
import { jsonObject, parseStored } from './run-record';

const ARRAYS = ['weights', 'firstMoments', 'secondMoments'] as const;
type ArrayName = (typeof ARRAYS)[number];

const MAX_HEADER_BYTES = 256 * 2 ** 20;
const count = z
  .string()
  .regex(/^\d{1,15}$/)
  .transform(Number);
const tensor = entrySchema.extend({ dtype: z.literal('F32'), shape: entrySchema.shape.shape.length(1) });
const layoutSchema = z.object({
  __metadata__: z.object({ step: count, updates: count, loop: z.string().transform(parseJson).pipe(jsonObject) }),
  weights: tensor,
  firstMoments: tensor,
  secondMoments: tensor,
});

export function encodeCheckpoint({ step, learner, loop }: Checkpoint): Bytes {
  const tensors = new Map(ARRAYS.map((name) => [name, { shape: [learner[name].length], values: learner[name] }]));
  return joinBytes(
    safetensors(tensors, { step: String(step), updates: String(learner.updates), loop: JSON.stringify(loop) }),
  );
}

type Layout = z.output<typeof layoutSchema> & { start: number };

/** A checksum is not enough, since a file from elsewhere brings its own. */
export function checkedLayout(bytes: Uint8Array, place: string): Layout {
  const length = bytes.length < 8 ? 0 : headerLength(bytes);
  const start = 8 + length;
  if (start > bytes.length || length > MAX_HEADER_BYTES) throw damaged(place, 'it is not a safetensors file');
  const layout = parseStored(layoutSchema, parseJson(new TextDecoder().decode(bytes.subarray(8, start))), place);
  let end = 0;
  for (const name of ARRAYS) {
    const { shape, data_offsets } = layout[name];
    const [from, to] = data_offsets;
    if (from !== end || to - from !== 4 * shape[0] || start + to > bytes.length)
      throw damaged(place, `its ${name} are cut off or of the wrong size`);
    end = to;
  }
  return { ...layout, start };
}

/** Each array gets a buffer of its own. */
export function decodeCheckpoint(bytes: Bytes, place = 'A checkpoint of this run'): Checkpoint {
  const { start, __metadata__, ...tensors } = checkedLayout(bytes, place);
  const array = (name: ArrayName): Float32Array => {
    const [from, to] = tensors[name].data_offsets;
    return new Float32Array(bytes.buffer.slice(bytes.byteOffset + start + from, bytes.byteOffset + start + to));
  };
  const { step, updates, loop } = __metadata__;
  return {
    step,
    learner: {
      weights: array('weights'),
      firstMoments: array('firstMoments'),
      secondMoments: array('secondMoments'),
      updates,
    },
    loop,
  };
}
