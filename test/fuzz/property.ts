/** What `npm test` checks with one seed, and `npm run fuzz` with fresh ones. See docs/contributing/testing.md. */
import fc from 'fast-check';
import { isInputError } from '../../src/core/errors';

export const PARSERS = ['safetensors', 'run-file', 'links', 'actions', 'data'];

export interface Property<Input = never> {
  /** Cases in `npm test`, and in one round of the fuzzer. */
  runs: number;
  input: fc.Arbitrary<Input>;
  check(input: Input): unknown;
}

export const property = <Input>(runs: number, input: fc.Arbitrary<Input>, check: (input: Input) => unknown) =>
  ({ runs, input, check }) as Property<Input>;

export const asFastCheck = ({ input, check }: Property) =>
  fc.asyncProperty(input, async (value) => {
    await check(value);
  });

/** The result, or `undefined` after an `InputError`. Any other error is a fault. */
export async function unlessRefused<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}

/** As JSON gives it back: with no `-0`, and with ordinary prototypes. */
export const viaJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

export const anyText = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.string({ unit: 'binary' }));
export const anyObject = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 }).map(viaJson);
export const nested = (depth: number) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
