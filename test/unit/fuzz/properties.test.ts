/** @module-tag slow */
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { asFastCheck, PARSERS, type Property } from '../../fuzz/property';

describe.each(PARSERS)('%s', async (parser) => {
  const properties: Record<string, Property> = (await import(`../../fuzz/${parser}.ts`)).default;
  test.each(Object.entries(properties))('%s', (_, property) =>
    fc.assert(asFastCheck(property), { seed: 1, numRuns: property.runs }),
  );
});
