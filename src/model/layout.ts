/** Which weights a model has, and which tensors of a checkpoint each is stacked from. */
import { EMBEDDING, HEAD } from './head';
import type { Shape } from './shape';

/** Some rows of a checkpoint's tensor, named as transformers or PEFT names it. */
export interface Piece {
  name: string;
  rows: number;
  /** The whole tensor's shape, and where in it these rows start. */
  shape: number[];
  firstRow: number;
}

/** One weight of ours: its pieces, one above the other. A vector has rows of one number. */
export interface WeightSpec {
  key: string;
  kind: 'matrix' | 'vector';
  rows: number;
  columns: number;
  pieces: Piece[];
}

/** One of a block's four products, and the linear layers that it stands for. */
export interface LinearSpec {
  key: string;
  inputs: number;
  parts: { name: string; outputs: number }[];
  bias: boolean;
}

export type LinearName = 'qkv' | 'out' | 'gateUp' | 'down';

export function linearSpecs(
  { width, inner, heads, biases, mlp }: Shape,
  layer: number,
): Record<LinearName, LinearSpec> {
  const spec = (key: string, inputs: number, bias: boolean, parts: Record<string, number>): LinearSpec => ({
    key: `${layer}.${key}`,
    inputs,
    bias,
    parts: Object.entries(parts).map(([name, outputs]) => ({ name: `model.layers.${layer}.${name}`, outputs })),
  });
  const [queries, keys] = [heads.query * heads.size, heads.keyValue * heads.size];
  const gateUp = Object.fromEntries(mlp.gateUp.map((name) => [name, (2 * inner) / mlp.gateUp.length]));
  return {
    qkv: spec('qkv', width, biases.qkv, {
      'self_attn.q_proj': queries,
      'self_attn.k_proj': keys,
      'self_attn.v_proj': keys,
    }),
    out: spec('out', queries, biases.out, { 'self_attn.o_proj': width }),
    gateUp: spec('gateUp', width, biases.mlp, gateUp),
    down: spec('down', inner, biases.mlp, { [mlp.down]: width }),
  };
}

function stack(key: string, tensors: [name: string, shape: number[]][]): WeightSpec {
  const pieces = tensors.map(([name, shape]) => ({ name, shape, rows: shape[0], firstRow: 0 }));
  const columns = pieces[0].shape.at(1);
  const rows = pieces.reduce((sum, piece) => sum + piece.rows, 0);
  return { key, kind: columns ? 'matrix' : 'vector', rows, columns: columns ?? 1, pieces };
}

function shards(key: string, name: string, { vocabulary, width }: Shape, shardRows: number): WeightSpec[] {
  return Array.from({ length: Math.ceil(vocabulary / shardRows) }, (_, index) => {
    const firstRow = index * shardRows;
    const rows = Math.min(shardRows, vocabulary - firstRow);
    const pieces = [{ name, shape: [vocabulary, width], rows, firstRow }];
    return { key: `${key}.${index}`, kind: 'matrix', rows, columns: width, pieces };
  });
}

const eachLayer = (shape: Shape, specs: (layer: number) => WeightSpec[]): WeightSpec[] =>
  Array.from({ length: shape.layers }, (_, layer) => specs(layer)).flat();

export function baseLayout(shape: Shape, shardRows: number): WeightSpec[] {
  const blocks = eachLayer(shape, (layer) => {
    const gain = (name: string, size: number): [string, number[]] => [`model.layers.${layer}.${name}.weight`, [size]];
    const headGains = ['q', 'k'].map((kind) => gain(`self_attn.${kind}_norm`, shape.heads.size));
    return [
      stack(`${layer}.attentionNorm`, [gain('input_layernorm', shape.width)]),
      stack(`${layer}.mlpNorm`, [gain('post_attention_layernorm', shape.width)]),
      ...(shape.headNorm ? [stack(`${layer}.headNorm`, headGains)] : []),
      ...Object.values(linearSpecs(shape, layer)).flatMap(({ key, inputs, parts, bias }) => [
        stack(
          key,
          parts.map(({ name, outputs }) => [`${name}.weight`, [outputs, inputs]]),
        ),
        ...(bias
          ? [
              stack(
                `${key}.bias`,
                parts.map(({ name, outputs }) => [`${name}.bias`, [outputs]]),
              ),
            ]
          : []),
      ]),
    ];
  });
  return [
    ...shards('embedding', EMBEDDING, shape, shardRows),
    ...blocks,
    stack('finalNorm', [['model.norm.weight', [shape.width]]]),
    ...(shape.tied ? [] : shards('head', HEAD, shape, shardRows)),
  ];
}

export function loraLayout(shape: Shape, rank: number): WeightSpec[] {
  return eachLayer(shape, (layer) =>
    Object.values(linearSpecs(shape, layer)).flatMap(({ key, inputs, parts }) => [
      stack(
        `${key}.loraDown`,
        parts.map(({ name }) => [`${name}.lora_A.weight`, [rank, inputs]]),
      ),
      stack(
        `${key}.loraUp`,
        parts.map(({ name, outputs }) => [`${name}.lora_B.weight`, [outputs, rank]]),
      ),
    ]),
  );
}

/** A critic: one number from the last hidden state. It follows the other trained weights, and is no part of the policy. */
export function criticLayout({ width }: Shape): WeightSpec[] {
  return [stack('critic', [['critic.weight', [1, width]]]), stack('critic.bias', [['critic.bias', [1]]])];
}

export function countOf(specs: readonly WeightSpec[]): number {
  return specs.reduce((sum, { rows, columns }) => sum + rows * columns, 0);
}

/** Where each named tensor lies in the flat array of these weights, as a checkpoint stores it. */
export function flatPlaces(specs: readonly WeightSpec[]): Map<string, { offset: number; shape: number[] }> {
  const places = new Map<string, { offset: number; shape: number[] }>();
  let offset = 0;
  for (const { pieces, columns } of specs) {
    for (const { name, shape, rows, firstRow } of pieces) {
      if (firstRow === 0) places.set(name, { offset, shape });
      offset += rows * columns;
    }
  }
  return places;
}
