import { activeBackend } from '../current_backend.js';

/** The `fftLength` that the short-time kernels use when they are given none. */
export function defaultFftLength(caller: string, frameLength: number): number {
  return activeBackend(caller).caller.callByName<number[]>('defaultFftLength', { frameLength })[0];
}
