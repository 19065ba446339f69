import { fileURLToPath } from 'node:url';
import { type Connect, defineConfig, type Plugin } from 'vite';
import { offline } from './scripts/offline-plugin.ts';
import { shippedAgent } from './scripts/shipped-agent-plugin.ts';
import { CONTENT_POLICY, ISOLATION_HEADERS, SITE_HEADERS } from './src/platform/page-headers.ts';

/** In the page itself too, for hosts that send no headers. The development server needs inline code, and so has none. */
const contentPolicy: Plugin = {
  name: 'rehearse-content-policy',
  apply: 'build',
  transformIndexHtml: () => [
    {
      tag: 'meta',
      attrs: { 'http-equiv': 'Content-Security-Policy', content: CONTENT_POLICY },
      injectTo: 'head-prepend',
    },
  ],
};

const isolate: Connect.NextHandleFunction = (_request, response, next) => {
  for (const [name, value] of Object.entries(ISOLATION_HEADERS)) response.setHeader(name, value);
  next();
};

/** Vite leaves its headers off a 304 reply, and WebKit then refuses to start a worker from the cached script. */
const isolationWhenCached: Plugin = {
  name: 'rehearse-isolation-when-cached',
  configureServer({ config, middlewares }) {
    if (config.server.headers?.['Cross-Origin-Embedder-Policy']) middlewares.use(isolate);
  },
  configurePreviewServer: ({ middlewares }) => void middlewares.use(isolate),
};

/** Where the README has the command line write its runs. */
const RUNS = fileURLToPath(new URL('runs', import.meta.url));

export default defineConfig({
  base: './',
  plugins: [contentPolicy, isolationWhenCached, shippedAgent(), offline()],
  // With the single-page fallback, a missing model file would come back as the page, with status 200.
  appType: 'mpa',
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  worker: { format: 'es' },
  server: { headers: ISOLATION_HEADERS, watch: { ignored: [RUNS] } },
  preview: { headers: SITE_HEADERS },
  optimizeDeps: {
    // Vite reloads the page when it discovers a dependency late, as it does those of workers, and that would end a
    // run. So list here each package that holds CommonJS or hundreds of files. The rest are served as they are.
    noDiscovery: true,
    include: [
      '@huggingface/gguf',
      '@tensorflow/tfjs',
      '@tensorflow/tfjs-backend-cpu',
      '@tensorflow/tfjs-backend-wasm',
      '@tensorflow/tfjs-backend-webgpu',
      '@tensorflow/tfjs-core',
      'core-js/modules/es.array-buffer.transfer-to-fixed-length.js',
      'core-js/modules/es.iterator.constructor.js',
      'core-js/modules/es.iterator.filter.js',
      'core-js/modules/es.iterator.find.js',
      'core-js/modules/es.iterator.some.js',
      'core-js/modules/es.iterator.to-array.js',
      'core-js/modules/es.set.intersection.v2.js',
      'crc-32',
      'papaparse',
      'd3-scale',
      'd3-shape',
      'sucrase',
      'read-excel-file/universal',
      'zod',
    ],
  },
  build: { outDir: 'dist/web', target: 'es2022', rolldownOptions: { input: ['index.html', 'watch.html'] } },
});
