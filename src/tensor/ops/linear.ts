import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { Device } from '../device';
import type { Projection } from '../kernels';
import { fused, trained } from './fused';
import { type Matrix, view, weightView } from './storage';

/** The adapters of layers that share an input (Q, K and V; gate and up), stacked like their weights. */
export interface Lora {
  down: tf.Tensor; // [parts · rank, in], PEFT's A
  up: tf.Tensor; // [out, rank], PEFT's B
  rank: number;
  scale: number;
  /** How many outputs each of the stacked layers has. */
  parts: readonly number[];
}

export interface Linear {
  weight: Matrix; // [out, in]
  bias?: tf.Tensor;
  lora?: Lora;
  /** Sees each input. */
  observe?(x: tf.Tensor2D): void;
}

/** Runs the op that makes a layer's input, and hands it the adapter's first product to compute on the way. */
export type InputOp = (project?: Projection) => tf.Tensor2D;

/** An input that costs little to make again from `source`, which the tape holds anyway. */
export interface CheapInput {
  source: tf.Tensor2D;
  make(source: tf.Tensor2D, project?: Projection): tf.Tensor2D;
}

/** `weight.scale · x·Wᵀ + bias + lora.scale · x·Aᵀ·Bᵀ + residual`, where `x` is the `rows` rows of `input`. */
export function linear(rows: number, input: InputOp | CheapInput, layer: Linear, residual?: tf.Tensor2D): tf.Tensor2D {
  const device = activeDevice();
  const makeInput: InputOp = 'source' in input ? (project) => input.make(input.source, project) : input;
  if (!device) return reference(makeInput(), layer, residual);
  const { weight, bias, lora } = layer;
  const { matmul } = device.kernels;
  const { scale } = weight;
  const [m, n, k] = [rows, weight.rows, weight.columns];
  // The tape does not see `low` being made. Its share of each gradient is added below.
  const project = lora && { down: lora.down, scale: lora.scale, low: device.empty([m, lora.down.shape[0]]) };
  const x = makeInput(project);
  layer.observe?.(x);
  // On `simd` memory limits a micro-batch, and each further one computes the prompt again.
  const remade = device.name === 'simd' && 'source' in input ? input : undefined;
  const kept = remade?.source ?? x;
  return fused(
    [x, residual, trained(weight.tensor), trained(bias), lora?.down, lora?.up],
    () => {
      const y = device.empty([m, n]);
      const product = { a: view(x), b: weightView(weight, true), c: view(y), m, n, k, scale, bias, residual };
      if (!lora || !project) {
        matmul(product);
        return [y, kept];
      }
      const { low } = project;
      matmul({ ...product, lora: { low, up: lora.up, rank: lora.rank, parts: lora.parts } });
      return [y, kept, low];
    },
    (dy, [saved, low]) => {
      const inputs = remade?.make(saved as tf.Tensor2D) ?? saved;
      const dx = device.empty([m, k]);
      matmul({ a: view(dy), b: weightView(weight), c: view(dx), m, n: k, k: n, scale });
      const dWeight = trained(weight.tensor) && device.empty([n, k]);
      if (dWeight) matmul({ a: view(dy, true), b: view(inputs), c: view(dWeight), m: n, n: k, k: m, scale });
      const dBias = trained(bias) && device.empty([n]);
      if (dBias)
        matmul({ a: view(tf.ones([1, m])), b: view(dy), c: { tensor: dBias, offset: 0, stride: n }, m: 1, n, k: m });
      return [
        dx,
        residual && dy.clone(),
        dWeight,
        dBias,
        ...(lora ? loraGradients(device, lora, inputs, low, dy, dx) : []),
      ];
    },
  );
}

/** The gradients of A and B. It also adds the adapter's share to `dx`. */
function loraGradients(
  device: Device,
  lora: Lora,
  x: tf.Tensor,
  low: tf.Tensor,
  dy: tf.Tensor,
  dx: tf.Tensor,
): tf.Tensor[] {
  const { matmul } = device.kernels;
  const { down, up, rank, scale } = lora;
  const [rows, inputs] = x.shape as [number, number];
  const [dLow, dDown, dUp] = [low, down, up].map((tensor) => device.empty(tensor.shape));
  let first = 0;
  lora.parts.forEach((size, part) => {
    const dyPart = { ...view(dy), offset: first };
    const [lowPart, dLowPart] = [low, dLow].map((tensor) => ({ ...view(tensor), offset: part * rank }));
    const [upPart, dUpPart] = [up, dUp].map((tensor) => ({ ...view(tensor), offset: first * rank }));
    matmul({ a: dyPart, b: upPart, c: dLowPart, m: rows, n: rank, k: size, scale });
    matmul({ a: { ...dyPart, transposed: true }, b: lowPart, c: dUpPart, m: size, n: rank, k: rows });
    first += size;
  });
  matmul({ a: view(dLow, true), b: view(x), c: view(dDown), m: down.shape[0], n: inputs, k: rows });
  matmul({ a: view(dLow), b: view(down), c: view(dx), m: rows, n: inputs, k: down.shape[0], accumulate: true });
  return [dDown, dUp];
}

function reference(x: tf.Tensor2D, { weight, bias, lora }: Linear, residual?: tf.Tensor2D): tf.Tensor2D {
  let y: tf.Tensor2D = tf.matMul(x, weight.tensor, false, true).mul(weight.scale ?? 1);
  if (lora) {
    // Slices, because tfjs cannot differentiate a `split` into one part.
    const changes = lora.parts.map((size, part) => {
      const first = lora.parts.slice(0, part).reduce((a, b) => a + b, 0);
      const low = tf.matMul(x, lora.down.slice(part * lora.rank, lora.rank), false, true);
      return tf.matMul(low, lora.up.slice(first, size), false, true);
    });
    y = y.add(tf.concat(changes, 1).mul(lora.scale));
  }
  if (bias) y = y.add(bias);
  return residual ? y.add(residual) : y;
}
