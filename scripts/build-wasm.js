// Compiles the simd kernels, with and without relaxed SIMD, into a module that any bundler can import.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(import.meta.url);
const simd = join(script, '../../src/tensor/simd');
const sources = join(simd, 'assembly');
const output = join(simd, 'generated/binaries.ts');

const UNROLLED = /^( +)\/\/ unrolled\n +for \(let (\w+) = 0; \2 < (\d+); \2\+\+\) \{\n(.*?)^\1\}$/gms;

/**
 * Writes out each counted loop that follows the comment `// unrolled`, so that its counter is a constant and may be part
 * of a load's offset. Neither AssemblyScript nor V8 does that.
 * @param {string} source
 * @returns {string}
 */
function unrolled(source) {
  return source.replace(UNROLLED, (_loop, _indent, counter, count, body) => {
    const rounds = Array.from({ length: Number(count) }, (_, i) => `{ const ${counter} = ${i};\n${unrolled(body)}}`);
    return `do { ${rounds.join('\n')} } while (false);`;
  });
}

/**
 * @param {string} features
 * @returns {Promise<string>} the binary in base 64
 */
async function compile(features) {
  const { default: asc } = await import('assemblyscript/asc');
  const { default: binaryen } = await import('assemblyscript/binaryen');
  // A call in an inner loop would cost more than the loop; AssemblyScript's `@inline` is not valid TypeScript.
  binaryen.setAlwaysInlineMaxSize(150);
  let binary = '';
  const flags = '-O3 --runtime stub --noAssert --importMemory --noExportMemory --sharedMemory --use abort=';
  const memory = '--initialMemory 1 --maximumMemory 65536';
  const { error, stderr } = await asc.main(
    [
      'index.ts',
      '--baseDir',
      sources,
      '--outFile',
      'out.wasm',
      '--enable',
      features,
      ...`${flags} ${memory}`.split(' '),
    ],
    {
      readFile(name, folder) {
        const path = resolve(folder, name);
        return existsSync(path) ? unrolled(readFileSync(path, 'utf8')) : null;
      },
      writeFile: (_name, contents) => {
        binary = Buffer.from(contents).toString('base64');
      },
    },
  );
  if (error) throw new Error(`${error.message}\n${stderr}`);
  return binary;
}

const hash = createHash('sha256').update(readFileSync(script));
for (const name of readdirSync(sources).sort()) hash.update(readFileSync(join(sources, name)));
const stamp = `// Built by scripts/build-wasm.js from sources ${hash.digest('hex')}\n`;

if (!existsSync(output) || !readFileSync(output, 'utf8').startsWith(stamp)) {
  const plain = await compile('simd,threads');
  const relaxed = await compile('simd,threads,relaxed-simd');
  mkdirSync(join(simd, 'generated'), { recursive: true });
  const draft = `${output}.${process.pid}`;
  writeFileSync(
    draft,
    `${stamp}export const plain: string = '${plain}';\nexport const relaxed: string = '${relaxed}';\n`,
  );
  renameSync(draft, output);
}
