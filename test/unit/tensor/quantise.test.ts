import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dequantise, quantise } from '../../../src/tensor/quantise';

describe.each([
  ['int8', 255, 36],
  ['int4', 15, 20],
] as const)('%s', (format, topCode, groupBytes) => {
  const roundTrip = (values) => [...dequantise(quantise(Float32Array.from(values), format), format)];

  test('each number moves by at most half a step of its own group', () => {
    const number = fc.integer({ min: -1e6, max: 1e6 }).map((n) => Math.fround(n / 997));
    fc.assert(
      fc.property(
        fc.array(fc.array(number, { minLength: 8, maxLength: 8 }), { minLength: 1, maxLength: 13 }),
        (octets) => {
          const values = octets.flat();
          const back = roundTrip(values);
          values.forEach((value, i) => {
            const group = values.slice(i - (i % 32), i - (i % 32) + 32);
            const [least, most] = [Math.min(...group), Math.max(...group)];
            // The lowest level and the step are bf16, and so up to 2⁻⁷ further out.
            const step = ((most - least + Math.abs(least) / 128) / topCode) * (1 + 1 / 128);
            expect(Math.abs(back[i] - value)).toBeLessThanOrEqual(step / 2 + Math.abs(value) * 2 ** -23);
          });
        },
      ),
      { seed: 1 },
    );
  });

  test('numbers on the levels, equal numbers and zeros come back exactly', () => {
    const onLevels = Array.from({ length: 32 }, (_, i) => -1 + (i === 31 ? topCode : (7 * i) % 16) / 4);
    const values = [...onLevels, ...Array(32).fill(-0.75), ...Array(32).fill(0)];
    expect(roundTrip(values)).toEqual(values);
    expect(quantise(Float32Array.from(values), format)).toHaveLength(3 * groupBytes);
  });

  test.each([Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY])('%s is not hidden in a code', (bad) => {
    expect(quantise(Float32Array.of(1, 2, bad, 3, 4, 5, 6, 7), format)).toBeUndefined();
  });
});
