// The page of one side, served beside the peers' own files.
import { startLapack } from './lapack.js';
import { measure, type Request } from './measure.js';

// In a variable, so that it is not bundled: it finds its binary beside itself.
const PFFFT = './pffft.js';

export const measureInPage = (request: Request) =>
  measure(request, {
    argand: () => import('tfjs-backend-argand'),
    linalg: () => import('tfjs-backend-argand/linalg'),
    async lapack() {
      const [script, binary] = await Promise.all([fetch('wasm.js'), fetch('emlapack.wasm')]);
      return startLapack(await script.text(), new Uint8Array(await binary.arrayBuffer()));
    },
    official: () => import('@tensorflow/tfjs-backend-wasm'),
    pffft: () => import(PFFFT),
  });
