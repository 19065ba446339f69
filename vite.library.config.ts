import { readdirSync } from 'node:fs';
import { defineConfig, type UserConfig } from 'vite';

const outDir = 'dist/library';

/** Each address is written out, so that an app's bundler copies the file and the browser fetches it when it is used. */
function bundledFiles(): string {
  const addresses = readdirSync('public/models')
    .flatMap((model) => readdirSync(`public/models/${model}`).map((file) => `models/${model}/${file}`))
    .map((path) => `  '${path}': new URL('../../public/${path}', import.meta.url).href,\n`);
  return `const BUNDLED_FILES = {\n${addresses.join('')}};`;
}

/** A server build, also for the browser's entry: it leaves packages and `new URL(…)` to the app's own bundler. */
const entries: UserConfig = {
  publicDir: false,
  ssr: { external: true },
  build: {
    ssr: true,
    target: 'es2022',
    outDir,
    rolldownOptions: {
      input: {
        node: 'src/library/node.ts',
        'node-process': 'src/library/node-process.ts',
        browser: 'src/library/browser.ts',
        env: 'src/envs/author.ts',
      },
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: 'chunk-[name]-[hash].js',
        intro: ({ name, isEntry }) => (isEntry && name === 'browser' ? bundledFiles() : ''),
      },
    },
  },
};

/** One file that refers to no other. A library build inlines every asset. */
const worker: UserConfig = {
  publicDir: false,
  define: { 'process.env.NODE_ENV': '"production"' },
  build: {
    target: 'es2022',
    outDir,
    emptyOutDir: false,
    reportCompressedSize: false,
    lib: { entry: 'src/library/browser-worker.ts', formats: ['es'], fileName: 'browser-worker' },
    rolldownOptions: { output: { codeSplitting: false, minify: true } },
  },
};

export default defineConfig(({ mode }) => (mode === 'worker' ? worker : entries));
