/** Every variant of every kernel against the oracle, on every case. */
import { type FoundAdapter, openWebGpu } from '../../src/tensor/webgpu';
import { type Suite, storedChoice, variantSuites } from '../../test/support/gpu-variants';
import { checkKernel, outlineOf, withTensors } from '../../test/support/kernel-check';
import type { Report } from './report';

async function runSuite(found: FoundAdapter, { name, choice, cases }: Suite, report: Report): Promise<void> {
  const start = performance.now();
  const device = await openWebGpu(found, { kernelChoice: storedChoice(choice) });
  try {
    if (device.kernelChoice.manyTiles !== choice.manyTiles) {
      report.skipped.push(`Tests: ${name}, because subgroups are missing or give wrong numbers`);
      return;
    }
    await device.dispatcher.precompile(() => {
      for (const { kernel, args } of cases) device.kernels[kernel](withTensors(args(), kernel, outlineOf) as never);
    });
    let passed = 0;
    for (const kernelCase of cases) {
      const [difference] = await checkKernel(device, kernelCase);
      if (difference) report.fail(`${name}, ${kernelCase.name}: ${difference}`);
      else passed++;
    }
    report.row({ variant: name, cases: cases.length, passed, seconds: (performance.now() - start) / 1000 });
  } finally {
    await device.dispose();
  }
}

export async function runTests(found: FoundAdapter, small: boolean, report: Report): Promise<void> {
  report.section('Tests');
  for (const suite of variantSuites(!small)) await report.attempt(suite.name, () => runSuite(found, suite, report));
}
