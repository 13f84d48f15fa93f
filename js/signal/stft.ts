import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, runKernel } from '../api/operands.js';
import { optionsOf } from '../api/options.js';

export interface StftOptions {
  frameLength: number;
  frameStep: number;
  /** By default the next power of two. Frames are zero-padded at their end. */
  fftLength?: number;
  /** The named windows are periodic. A tensor or array has `frameLength` values. */
  window?: 'hann' | 'hamming' | Tensor | ArrayLike<number>;
  /** Centres frame k on sample `k * frameStep`, by reflecting the signal at its ends. */
  center?: boolean;
}

export interface IstftOptions extends StftOptions {
  /** Crops or zero-pads the result. */
  length?: number;
}

const FRAMING = 'frameLength, frameStep, fftLength, window, center';

function runFramed(
  name: string,
  kernel: string,
  x: Operand,
  options: Partial<IstftOptions>,
): Tensor {
  const { window: given, frameLength, frameStep, fftLength, center, length } = options;
  const window = given ?? 'hann';
  const attrs = { frameLength, frameStep, fftLength, center, length };
  return typeof window === 'string'
    ? runKernel(name, kernel, { x }, { ...attrs, window })
    : runKernel(name, kernel, { x, window }, attrs);
}

/** From real `[..., samples]` to complex `[..., frames, fftLength / 2 + 1]`. */
export function stft(x: Operand, options: StftOptions): Tensor {
  return runFramed('stft', 'STFT', x, optionsOf(`stft(x, {${FRAMING}})`, options, ['length']));
}

/** Overlap-adds the windowed frames and divides by the summed squared window, where that is not 0. */
export function istft(spectrum: Operand, options: IstftOptions): Tensor {
  return runFramed(
    'istft',
    'ISTFT',
    spectrum,
    optionsOf(`istft(spectrum, {${FRAMING}, length})`, options),
  );
}
