/** `npm run bench:pack`: writes the GPU kernels' tests and benchmark as one archive, for machines of this one's kind. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { build } from 'vite';
import { CHECKOUT } from './checkout.js';

const NAME = 'rehearse-gpu-pack';
const MOST_BYTES = 45e6;
const DIST = join(CHECKOUT, 'dist');
const FOLDER = join(DIST, NAME);
const DAWN = join(CHECKOUT, 'node_modules/webgpu');
const platform = `${process.platform}-${process.platform === 'darwin' ? 'universal' : process.arch}`;

/** @type {(from: string, to: string) => void} */
function add(from, to) {
  mkdirSync(dirname(join(FOLDER, to)), { recursive: true });
  cpSync(from, join(FOLDER, to), { recursive: true, dereference: true });
}

if (!existsSync(join(DAWN, 'dist', platform))) {
  console.error(`The pack needs Dawn for ${platform}, from the optional package webgpu. Run npm install.`);
  process.exit(2);
}

await build({
  configFile: false,
  root: CHECKOUT,
  publicDir: false,
  logLevel: 'error',
  ssr: { noExternal: true, external: ['webgpu'] },
  build: {
    ssr: 'scripts/pack/main.ts',
    target: 'node20',
    outDir: FOLDER,
    rolldownOptions: { output: { entryFileNames: 'bench.mjs', chunkFileNames: 'chunk-[hash].mjs' } },
  },
});
for (const file of ['package.json', 'index.js', 'LICENSE.md', `dist/${platform}`]) {
  add(join(DAWN, file), `node_modules/webgpu/${file}`);
}
add(join(CHECKOUT, 'scripts/pack/run'), 'run');
add(join(CHECKOUT, 'LICENSE'), 'LICENSE');
// A rented Linux machine with a GPU often has no Vulkan loader. Chromium ships one.
if (process.platform === 'linux') {
  const folders = ['/usr/lib/chromium', '/opt/google/chrome', dirname(chromium.executablePath())];
  const loader = folders.map((folder) => join(folder, 'libvulkan.so.1')).find((path) => existsSync(path));
  if (loader) add(loader, 'vulkan/libvulkan.so.1');
  else console.log('No Chromium was found, so the other machine needs a Vulkan loader of its own.');
}

const archive = join(DIST, `${NAME}.tar.xz`);
execFileSync('tar', ['-cJf', archive, '-C', DIST, NAME], { stdio: 'inherit', env: { ...process.env, XZ_OPT: '-1' } });
rmSync(FOLDER, { recursive: true });
const { size } = statSync(archive);
console.log(`${archive} has ${(size / 1e6).toFixed(1)} MB. Unpack it with tar -xf, and start ${NAME}/run.`);
if (size >= MOST_BYTES) {
  console.error(`That is over ${MOST_BYTES / 1e6} MB.`);
  process.exit(1);
}
