import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';
import { optionsOf } from '../api/options.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { FRAMING, runFramed, type StftOptions } from './framing.js';

export interface IstftOptions extends StftOptions {
  /** Crops or zero-pads the result. */
  length?: number;
  /** False for the spectrum of a complex signal, which has all `fftLength` bins. */
  onesided?: boolean;
}

/**
 * From `[..., samples]` to complex `[..., frames, bins]`. A real signal has `fftLength / 2 + 1` bins,
 * and a complex one `fftLength`.
 */
export function stft(x: Operand, options: StftOptions): Tensor {
  const known = optionsOf(`stft(x, {${FRAMING}})`, options, ['length', 'onesided']);
  return runFramed('stft', 'STFT', x, known);
}

/** Overlap-adds the windowed frames and divides by the summed squared window, where that is not 0. */
export function istft(spectrum: Operand, options: IstftOptions): Tensor {
  const known = optionsOf(`istft(spectrum, {${FRAMING}, length, onesided})`, options);
  const attrs = { length: known.length, twoSided: !(known.onesided ?? true) };
  return runFramed('istft', 'ISTFT', spectrum, known, attrs);
}

export interface FrameOptions {
  frameLength: number;
  frameStep: number;
}

/** From `[..., samples]` to `[..., frames, frameLength]`. Samples that fill no frame are left out. */
export function frame(x: Operand, options: FrameOptions): Tensor {
  const { frameLength, frameStep } = optionsOf('frame(x, {frameLength, frameStep})', options);
  return withTensors('frame', [x], ([signal]) => {
    const frames = run('Frame', { x: signal }, { frameLength, frameStep });
    if (frames.shape.at(-2) !== 0) return frames;
    throw new Error(
      `frame: the signal of ${lengthOf(signal)} samples is too short for frameLength ${frameLength}.`,
    );
  });
}
