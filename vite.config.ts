import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { offline } from './scripts/offline-plugin.ts';

/** Shared memory, and so the threads of the `simd` backend, exist only on a page served with these. */
const isolationHeaders = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Where the README has the command line write its runs. */
const RUNS = fileURLToPath(new URL('runs', import.meta.url));

export default defineConfig({
  base: './',
  plugins: [offline()],
  // With the single-page fallback, a missing model file would come back as the page, with status 200.
  appType: 'mpa',
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  worker: { format: 'es' },
  server: { headers: isolationHeaders, watch: { ignored: [RUNS] } },
  preview: { headers: isolationHeaders },
  optimizeDeps: {
    // Vite reloads the page when it discovers a dependency late, as it does those of workers, and that would end a
    // run. So list here each package that holds CommonJS or hundreds of files. The rest are served as they are.
    noDiscovery: true,
    include: [
      '@tensorflow/tfjs',
      '@tensorflow/tfjs-backend-cpu',
      '@tensorflow/tfjs-backend-wasm',
      '@tensorflow/tfjs-backend-webgpu',
      '@tensorflow/tfjs-core',
      'papaparse',
      'd3-scale',
      'd3-shape',
      'sucrase',
      'read-excel-file/universal',
      'zod',
    ],
  },
  build: { outDir: 'dist/web', target: 'es2022' },
});
