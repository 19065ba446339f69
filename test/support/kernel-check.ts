/** Runs one kernel on a device and in the oracle, and compares every tensor that it was given. */
import * as tf from '@tensorflow/tfjs';
import type { Device } from '../../src/tensor/device';
import type { Kernels } from '../../src/tensor/kernels';
import { Host, oracle } from './kernel-oracle';

export interface KernelCase {
  kernel: keyof Kernels;
  name: string;
  /** The kernel's arguments, with a `Host` for each tensor. NaN marks what must be neither used nor left unwritten. */
  args(): object;
  /** Of the larger of 1 and the expected size. */
  tolerance?: number;
  /** Differs from another case only in how an operand is stored, so variants that share that code need not all run it. */
  storageOnly?: boolean;
}

function toHalf(value: number) {
  if (Number.isNaN(value)) return 0x7e00;
  const size = Math.abs(value);
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  return (value < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 + size / 2 ** (exponent - 10);
}

function fromHalf(bits: number) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return (bits >> 15 ? -1 : 1) * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

function encode({ data, type }: Host): ArrayBuffer {
  if (type === 'int32') return new Int32Array(data).buffer;
  const floats = new Float32Array(data);
  if (type === 'f32') return floats.buffer;
  const halves = type === 'f16' ? floats.map(toHalf) : new Uint32Array(floats.buffer).map((bits) => bits >>> 16);
  return new Uint16Array(halves).buffer;
}

function decode(bytes: ArrayBuffer, type: Host['type']): ArrayLike<number> {
  if (type === 'int32') return new Int32Array(bytes);
  if (type === 'f32') return new Float32Array(bytes);
  if (type === 'f16') return new Float32Array(new Uint16Array(bytes)).map(fromHalf);
  return new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer);
}

function deviceShapeOf({ words, type, shape }: Host): number[] {
  if (words) return [words.length];
  return type === 'bf16' || type === 'f16' ? shape.with(-1, shape[shape.length - 1] / 2) : shape;
}

/** All that a kernel reads of a tensor before it is launched. */
export function outline(shape: readonly number[]): tf.Tensor {
  return {
    shape,
    size: shape.reduce((a, b) => a * b, 1),
    rank: shape.length,
    dispose(): void {},
  } as unknown as tf.Tensor;
}

export const outlineOf = (host: Host): tf.Tensor => outline(deviceShapeOf(host));

function upload(device: Device, host: Host): tf.Tensor {
  const tensor = device.empty(deviceShapeOf(host), host.type === 'f32' ? 'float32' : 'int32');
  device.write(tensor, new Uint8Array(host.words?.buffer ?? encode(host)), 0);
  return tensor;
}

/** A kernel's arguments, with a tensor in place of each `Host`. */
export function withTensors(value: unknown, path: string, make: (host: Host, path: string) => tf.Tensor): unknown {
  if (value instanceof Host) return make(value, path);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withTensors(inner, `${path}.${key}`, make)]),
  );
}

/** Says what differs, if anything does. */
export async function checkKernel(device: Device, { kernel, args, tolerance = 2e-5 }: KernelCase): Promise<string[]> {
  const pairs: { path: string; host: Host; tensor: tf.Tensor }[] = [];
  const onDevice = (host: Host, path: string): tf.Tensor => {
    pairs.push({ path, host, tensor: upload(device, host) });
    return pairs[pairs.length - 1].tensor;
  };
  try {
    const hostArgs = args();
    device.kernels[kernel](withTensors(hostArgs, kernel, onDevice) as never);
    oracle[kernel](hostArgs);
    const differences: string[] = [];
    for (const { path, host, tensor } of pairs) {
      if (host.words) {
        if (String(new Uint32Array(await device.read(tensor))) !== String(host.words))
          differences.push(`${path} has changed`);
        continue;
      }
      const actual = decode(await device.read(tensor), host.type);
      const allowed = host.type === 'f32' ? tolerance : 0;
      const wrong = host.data.findIndex(
        (value, i) =>
          !Object.is(actual[i], value) && !(Math.abs(actual[i] - value) <= allowed * Math.max(1, Math.abs(value))),
      );
      if (wrong >= 0) differences.push(`${path}[${wrong}] is ${actual[wrong]}, not ${host.data[wrong]}`);
    }
    return differences;
  } finally {
    tf.dispose(pairs.map(({ tensor }) => tensor));
  }
}
