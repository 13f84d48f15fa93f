// Creates constant tensors and sequences. Each value is computed in double and rounded once.

import { type Rank, type Tensor, tidy } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import { type DType, isComplex, precisionOf } from '../dtypes.js';
import { floor } from './math.js';
import { runKernel } from './operands.js';
import { cast, complex, type TensorOf } from './tensors.js';
import { type ComplexNumber, isComplexNumber } from './values.js';

type Shape = readonly number[];

function filled<D extends DType>(
  caller: string,
  shape: Shape,
  value: number | boolean,
  dtype: DType = 'float32',
) {
  return runKernel(caller, 'Fill', {}, { shape, value, dtype }) as TensorOf<D>;
}

export const zeros = /* @__PURE__ */ checked(
  'zeros(shape, dtype?)',
  <D extends DType = 'float32'>(shape: Shape, dtype?: D): TensorOf<D> =>
    filled('zeros', shape, 0, dtype),
);

export const ones = /* @__PURE__ */ checked(
  'ones(shape, dtype?)',
  <D extends DType = 'float32'>(shape: Shape, dtype?: D): TensorOf<D> =>
    filled('ones', shape, 1, dtype),
);

/** float32 by default, or complex64 if `value` is `{re, im}`. */
export const full = /* @__PURE__ */ checked(
  'full(shape, value, dtype?)',
  <D extends DType = 'float32'>(
    shape: Shape,
    value: number | boolean | ComplexNumber,
    dtype?: D,
  ): TensorOf<D> => {
    if (!isComplexNumber(value)) return filled('full', shape, value, dtype);
    const type = dtype ?? 'complex64';
    if (!isComplex(type)) throw new Error(`full: dtype ${type} cannot hold a complex value.`);
    const part = (number: number): Tensor => filled('full', shape, number, precisionOf(type));
    return tidy(() => complex(part(value.re), part(value.im))) as TensorOf<D>;
  },
);

/** The identity matrix. */
export const eye = /* @__PURE__ */ checked(
  'eye(n, dtype?)',
  <D extends DType = 'float32'>(n: number, dtype?: D): TensorOf<D, Rank.R2> => {
    const matrix = tidy(() =>
      runKernel('eye', 'Diag', { x: filled('eye', [n], 1, dtype) as Tensor }),
    );
    return matrix as TensorOf<D, Rank.R2>;
  },
);

/** Runs a kernel that makes real sequences, for a dtype that may be complex. */
function sequence<D extends DType>(
  caller: string,
  kernel: string,
  attrs: object,
  dtype: DType = 'float32',
) {
  const make = (type: DType) => runKernel(caller, kernel, {}, { ...attrs, dtype: type });
  const values = isComplex(dtype)
    ? tidy((): Tensor => cast(make(precisionOf(dtype)), dtype))
    : make(dtype);
  return values as TensorOf<D, Rank.R1>;
}

function evenSteps(stop: number): Tensor<Rank.R1>;
function evenSteps<D extends DType = 'float32'>(
  start: number,
  stop: number,
  step?: number,
  dtype?: D,
): TensorOf<D, Rank.R1>;
function evenSteps(first: number, second?: number, step = 1, dtype?: DType): Tensor {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  if (step === 0) throw new Error('arange: step must not be zero.');
  // Such a range is empty in NumPy, but the kernel follows tfjs and would count down.
  const isEmpty = step > 0 && stop < start;
  return sequence('arange', 'Range', { start, stop: isEmpty ? start : stop, step }, dtype);
}

/** From `start`, by default 0, up to but not including `stop`. */
export const arange = /* @__PURE__ */ checked('arange(start, stop?, step?, dtype?)', evenSteps);

/** `count` evenly spaced values, both ends included. Integers are rounded down. */
export const linspace = /* @__PURE__ */ checked(
  'linspace(start, stop, count, dtype?)',
  <D extends DType = 'float32'>(
    start: number,
    stop: number,
    count: number,
    dtype?: D,
  ): TensorOf<D, Rank.R1> => {
    const attrs = { start, stop, num: count };
    if (dtype !== 'int32') return sequence('linspace', 'LinSpace', attrs, dtype);
    const exact = (): Tensor => sequence('linspace', 'LinSpace', attrs, 'float64');
    return tidy((): Tensor => cast(floor(exact()), 'int32')) as TensorOf<D, Rank.R1>;
  },
);

/** The frequency of each bin of `fft`, for samples `spacing` apart. */
export const fftfreq = /* @__PURE__ */ checked(
  'fftfreq(n, spacing?, dtype?)',
  <D extends DType = 'float32'>(n: number, spacing = 1, dtype?: D): TensorOf<D, Rank.R1> =>
    sequence('fftfreq', 'FFTFreq', { n, spacing, real: false }, dtype),
);

export const rfftfreq = /* @__PURE__ */ checked(
  'rfftfreq(n, spacing?, dtype?)',
  <D extends DType = 'float32'>(n: number, spacing = 1, dtype?: D): TensorOf<D, Rank.R1> =>
    sequence('rfftfreq', 'FFTFreq', { n, spacing, real: true }, dtype),
);
