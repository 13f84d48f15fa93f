// A transform's gradient is its adjoint: the transform in the opposite direction, with the same
// scale factor.
import { type Tensor, tensor } from '@tensorflow/tfjs-core';
import { div, mul } from '../api/math.js';
import { type DctAttrs, type FftnAttrs, TRANSPOSED_DCT } from '../kernels/attributes.js';
import { resize } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { eachInput, type Rule, type Rules } from './rule.js';

const ADJOINT_NORM = { backward: 'forward', ortho: 'ortho', forward: 'backward' } as const;

export const LAST_AXIS: FftnAttrs = { axes: [-1] };

/** The attributes of the opposite transform, and the axis on which a real one is halved. */
function adjointOf({ shape, axes, norm }: FftnAttrs, rank: number) {
  const count = shape?.length ?? rank;
  const along = axes ?? Array.from({ length: count }, (_, i) => i - count);
  if (new Set(along.map((axis) => (axis + rank) % rank)).size < along.length) {
    throw new Error(`Cannot compute the gradient of an FFT whose axes [${along}] repeat.`);
  }
  const attrs = { axes: along, norm: ADJOINT_NORM[norm ?? 'backward'] };
  return { attrs, halved: along[along.length - 1] };
}

/** How many bins of the full spectrum each bin of the half stands for, shaped to broadcast. */
function multiplicity(length: number, halved: number, rank: number): Tensor {
  const counts = new Float32Array(Math.floor(length / 2) + 1).fill(2);
  counts[0] = 1;
  if (length % 2 === 0) counts[length / 2] = 1;
  return tensor(counts, new Array(rank).fill(1).with(halved, counts.length));
}

/** The adjoint of a real transform of `length` samples along its last axis. */
export function rfftAdjoint(dy: Tensor, length: number, options: FftnAttrs): Tensor {
  const { attrs, halved } = adjointOf(options, dy.rank);
  const shape = attrs.axes.map((axis) => dy.shape.at(axis)).with(-1, length);
  return run('IRFFTN', { x: div(dy, multiplicity(length, halved, dy.rank)) }, { ...attrs, shape });
}

export function irfftAdjoint(dy: Tensor, options: FftnAttrs): Tensor {
  const { attrs, halved } = adjointOf(options, dy.rank);
  const length = dy.shape.at(halved) as number;
  return mul(run('RFFTN', { x: dy }, attrs), multiplicity(length, halved, dy.rank));
}

function complexTransform(opposite: string, fixed?: FftnAttrs): Rule<FftnAttrs> {
  return ({ inputs, attrs, dy }) =>
    eachInput(inputs, ({ shape }) =>
      resize(run(opposite, { x: dy }, adjointOf(fixed ?? attrs, dy.rank).attrs), shape),
    );
}

const rfftn: Rule<FftnAttrs> = ({ inputs: { x }, attrs, dy }) => ({
  x: () => {
    const given = attrs.shape?.at(-1) ?? -1;
    const length = given === -1 ? x.shape.at(adjointOf(attrs, x.rank).halved) : given;
    return resize(rfftAdjoint(dy, length as number, attrs), x.shape);
  },
});

const irfftn: Rule<FftnAttrs> = ({ inputs: { x }, attrs, dy }) => ({
  x: () => resize(irfftAdjoint(dy, attrs), x.shape),
});

const dct: Rule<DctAttrs> = ({ attrs, dy }) => {
  const { type, inputEnds: outputEnds, outputEnds: inputEnds } = attrs;
  return {
    x: () => run('DCT', { x: dy }, { ...attrs, type: TRANSPOSED_DCT[type], inputEnds, outputEnds }),
  };
};

const shift: Rule<{ inverse?: boolean }> = ({ attrs, dy }) => ({
  x: () => run('FFTShift', { x: dy }, { ...attrs, inverse: !attrs.inverse }),
});

export const TRANSFORMS: Rules = {
  FFT: complexTransform('IFFTN', LAST_AXIS),
  IFFT: complexTransform('FFTN', LAST_AXIS),
  FFTN: complexTransform('IFFTN'),
  IFFTN: complexTransform('FFTN'),
  RFFTN: rfftn,
  IRFFTN: irfftn,
  DCT: dct,
  FFTShift: shift,
};
