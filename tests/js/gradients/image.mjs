import assert from 'node:assert/strict';
import { tf } from '../support/backend.mjs';
import { test } from '../support/check.mjs';
import {
  complexOf as c,
  checkGradients as check,
  ints,
  kernel,
  realOf as r,
} from '../support/slopes.mjs';

test('resizing and flipping', () => {
  for (const name of ['ResizeBilinear', 'ResizeNearestNeighbor']) {
    for (const grid of [{}, { alignCorners: true }, { halfPixelCenters: true }]) {
      for (const input of [r, c]) {
        check((images) => kernel(name, { images }, { size: [5, 2], ...grid }), [input(1, 3, 4, 2)]);
      }
    }
  }
  check((image) => kernel('FlipLeftRight', { image }), [r(1, 2, 3, 2)]);
});

const boxes = () => tf.tensor([0, 0, 1, 1, 0.1, 0.9, 0.7, 0.2, -0.3, 0.4, 1.2, 1.1], [3, 4]);

test('cropAndResize, with boxes that are flipped or leave the image', () => {
  for (const method of ['bilinear', 'nearest']) {
    const attrs = { cropSize: [4, 3], method, extrapolationValue: 2 };
    const inputs = { boxes: boxes(), boxInd: ints([1, 0, 1]) };
    check((image) => kernel('CropAndResize', { image, ...inputs }, attrs), [r(2, 4, 5, 2)]);
  }
});

test('the boxes of cropAndResize have no gradient', () => {
  const crop = (boxes) => tf.image.cropAndResize(r(1, 3, 3, 1), boxes, [0, 0, 0], [2, 2]);
  assert.throws(() => tf.grad(crop)(boxes()), /CropAndResize: it has none with respect to boxes/);
});

test('projective transforms and rotations', () => {
  const transforms = tf.tensor([[1.3, 0.4, -1.6, -0.3, 0.9, 1.2, 0.02, 0.01]]);
  for (const interpolation of ['bilinear', 'nearest']) {
    for (const fillMode of ['constant', 'reflect', 'wrap', 'nearest']) {
      const attrs = { interpolation, fillMode, fillValue: 2, outputShape: [5, 6] };
      check((image) => kernel('Transform', { image, transforms }, attrs), [r(2, 3, 4, 2)]);
    }
  }
  const attrs = { radians: 0.7, fillValue: [1, 2, 3], center: 0.5 };
  check((image) => kernel('RotateWithOffset', { image }, attrs), [r(1, 4, 5, 3)]);
});
