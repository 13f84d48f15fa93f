import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';
import { cast } from '../api/tensors.js';
import { checked } from '../arguments.js';
import { complexDTypeOf, isComplex } from '../dtypes.js';
import { lengthOf } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { FRAMING, runFramed, type StftOptions, withWindow } from './framing.js';

/** `stft` accepts these too, so that one object of options serves both directions. */
export interface IstftOptions extends StftOptions {
  /** Crops or zero-pads the result of `istft`. */
  length?: number;
  /** False for a spectrum that has all `fftLength` bins, as that of a complex signal does. */
  onesided?: boolean;
}

/** The kernel gives a complex signal all of its bins, and a real one half of them. */
function sidedAs(signal: Tensor, onesided: boolean | undefined): Tensor {
  if (onesided && isComplex(signal.dtype))
    throw new Error('stft: the spectrum of a complex signal cannot be onesided.');
  return (onesided ?? true) ? signal : cast(signal, complexDTypeOf(signal.dtype));
}

/**
 * From `[..., samples]` to complex `[..., frames, bins]`. A real signal has `fftLength / 2 + 1` bins
 * unless `onesided` is false, and a complex one `fftLength`.
 */
export const stft = /* @__PURE__ */ checked(
  `stft(x, {${FRAMING}, length, onesided})`,
  (x: Operand, options: IstftOptions): Tensor =>
    withTensors('stft', withWindow(x, options.window), ([signal]) =>
      runFramed('stft', 'STFT', sidedAs(signal, options.onesided), options),
    ),
);

/** Overlap-adds the windowed frames and divides by the summed squared window, where that is not 0. */
export const istft = /* @__PURE__ */ checked(
  `istft(spectrum, {${FRAMING}, length, onesided})`,
  (spectrum: Operand, options: IstftOptions): Tensor => {
    const attrs = { length: options.length, twoSided: !(options.onesided ?? true) };
    return runFramed('istft', 'ISTFT', spectrum, options, attrs);
  },
);

export interface FrameOptions {
  frameLength: number;
  frameStep: number;
}

/** From `[..., samples]` to `[..., frames, frameLength]`. Samples that fill no frame are left out. */
export const frame = /* @__PURE__ */ checked(
  'frame(x, {frameLength, frameStep})',
  (x: Operand, { frameLength, frameStep }: FrameOptions): Tensor => {
    return withTensors('frame', [x], ([signal]) => {
      const frames = run('Frame', { x: signal }, { frameLength, frameStep });
      if (frames.shape.at(-2) !== 0) return frames;
      throw new Error(
        `frame: the signal of ${lengthOf(signal)} samples is too short for frameLength ${frameLength}.`,
      );
    });
  },
);
