/** A model's weights as they stream in, and checkpoints. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { SafetensorsReader, safetensors } from '../../src/core/safetensors';
import { decodeCheckpoint, encodeCheckpoint } from '../../src/store/checkpoint-bytes';
import { checkpointAt } from '../unit/store/samples';
import { type Edit, editedBytes, edits } from './edits';
import { anyObject, anyText, property, unlessRefused } from './property';

const delivery = fc.record({ chunk: fc.constantFrom(7, 64, 2 ** 16), sized: fc.boolean() });

export async function readAll(file: Uint8Array, { chunk = 2 ** 16, sized = true } = {}) {
  async function* chunks() {
    for (let at = 0; at < file.length; at += chunk) yield file.subarray(at, at + chunk);
  }
  const reader = new SafetensorsReader('a.safetensors', { size: sized ? file.length : undefined, chunks: chunks() });
  const tensors = [];
  // Callers ask for no more than the model's configuration implies.
  for (const entry of await reader.entries())
    tensors.push({ ...entry, bytes: await reader.read(entry.start, Math.min(entry.end - entry.start, 4096)) });
  await reader.finish();
  return tensors;
}

export function withHeader(header: Uint8Array, body: Uint8Array = new Uint8Array()) {
  return new Uint8Array(Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, body]));
}

/** With `inHeader`, the header's length is kept true, so that the edits get past it. */
function damaged(file: Uint8Array, changes: Edit[], inHeader: boolean) {
  const end = 8 + Buffer.from(file).readUInt32LE(0);
  return inHeader
    ? withHeader(editedBytes(file.subarray(8, end), changes), file.subarray(end))
    : editedBytes(file, changes);
}

const tensorAt = (shape: number[], first: number) => ({
  shape,
  values: new Float32Array(shape.reduce((a, b) => a * b, 1)).map((_, i) => first + i),
});
const SAMPLE = Buffer.concat(safetensors(new Map([[2, 3], [0], [5]].map((shape, i) => [`t${i}`, tensorAt(shape, i)]))));
const damage = fc.record({ changes: edits(['"', '{', '[', ',', '"__proto__":', '-']), inHeader: fc.boolean() });

const checkpoint = fc.nat(20).chain((length) => {
  const array = fc.float32Array({ minLength: length, maxLength: length, noNaN: true });
  const learner = { weights: array, firstMoments: array, secondMoments: array, updates: fc.nat() };
  const plain = { noNullPrototype: true };
  return fc.record({ step: fc.nat(), learner: fc.record(learner, plain), loop: anyObject }, plain);
});

export default {
  'tensors come back as they were written': property(
    100,
    fc.tuple(
      fc.uniqueArray(fc.tuple(anyText, fc.array(fc.nat(4), { maxLength: 3 })), { selector: ([name]) => name }),
      delivery,
    ),
    async ([named, how]) => {
      const tensors = new Map(named.map(([name, shape], i) => [`t.${name}`, tensorAt(shape, i)]));
      const read = await readAll(Buffer.concat(safetensors(tensors)), how);
      const values = read.map(({ name, shape, bytes }) => [name, { shape, values: new Float32Array(bytes.buffer) }]);
      assert.deepEqual(new Map(values as []), tensors);
    },
  ),

  'a damaged file is refused, or gives the bytes that its header names': property(
    300,
    fc.tuple(damage, delivery),
    async ([{ changes, inHeader }, how]) => {
      const file = damaged(SAMPLE, changes, inHeader);
      const tensors = await unlessRefused(() => readAll(file, how));
      if (!tensors) return;
      const start = 8 + Buffer.from(file).readUInt32LE(0);
      const header = JSON.parse(new TextDecoder().decode(file.subarray(8, start)));
      assert.equal(Object.getPrototypeOf(header), Object.prototype);
      assert.equal(tensors.length, Object.keys(header).filter((name) => name !== '__metadata__').length);
      for (const { name, bytes } of tensors) {
        const [from, to] = header[name].data_offsets;
        assert.ok(start + to <= file.length);
        assert.deepEqual(bytes, file.slice(start + from, start + Math.min(to, from + 4096)));
      }
    },
  ),

  'a checkpoint comes back as it was written': property(100, checkpoint, (written) => {
    assert.deepEqual(decodeCheckpoint(encodeCheckpoint(written)), written);
  }),

  'a damaged checkpoint is refused, or can be stored again': property(300, damage, async ({ changes, inHeader }) => {
    const read = await unlessRefused(() =>
      decodeCheckpoint(damaged(encodeCheckpoint(checkpointAt(3)), changes, inHeader)),
    );
    if (!read) return;
    const { weights, firstMoments, secondMoments, updates } = read.learner;
    assert.deepEqual([weights.length, firstMoments.length, secondMoments.length], [5, 5, 5]);
    assert.ok([read.step, updates].every((count) => Number.isSafeInteger(count) && count >= 0));
    assert.deepEqual(decodeCheckpoint(encodeCheckpoint(read)).learner, read.learner);
  }),
};
