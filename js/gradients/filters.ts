// A filter's gradient is its adjoint: the conjugate filter, run backwards.
import type { Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { conj, mul } from '../api/math.js';
import type { ConvolveAttrs, UpfirdnAttrs } from '../kernels/attributes.js';
import { lengthOf, reverse } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { widened } from './arithmetic.js';
import { sumTo } from './broadcast.js';
import { type Call, eachInput, type Rule, type Rules } from './rule.js';

/** Each gradient is a correlation of `dy` with the other operand, by the call's own method. */
const convolve: Rule<ConvolveAttrs> = ({ inputs, attrs, dy }) => {
  const axes = Array.from({ length: attrs.dims ?? 1 }, (_, i) => -1 - i).reverse();
  return eachInput(inputs, (own, name) => {
    if (dy.size === 0) return zeros(own.shape);
    const other = inputs[name === 'x' ? 'kernel' : 'x'];
    const range = axes.flatMap((axis, i) => {
      const [length, taps, kept] = [own, other, dy].map(({ shape }) => shape.at(axis) as number);
      const first = attrs.range?.[2 * i] ?? Math.floor((length + taps - 1 - kept) / 2);
      return [taps - 1 - first, length];
    });
    const kernel = reverse(conj(other), axes);
    return sumTo(run('Convolve', { x: dy, kernel }, { ...attrs, range }), own.shape);
  });
};

/**
 * The gradient with respect to the signal `x`, where `y` is the gradient with respect to upfirdn's
 * result.
 */
function upfirdnAdjoint(taps: Tensor, y: Tensor, x: Tensor, attrs: UpfirdnAttrs): Tensor {
  const { up, down, offset = 0 } = attrs;
  return run(
    'Upfirdn',
    { taps: reverse(conj(taps), [0]), x: y },
    { up: down, down: up, offset: taps.size - 1 - offset, length: lengthOf(x) },
  );
}

const upfirdn: Rule<UpfirdnAttrs> = ({ inputs: { taps, x }, attrs, dy }) => ({
  x: () => upfirdnAdjoint(taps, dy, x, attrs),
  taps: () => run('UpfirdnBackpropTaps', { x: conj(x), y: dy }, { ...attrs, length: taps.size }),
});

const upfirdnBackpropTaps: Rule<UpfirdnAttrs> = ({ inputs: { x, y }, attrs, dy }) => ({
  x: () => upfirdnAdjoint(conj(dy), conj(widened(y, dy)), x, attrs),
  y: () => run('Upfirdn', { taps: dy, x: conj(widened(x, dy)) }, { ...attrs, length: lengthOf(y) }),
});

interface Direction {
  backward?: boolean;
  transposed?: boolean;
}

/**
 * One run of the adjoint filter gives the gradients of both the signal and the state. The
 * coefficients have no gradient.
 */
function recursive(kernel: string): Rule<Direction> {
  return ({ inputs: { x: _, state, ...coefficients }, attrs, dys: [dy, dState] }) => {
    // The filter's transposed form is slower, and only the state's gradient needs it.
    const direction = {
      backward: !attrs.backward,
      transposed: Boolean(state) && !attrs.transposed,
    };
    const conjugates = Object.entries(coefficients).map(([name, values]) => [name, conj(values)]);
    const adjoint = run<Tensor[]>(
      kernel,
      { ...Object.fromEntries(conjugates), x: dy, ...(state && { state: dState }) },
      direction,
    );
    return { x: () => adjoint[0], state: () => adjoint[1] };
  };
}

export const FILTERS: Rules = {
  Convolve: convolve,
  Upfirdn: upfirdn,
  UpfirdnBackpropTaps: upfirdnBackpropTaps,
  Sosfilt: recursive('Sosfilt'),
  Lfilter: recursive('Lfilter'),
  // Unwrap adds multiples of 2π, which are piecewise constant.
  Unwrap: ({ dy }) => ({ x: () => dy }),
};

export const RESAMPLING: Rules = {
  Resample: ({ inputs, attrs: { from, to }, dy }: Call<{ from: number; to: number }>) => ({
    x: () =>
      mul(
        run('Resample', { x: dy }, { from: to, to: from, length: lengthOf(inputs.x) }),
        to / from,
      ),
  }),
};
