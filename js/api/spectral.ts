// Transforms with NumPy's meaning: any length, any rank, and the precision of their input.

import type { Rank, Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import type { Norm } from '../kernels/attributes.js';
import { run } from '../tfjs/engine.js';
import { type Axes, axisOf, listOf } from './axes.js';
import { type Operand, runKernel, withTensors } from './operands.js';

export type { Norm };

export interface FftOptions {
  /** Crops or zero-pads the axis. For `irfft` it is the length of the result, which may be odd. */
  n?: number;
  axis?: number;
  norm?: Norm;
}

export interface FftnOptions {
  /** The length along each of `axes`: NumPy's `s`. -1 keeps an axis's length. */
  shape?: readonly number[];
  axes?: readonly number[];
  norm?: Norm;
}

type Transform<Options> = <R extends Rank = Rank>(x: Operand<R>, options?: Options) => Tensor<R>;

function alongOneAxis(name: string, kernel: string) {
  return checked<Transform<FftOptions>>(
    `${name}(x, {n, axis, norm})`,
    (x, { n, axis = -1, norm } = {}) => {
      const shape = n === undefined || n === null ? undefined : [n];
      return runKernel(name, kernel, { x }, { shape, axes: [axis], norm });
    },
  );
}

/** The complex transform that a real one does along all its axes but the last. */
const COMPLEX_PART: Record<string, string> = { RFFTN: 'FFTN', IRFFTN: 'IFFTN' };

/** One axis at a time, in NumPy's order, which matters if an axis comes twice with two lengths. */
function axisByAxis(
  kernel: string,
  x: Tensor,
  axes: number[],
  shape: number[],
  norm?: Norm,
): Tensor {
  const steps = axes.map((axis, i) => ({
    name: i === axes.length - 1 ? kernel : (COMPLEX_PART[kernel] ?? kernel),
    attrs: { axes: [axis], shape: [shape[i]], norm },
  }));
  if (kernel !== 'IRFFTN') steps.reverse();
  return steps.reduce((done, { name, attrs }) => run(name, { x: done }, attrs), x);
}

function transformAxes(name: string, kernel: string, x: Tensor, options: FftnOptions): Tensor {
  const { norm } = options;
  const lengths =
    options.shape === undefined || options.shape === null ? undefined : listOf(options.shape);
  const listed = options.axes ?? lengths?.map((_, i) => i - lengths.length) ?? [...x.shape.keys()];
  const axes = listOf(listed).map((axis) => axisOf(name, x, axis));
  if (lengths && lengths.length !== axes.length)
    throw new Error(`${name}: shape and axes must be equally long.`);
  const shape = axes.map((axis, i) => {
    const isHalved = kernel === 'IRFFTN' && i === axes.length - 1;
    const length = lengths?.[i] ?? (isHalved ? 2 * (x.shape[axis] - 1) : -1);
    return length === -1 ? x.shape[axis] : length;
  });
  const repeats = new Set(axes).size < axes.length;
  return repeats
    ? axisByAxis(kernel, x, axes, shape, norm)
    : run(kernel, { x }, { shape, axes, norm });
}

function alongAxes(name: string, kernel: string, defaultAxes?: number[]) {
  return checked<Transform<FftnOptions>>(
    `${name}(x, {shape, axes, norm})`,
    <R extends Rank>(x: Operand<R>, { shape, axes = defaultAxes, norm }: FftnOptions = {}) =>
      withTensors(name, [x], ([values]) =>
        transformAxes(name, kernel, values, { shape, axes, norm }),
      ) as Tensor<R>,
  );
}

export const fft = /* @__PURE__ */ alongOneAxis('fft', 'FFTN');
export const ifft = /* @__PURE__ */ alongOneAxis('ifft', 'IFFTN');
export const rfft = /* @__PURE__ */ alongOneAxis('rfft', 'RFFTN');
export const irfft = /* @__PURE__ */ alongOneAxis('irfft', 'IRFFTN');

export const fft2 = /* @__PURE__ */ alongAxes('fft2', 'FFTN', [-2, -1]);
export const ifft2 = /* @__PURE__ */ alongAxes('ifft2', 'IFFTN', [-2, -1]);
export const rfft2 = /* @__PURE__ */ alongAxes('rfft2', 'RFFTN', [-2, -1]);
export const irfft2 = /* @__PURE__ */ alongAxes('irfft2', 'IRFFTN', [-2, -1]);

export const fftn = /* @__PURE__ */ alongAxes('fftn', 'FFTN');
export const ifftn = /* @__PURE__ */ alongAxes('ifftn', 'IFFTN');
export const rfftn = /* @__PURE__ */ alongAxes('rfftn', 'RFFTN');
export const irfftn = /* @__PURE__ */ alongAxes('irfftn', 'IRFFTN');

/** Moves frequency zero to the middle of each of `axes`, by default all. */
export const fftshift = /* @__PURE__ */ checked(
  'fftshift(x, axes?)',
  <R extends Rank = Rank>(x: Operand<R>, axes?: Axes): Tensor<R> =>
    runKernel('fftshift', 'FFTShift', { x }, { axes, inverse: false }),
);

export const ifftshift = /* @__PURE__ */ checked(
  'ifftshift(x, axes?)',
  <R extends Rank = Rank>(x: Operand<R>, axes?: Axes): Tensor<R> =>
    runKernel('ifftshift', 'FFTShift', { x }, { axes, inverse: true }),
);
