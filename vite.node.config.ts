import { defineConfig } from 'vite';
import { envTypes } from './scripts/env-types.ts';

/** The Node program. All files lie in one folder, so any chunk finds a worker at `./NAME.js`. */
export default defineConfig({
  publicDir: false,
  plugins: [envTypes],
  ssr: { external: true },
  build: {
    ssr: true,
    ssrEmitAssets: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: {
      input: {
        cli: 'src/cli/main.ts',
        'simulator-worker': 'src/platform/node/simulator-worker.ts',
        'simd-worker': 'src/platform/node/simd-worker.ts',
      },
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: 'chunk-[name]-[hash].js',
        assetFileNames: 'chunk-[name]-[hash][extname]',
      },
    },
  },
});
