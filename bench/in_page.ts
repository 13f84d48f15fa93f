// The page of one side, served beside the peers' own files.
import { measure, type Request } from './measure.js';

// In a variable, so that it is not bundled: it finds its binary beside itself.
const PFFFT = './pffft.js';

export const measureInPage = (request: Request) =>
  measure(request, {
    argand: () => import('tfjs-backend-argand'),
    official: () => import('@tensorflow/tfjs-backend-wasm'),
    pffft: () => import(PFFFT),
  });
