/** `npm run check:shaders`: has naga, Firefox's compiler, validate each shader that the kernels' test cases make. It needs no GPU. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createKernels } from '../src/tensor/webgpu/kernels';
import { type Launcher, shaderOf } from '../src/tensor/webgpu/launch';
import { variantSuites } from '../test/support/gpu-variants';
import { outline, outlineOf, withTensors } from '../test/support/kernel-check';

/** Each shader's text, and its name. */
const shaders = new Map<string, string>();
const launcher: Launcher = { launch: (launch) => void shaders.set(shaderOf(launch), launch.name), empty: outline };
for (const { choice, cases } of variantSuites(true)) {
  const kernels = createKernels(launcher, choice);
  for (const { kernel, args } of cases) {
    kernels[kernel](withTensors(args(), kernel, outlineOf) as never);
  }
}

const folder = mkdtempSync(join(tmpdir(), 'rehearse-shaders-'));
// naga knows the subgroup operations, but not the line that enables them. Where that fails, the device goes without them.
const files = [...shaders].map(([code, name], index) => {
  const path = join(folder, `${index}-${name.replace(/\W+/g, '-').slice(0, 80)}.wgsl`);
  writeFileSync(path, code.replace('enable subgroups;', ''));
  return path;
});
const { error, status } = spawnSync('naga', ['--bulk-validate', ...files], { stdio: 'inherit' });
if (error) console.error(`naga did not run (${error.message}). Install it with: cargo install naga-cli`);
else console.log(status === 0 ? `naga accepts all ${files.length} shaders.` : `The shaders are in ${folder}.`);
if (error || status === 0) rmSync(folder, { recursive: true });
process.exit(status ?? 2);
