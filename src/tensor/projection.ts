import type { Tensor } from '@tensorflow/tfjs';
import type { Kernels, Projection } from './kernels';

/** A projection as a product of its own, wherever it is not fused with the kernel that makes `out`. */
export function projectApart(matmul: Kernels['matmul'], out: Tensor, project: Projection | undefined): void {
  if (!project) return;
  const { down, scale, low } = project;
  const [m, n, k] = [out.shape[0], down.shape[0], out.size / out.shape[0]];
  matmul({
    a: { tensor: out, offset: 0, stride: k },
    b: { tensor: down, offset: 0, stride: k, transposed: true },
    c: { tensor: low, offset: 0, stride: n },
    m,
    n,
    k,
    scale,
  });
}
