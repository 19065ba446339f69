/** `npm run fuzz -- [NAME] [--minutes N] [--seed N]`: the parsers' properties, for longer and with fresh seeds. */
import { randomInt } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/core/errors';
import { fuzz } from '../test/fuzz/fuzz';
import { PARSERS } from '../test/fuzz/property';

const HANG_SECONDS = 10;

function readArguments(): { names: string[]; minutes: number; seed: number } {
  try {
    const options = { minutes: { type: 'string', default: '1' }, seed: { type: 'string' } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [minutes, seed] = [Number(values.minutes), Number(values.seed ?? randomInt(2 ** 31))];
    const unknown = positionals.find((name) => !PARSERS.includes(name));
    if (unknown !== undefined) throw new Error(`There is no parser "${unknown}".`);
    if (!(minutes > 0 && Number.isFinite(minutes))) throw new Error('--minutes takes a number above 0.');
    if (!Number.isInteger(seed) || seed < 0) throw new Error('--seed takes a whole number from 0.');
    return { names: positionals.length > 0 ? positionals : PARSERS, minutes, seed };
  } catch (error) {
    console.error(`${messageOf(error)}\nUsage: npm run fuzz -- [${PARSERS.join('|')}] [--minutes N] [--seed N]`);
    return process.exit(2);
  }
}

const { names, minutes, seed } = readArguments();
let failed = false;
for (const name of names) {
  console.log(`${name}: seed ${seed}`);
  const module = fileURLToPath(new URL(`../test/fuzz/${name}.ts`, import.meta.url));
  const { cases, seconds, faults } = fuzz({ module, seed, seconds: 60 * minutes, hangSeconds: HANG_SECONDS });
  for (const [property, count] of Object.entries(cases)) console.log(`${String(count).padStart(9)}  ${property}`);
  for (const { property, input, cause } of faults)
    console.log(`\nFailed: ${property}\nCounterexample: ${input}\n${cause}\n`);
  const total = Object.values(cases).reduce((sum, count) => sum + count, 0);
  console.log(`${name}: ${total} cases in ${seconds.toFixed(0)} s of processor time, ${faults.length} faults`);
  failed ||= faults.length > 0;
}
process.exit(failed ? 1 : 0);
