import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { ISOLATION_HEADERS } from './isolation.js';

const fromHere = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: fromHere('.'),
  // Relative addresses, so that the built folder works under any path.
  base: './',
  // A copy of this page in another project gets the package from node_modules, and needs no alias.
  resolve: {
    alias: {
      'tfjs-backend-argand/onnx': fromHere('../dist/esm/entries/onnx.js'),
      'tfjs-backend-argand': fromHere('../dist/esm/index.js'),
    },
  },
  worker: { format: 'es' },
  build: { outDir: fromHere('../build/web'), emptyOutDir: true, chunkSizeWarningLimit: 1000 },
  preview: { headers: ISOLATION_HEADERS },
});
