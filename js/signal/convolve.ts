import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { type Axes, axisOf, listOf } from '../api/axes.js';
import { conj } from '../api/math.js';
import { type Operand, runKernel, withTensors } from '../api/operands.js';
import { checked } from '../arguments.js';
import { reverse, transpose } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';

export interface ConvolveOptions {
  /** NumPy's modes, on each axis. */
  mode?: 'full' | 'same' | 'valid';
  /**
   * The axes of `x` to work along, by default the last. The kernel's last axes match them, and any
   * before those broadcast against the other axes of `x`.
   */
  axes?: Axes;
  /**
   * `'auto'` takes the faster method, but keeps what the direct one guarantees: each output's error is
   * small beside its own terms, and a NaN or infinity reaches only the outputs that it touches.
   * Under `'fft'`, errors and NaN spread over a block of outputs.
   */
  method?: 'auto' | 'direct' | 'fft';
}

/** Runs `work` with these axes of `x` last, and puts them back. Its result may have a higher rank. */
function withAxesLast(
  caller: string,
  x: Tensor,
  kernel: Tensor,
  given: Axes,
  work: (moved: Tensor, dims: number) => Tensor,
): Tensor {
  const axes = listOf(given).map((axis) => axisOf(caller, x, axis));
  if (axes.length === 0 || new Set(axes).size < axes.length)
    throw new Error(`${caller}: axes must name one or more different axes, not [${given}].`);
  if (kernel.rank < axes.length)
    throw new Error(
      `${caller}: a kernel of shape [${kernel.shape}] lacks some of the ${axes.length} axes.`,
    );
  const added = Math.max(kernel.rank - x.rank, 0);
  const widened = reshape(x, [...new Array(added).fill(1), ...x.shape]);
  const last = axes.map((axis) => axis + added);
  const order = [...[...widened.shape.keys()].filter((axis) => !last.includes(axis)), ...last];
  const result = work(transpose(widened, order), axes.length);
  return transpose(
    result,
    order.map((_, axis) => order.indexOf(axis)),
  );
}

export const convolve = /* @__PURE__ */ checked(
  'convolve(x, kernel, {mode, axes, method})',
  (x: Operand, kernel: Operand, { mode = 'full', axes, method }: ConvolveOptions = {}): Tensor => {
    if (axes === undefined || axes === null)
      return runKernel('convolve', 'Convolve', { x, kernel }, { mode, method });
    return withTensors('convolve', [x, kernel], ([signal, taps]) =>
      withAxesLast('convolve', signal, taps, axes, (moved, dims) =>
        run('Convolve', { x: moved, kernel: taps }, { mode, method, dims }),
      ),
    );
  },
);

/** Convolves with the kernel reversed and conjugated. */
export const correlate = /* @__PURE__ */ checked(
  'correlate(x, kernel, {mode, axes, method})',
  (x: Operand, kernel: Operand, { mode = 'full', axes, method }: ConvolveOptions = {}): Tensor => {
    return withTensors('correlate', [x, kernel], ([signal, taps]) =>
      withAxesLast('correlate', signal, taps, axes ?? -1, (moved, dims) => {
        const last = Array.from({ length: dims }, (_, i) => i - dims);
        // If the kernel is longer than the signal, NumPy's 'same' rounds the offset of the result
        // the other way.
        const middle = last.flatMap((axis) => {
          const [samples, length] = [moved, taps].map(({ shape }) => shape.at(axis) as number);
          return length > samples ? [samples >> 1, length] : [(length - 1) >> 1, samples];
        });
        const attrs = { mode, method, dims, range: mode === 'same' ? middle : undefined };
        return run('Convolve', { x: moved, kernel: reverse(conj(taps), last) }, attrs);
      }),
    );
  },
);
