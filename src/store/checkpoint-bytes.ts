/** A checkpoint as the bytes of a safetensors file: three flat arrays, with the rest as metadata. */
import type { Checkpoint } from '../core/run-store';
import { type Bytes, joinBytes } from './bytes';

const ARRAYS = ['weights', 'firstMoments', 'secondMoments'] as const;
type ArrayName = (typeof ARRAYS)[number];

type Layout = Record<ArrayName, { data_offsets: [number, number] }> & {
  __metadata__: { step: string; updates: string; loop: string };
};

export function encodeCheckpoint({ step, learner, loop }: Checkpoint): Bytes {
  const layout: Record<string, unknown> = {
    __metadata__: { step: String(step), updates: String(learner.updates), loop: JSON.stringify(loop) },
  };
  let offset = 0;
  const arrays = ARRAYS.map((name) => {
    const { buffer, byteOffset, byteLength, length } = learner[name];
    layout[name] = { dtype: 'F32', shape: [length], data_offsets: [offset, offset + byteLength] };
    offset += byteLength;
    return new Uint8Array(buffer, byteOffset, byteLength);
  });
  const json = new TextEncoder().encode(JSON.stringify(layout));
  const padding = new Uint8Array(-json.length & 7).fill(0x20); // spaces, so that the arrays are aligned
  const bytes = joinBytes([new Uint8Array(8), json, padding, ...arrays]);
  new DataView(bytes.buffer).setUint32(0, json.length + padding.length, true);
  return bytes;
}

/** Only for bytes that have passed their checksum. Each array gets a buffer of its own. */
export function decodeCheckpoint(bytes: Bytes): Checkpoint {
  const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const layout: Layout = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  const array = (name: ArrayName): Float32Array => {
    const [from, to] = layout[name].data_offsets;
    return new Float32Array(bytes.buffer.slice(bytes.byteOffset + start + from, bytes.byteOffset + start + to));
  };
  const { step, updates, loop } = layout.__metadata__;
  return {
    step: Number(step),
    learner: {
      weights: array('weights'),
      firstMoments: array('firstMoments'),
      secondMoments: array('secondMoments'),
      updates: Number(updates),
    },
    loop: JSON.parse(loop),
  };
}
