// Transforms with NumPy's meaning: any length, any rank, and the precision of their input.
import { Tensor } from '@tensorflow/tfjs-core';
import type { Norm } from '../kernels/attributes.js';
import { type Operand, runKernel } from './operands.js';

export type { Norm };

export interface FftOptions {
  /** Crops or zero-pads the axis. For `irfft` it is the length of the result, which may be odd. */
  n?: number;
  axis?: number;
  norm?: Norm;
}

export interface FftnOptions {
  /** The length along each of `axes`: NumPy's `s`. */
  shape?: number[];
  axes?: number[];
  norm?: Norm;
}

type Transform<Options> = (x: Operand, options?: Options) => Tensor;

function alongOneAxis(name: string, kernel: string): Transform<FftOptions> {
  return (x, { n, axis = -1, norm } = {}) =>
    runKernel(
      name,
      kernel,
      { x },
      { shape: n === undefined || n === null ? undefined : [n], axes: [axis], norm },
    );
}

function alongAxes(name: string, kernel: string, defaultAxes?: number[]): Transform<FftnOptions> {
  return (x, { shape, axes = defaultAxes, norm } = {}) =>
    runKernel(name, kernel, { x }, { shape, axes, norm });
}

export const fft = alongOneAxis('fft', 'FFTN');
export const ifft = alongOneAxis('ifft', 'IFFTN');
export const rfft = alongOneAxis('rfft', 'RFFTN');
export const irfft = alongOneAxis('irfft', 'IRFFTN');

export const fft2 = alongAxes('fft2', 'FFTN', [-2, -1]);
export const ifft2 = alongAxes('ifft2', 'IFFTN', [-2, -1]);
export const rfft2 = alongAxes('rfft2', 'RFFTN', [-2, -1]);
export const irfft2 = alongAxes('irfft2', 'IRFFTN', [-2, -1]);

export const fftn = alongAxes('fftn', 'FFTN');
export const ifftn = alongAxes('ifftn', 'IFFTN');
export const rfftn = alongAxes('rfftn', 'RFFTN');
export const irfftn = alongAxes('irfftn', 'IRFFTN');

/** Moves frequency zero to the middle of each of `axes`, by default all. */
export function fftshift(x: Operand, axes?: number | number[]): Tensor {
  return runKernel('fftshift', 'FFTShift', { x }, { axes, inverse: false });
}

export function ifftshift(x: Operand, axes?: number | number[]): Tensor {
  return runKernel('ifftshift', 'FFTShift', { x }, { axes, inverse: true });
}

/** The frequency of each bin of `fft`, for samples `spacing` apart. */
export function fftfreq(n: number, spacing = 1): Tensor {
  return runKernel('fftfreq', 'FFTFreq', {}, { n, spacing, real: false });
}

export function rfftfreq(n: number, spacing = 1): Tensor {
  return runKernel('rfftfreq', 'FFTFreq', {}, { n, spacing, real: true });
}

export interface StftOptions {
  frameLength: number;
  frameStep: number;
  /** By default the next power of two. Frames are zero-padded at their end. */
  fftLength?: number;
  /** The named windows are periodic. A tensor has `frameLength` values. */
  window?: 'hann' | 'hamming' | Tensor;
  /** Centres frame k on sample `k * frameStep`, by reflecting the signal at its ends. */
  center?: boolean;
}

export interface IstftOptions extends StftOptions {
  /** Crops or zero-pads the result. */
  length?: number;
}

function runFramed(
  name: string,
  kernel: string,
  x: Operand,
  options?: Partial<IstftOptions>,
): Tensor {
  const { window = 'hann', ...attrs } = options ?? {};
  return window instanceof Tensor
    ? runKernel(name, kernel, { x, window }, attrs)
    : runKernel(name, kernel, { x }, { ...attrs, window });
}

/** From real `[..., samples]` to complex `[..., frames, fftLength / 2 + 1]`. */
export function stft(x: Operand, options: StftOptions): Tensor {
  return runFramed('stft', 'STFT', x, options);
}

/** Overlap-adds the windowed frames and divides by the summed squared window, where that is not 0. */
export function istft(spectrum: Operand, options: IstftOptions): Tensor {
  return runFramed('istft', 'ISTFT', spectrum, options);
}

export interface ConvolveOptions {
  mode?: 'full' | 'same' | 'valid';
}

/** Convolves along the last axis with a 1-D kernel, directly or by FFT, whichever costs less. */
export function convolve(
  x: Operand,
  kernel: Operand,
  { mode = 'full' }: ConvolveOptions = {},
): Tensor {
  return runKernel('convolve', 'Convolve', { x, kernel }, { mode });
}
