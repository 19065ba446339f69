/** Matrix products: which variant a shape gets, and what the variant is told. */
import type { Product, View } from '../../kernels';
import { isQuantised } from '../../quantise';
import type { ElementType, Launcher } from '../launch';
import { type Layout, type Operand, type Variant, writer } from './matmul-tile';
import { VARIANTS, type VariantName } from './matmul-variants';
import { launchElements } from './wgsl';

export const SHAPE_CLASSES = ['fewRows', 'batchRows', 'midSize', 'fewTiles', 'manyTiles'] as const;
export type ShapeClass = (typeof SHAPE_CLASSES)[number];
export type MatmulChoice = Record<ShapeClass, VariantName>;

/** Outputs that fill a GPU with tiles of 64 × 64. With fewer, the parallel work has to come from k. */
const MANY_OUTPUTS = 2 ** 19;
const SHORT_K = 64;
const THIN = 32;

export function shapeClassOf({ m, n, k }: Pick<Product, 'm' | 'n' | 'k'>): ShapeClass {
  if (m <= 8) return 'fewRows';
  if (k <= SHORT_K) return 'manyTiles';
  if (n <= THIN) return 'fewTiles';
  if (m <= THIN) return 'batchRows';
  return m * n >= MANY_OUTPUTS ? 'manyTiles' : 'midSize';
}

/** Whether the view can be read in whole quads, given how many of its numbers lie side by side. */
function inQuads({ offset, stride }: View, run: number): boolean {
  return offset % 4 === 0 && stride % 4 === 0 && run % 4 === 0;
}

function layoutOf({ a, b, c, m, n, k, lora }: Product, variant: Variant): Layout {
  return {
    a: { alongK: !a.transposed, quads: inQuads(a, a.transposed ? m : k), format: 'f32' },
    b: { alongK: Boolean(b.transposed), quads: inQuads(b, b.transposed ? k : n), format: b.format ?? 'f32' },
    cInQuads: inQuads(c, n),
    loraInQuads: Boolean(variant.loraInQuads) && (lora?.rank ?? 0) % 4 === 0,
  };
}

function elementOf({ quads, format }: Operand): ElementType {
  if (format === 'f32') return quads ? 'vec4f' : 'f32';
  return quads && !isQuantised(format) ? 'vec2u' : 'u32';
}

function placeOf({ c, m, n, accumulate, bias, residual }: Product): Record<string, number> {
  return {
    m,
    n,
    cOffset: c.offset,
    cStride: c.stride,
    accumulate: accumulate ? 1 : 0,
    hasBias: bias ? 1 : 0,
    hasResidual: residual ? 1 : 0,
  };
}

/** A launch in which each workgroup takes `span` steps of k. The sums of span s go to the rows of `c` from `s · m` on. */
function launchSpans(launcher: Launcher, variantName: VariantName, product: Product, span: number): void {
  const { a, b, c, m, n, k, scale = 1, bias, residual, lora } = product;
  const variant: Variant = VARIANTS[variantName];
  const layout = layoutOf(product, variant);
  const cElement = layout.cInQuads ? 'vec4f' : 'f32';
  const loraElement = layout.loraInQuads ? 'vec4f' : 'f32';
  const [part0 = n, part1 = n] = lora?.parts ?? [];
  const spans = Math.ceil(k / span);
  launcher.launch({
    name: `matmul ${variantName} ${a.transposed ? 'T' : 'N'}${b.transposed ? 'T' : 'N'} ${layout.b.format}`,
    code: () => variant.code(layout),
    subgroups: variant.subgroups,
    threads: variant.threads,
    groups: variant.groups(m, n) * spans,
    cost: 2 * Math.max(m, 16) * Math.max(n, 16) * k, // A thin product is bound by reading its other operand.
    // The optional terms are switched by uniforms, so that they need no pipelines of their own.
    reads: {
      a: [a.tensor, elementOf(layout.a)],
      b: [b.tensor, elementOf(layout.b)],
      bias: [bias, cElement],
      residual: [residual, cElement],
      low: [lora?.low, loraElement],
      up: [lora?.up, loraElement],
    },
    writes: { c: [c.tensor, cElement] },
    integers: {
      ...placeOf(product),
      k,
      span,
      spans,
      aOffset: a.offset,
      aStride: a.stride,
      bOffset: b.offset,
      bStride: b.stride,
      rank: lora?.rank ?? 0,
      lowStride: lora ? lora.rank * lora.parts.length : 0,
      secondPart: part0,
      thirdPart: part0 + part1,
    },
    floats: { scale },
  });
}

/** Adds up the spans' sums, always in the same order, and then the optional terms. */
function joinSpans(launcher: Launcher, product: Product, sums: View, spans: number): void {
  const { c, m, n, bias, residual } = product;
  const cElement = inQuads(c, n) ? 'vec4f' : 'f32';
  const quads = sums.stride / 4;
  launchElements(launcher, {
    name: 'joinSpans',
    count: m * quads,
    reads: { sums: [sums.tensor, 'vec4f'], bias: [bias, cElement], residual: [residual, cElement] },
    writes: { c: [c.tensor, cElement] },
    integers: { ...placeOf(product), quads, spans },
    helpers: writer(cElement === 'vec4f'),
    body: `
      var total = vec4f();
      for (var span = 0u; span < u.spans; span++) { total += sums[span * u.count + i]; }
      store(i / u.quads, i % u.quads * 4u, total);`,
  });
}

export function launchProduct(launcher: Launcher, variantName: VariantName, product: Product): void {
  const { a, b, m, n, k, scale, lora } = product;
  const { split }: Variant = VARIANTS[variantName];
  const span = split?.span(m, n, k) ?? k;
  if (!split || span >= k) {
    launchSpans(launcher, variantName, product, k);
    return;
  }
  const sums = { tensor: launcher.empty(split.shape), offset: 0, stride: 4 * Math.ceil(n / 4) };
  launchSpans(launcher, variantName, { a, b, c: sums, m, n, k, scale, lora }, span);
  joinSpans(launcher, product, sums, Math.ceil(k / span));
  sums.tensor.dispose();
}
