/**
 * Makes rows and LoRA's first product of them in one dispatch. A workgroup takes one row and eight of the product's
 * columns. Each workgroup of a row computes the row for itself, which is cheap beside a dispatch, and the first stores it.
 */
import type { Tensor } from '@tensorflow/tfjs';
import type { Projection } from '../../kernels';
import type { Launch, Launcher } from '../launch';
import { acrossLanes, ELEMENT_COST, lanesFor, list } from './wgsl';

/** With more rows, a tiled product reads `down` so much less often that it is worth its dispatch. */
export const MOST_PROJECTED_ROWS = 256;
const COLUMNS = 8;

export interface RowMaker extends Pick<Launch, 'name' | 'reads' | 'floats'> {
  integers?: Launch['integers'];
  helpers?(threads: number): string;
  /** Statements about `row` that all threads run first. */
  prepare?: string;
  /** The expression for `quad` of `row`, which has `u.quads` of them. */
  value: string;
}

export function launchProjected(launcher: Launcher, maker: RowMaker, out: Tensor, project: Projection): void {
  const rows = out.shape[0];
  const quads = out.size / rows / 4;
  const lows = project.down.shape[0];
  const threads = lanesFor(quads, 128);
  const across = Math.ceil(lows / COLUMNS);
  const downs = (half: number): string => `mat4x4f(${list(4, (j) => `down[starts${half}[${j}] + quad]`)})`;
  launcher.launch({
    name: `${maker.name}, projected`,
    threads,
    groups: rows * across,
    cost: across * out.size * ELEMENT_COST,
    reads: { ...maker.reads, down: [project.down, 'vec4f'] },
    writes: { out: [out, 'vec4f'], low: [project.low, 'f32'] },
    integers: { ...maker.integers, quads, lows, across },
    floats: { ...maker.floats, scale: project.scale },
    code: () => `
      ${maker.helpers?.(threads) ?? ''}
      ${acrossLanes('products', 'mat2x4f', threads, 'x + y')}
      fn run(group: u32, thread: u32) {
        let row = group / u.across;
        let first = group % u.across * ${COLUMNS}u;
        let starts0 = min(first + vec4u(0u, 1u, 2u, 3u), vec4u(u.lows - 1u)) * u.quads;
        let starts1 = min(first + vec4u(4u, 5u, 6u, 7u), vec4u(u.lows - 1u)) * u.quads;
        ${maker.prepare ?? ''}
        var sums = mat2x4f();
        for (var quad = thread; quad < u.quads; quad += THREADS) {
          let value = ${maker.value};
          if (first == 0u) { out[row * u.quads + quad] = value; }
          sums += mat2x4f(value * ${downs(0)}, value * ${downs(1)});
        }
        sums = products(sums, thread);
        for (var j = thread; j < min(${COLUMNS}u, u.lows - first); j += THREADS) {
          low[row * u.lows + first + j] = u.scale * sums[j / 4u][j % 4u];
        }
      }`,
  });
}
