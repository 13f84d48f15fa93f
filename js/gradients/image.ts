import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { equal, less, where } from '../api/logic.js';
import { add, minimum, mod, mul, round } from '../api/math.js';
import { cast } from '../api/tensors.js';
import { precisionOf } from '../dtypes.js';
import { run } from '../tfjs/engine.js';
import { divOrZero } from './arithmetic.js';
import type { Rule, Rules } from './rule.js';
import { integers, segmentSum } from './scatter.js';

function resizing(forward: string, backward: string): Rules {
  const gradient: Rule = ({ inputs: { images }, attrs, dy }) => ({
    images: () => run(backward, { images, dy }, attrs),
  });
  const secondOrder: Rule = ({ inputs, attrs, dy }) => ({
    dy: () => run(forward, { images: dy }, { ...attrs, size: inputs.dy.shape.slice(1, 3) }),
    images: () => zeros(inputs.images.shape),
  });
  return { [forward]: gradient, [backward]: secondOrder };
}

/** 0 to 3 for each pixel of an image, by whether its row and its column are odd. */
function parityClasses(height: number, width: number): Tensor {
  const parities = (count: number) => mod(integers(count), 2);
  return add(
    reshape(mul(parities(height), 2), [height, 1, 1]),
    reshape(parities(width), [width, 1]),
  );
}

/**
 * Finds which pixels each output point came from by running the kernel again. A warp blends four
 * neighbouring pixels, one from each class of `parityClasses`. So warping a mask of one class gives
 * that pixel's weight at each point, and warping the mask times the pixels' indices gives the
 * weight times the index. Their quotient, in double, is the index.
 */
const warping: Rule = ({ kernel, inputs, attrs, dy }) => ({
  image: () => {
    const { shape } = inputs.image;
    const [batch, height, width] = shape;
    const count = batch * height * width;
    const numbers = reshape(integers(count), [batch, height, width, 1]);
    const classes = add(parityClasses(height, width), mul(numbers, 0));
    const warp = (image: Tensor) =>
      run(kernel, { ...inputs, image }, { ...attrs, fillValue: 0, extrapolationValue: 0 });

    const parts = [0, 1, 2, 3].map((parity) => {
      const mask = cast(equal(classes, parity), 'float64');
      const weights = warp(mask);
      const sources = minimum(round(divOrZero(warp(mul(mask, numbers)), weights)), count - 1);
      const ids = cast(where(less(0, weights), sources, -1), 'int32');
      const shares = mul(dy, cast(weights, precisionOf(dy.dtype)));
      return segmentSum(shares, reshape(ids, dy.shape.slice(0, 3)), count);
    });
    return reshape(run('AddN', parts), shape);
  },
});

export const IMAGE: Rules = {
  ...resizing('ResizeBilinear', 'ResizeBilinearGrad'),
  ...resizing('ResizeNearestNeighbor', 'ResizeNearestNeighborGrad'),
  CropAndResize: warping,
  Transform: warping,
  RotateWithOffset: warping,
};
