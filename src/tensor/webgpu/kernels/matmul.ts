/** Matrix products: which variant a shape gets, and what the variant is told. */
import type { Product, View } from '../../kernels';
import { isQuantised } from '../../quantise';
import type { ElementType, Launcher } from '../launch';
import type { Layout, Operand } from './matmul-tile';
import { VARIANTS, type VariantName } from './matmul-variants';

export const SHAPE_CLASSES = ['fewRows', 'fewTiles', 'manyTiles'] as const;
export type ShapeClass = (typeof SHAPE_CLASSES)[number];
export type MatmulChoice = Record<ShapeClass, VariantName>;

/** Outputs that fill a GPU with tiles of 64 × 64. With fewer, the parallel work has to come from k. */
const MANY_OUTPUTS = 2 ** 19;
const SHORT_K = 64;

export function shapeClassOf({ m, n, k }: Product): ShapeClass {
  if (m <= 8) return 'fewRows';
  return k <= SHORT_K || (m * n >= MANY_OUTPUTS && Math.min(m, n) > 32) ? 'manyTiles' : 'fewTiles';
}

/** Whether the view can be read in whole quads, given how many of its numbers lie side by side. */
function inQuads({ offset, stride }: View, run: number): boolean {
  return offset % 4 === 0 && stride % 4 === 0 && run % 4 === 0;
}

function layoutOf({ a, b, c, m, n, k }: Product): Layout {
  return {
    a: { alongK: !a.transposed, quads: inQuads(a, a.transposed ? m : k), format: 'f32' },
    b: { alongK: Boolean(b.transposed), quads: inQuads(b, b.transposed ? k : n), format: b.format ?? 'f32' },
    cInQuads: inQuads(c, n),
  };
}

function elementOf({ quads, format }: Operand): ElementType {
  if (format === 'f32') return quads ? 'vec4f' : 'f32';
  return quads && !isQuantised(format) ? 'vec2u' : 'u32';
}

export function launchProduct(launcher: Launcher, variantName: VariantName, product: Product): void {
  const { a, b, c, m, n, k, scale = 1, accumulate, bias, residual, lora } = product;
  const variant = VARIANTS[variantName];
  const layout = layoutOf(product);
  const cElement = layout.cInQuads ? 'vec4f' : 'f32';
  const [part0 = n, part1 = n] = lora?.parts ?? [];
  launcher.launch({
    name: `matmul ${variantName} ${a.transposed ? 'T' : 'N'}${b.transposed ? 'T' : 'N'} ${layout.b.format}`,
    code: () => variant.code(layout),
    subgroups: variant.subgroups,
    threads: variant.threads,
    groups: variant.groups(m, n),
    cost: 2 * Math.max(m, 16) * Math.max(n, 16) * k, // A thin product is bound by reading its other operand.
    // The optional terms are switched by uniforms, so that they need no pipelines of their own.
    reads: {
      a: [a.tensor, elementOf(layout.a)],
      b: [b.tensor, elementOf(layout.b)],
      bias: [bias, cElement],
      residual: [residual, cElement],
      low: [lora?.low, 'f32'],
      up: [lora?.up, 'f32'],
    },
    writes: { c: [c.tensor, cElement] },
    integers: {
      m,
      n,
      k,
      aOffset: a.offset,
      aStride: a.stride,
      bOffset: b.offset,
      bStride: b.stride,
      cOffset: c.offset,
      cStride: c.stride,
      accumulate: accumulate ? 1 : 0,
      hasBias: bias ? 1 : 0,
      hasResidual: residual ? 1 : 0,
      rank: lora?.rank ?? 0,
      lowStride: lora ? lora.rank * lora.parts.length : 0,
      secondPart: part0,
      thirdPart: part0 + part1,
    },
    floats: { scale },
  });
}
