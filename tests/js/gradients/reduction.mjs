import { ag, tf } from '../support/backend.mjs';
import { test } from '../support/check.mjs';
import {
  BOTH,
  complexOf as c,
  checkGradients as check,
  realOf as r,
  spacedOf,
} from '../support/slopes.mjs';

test('reductions and scans, with zeros among the factors', () => {
  for (const input of [r, c]) {
    const withZeros = () => ag.mul(input(2, 5, 2), tf.tensor([1, 1, 0, 1, 1], [5, 1]));
    for (const f of [tf.sum, tf.mean, tf.prod]) {
      for (const axis of [null, 1, -1, [0, 2], [2, 0], [-1, 0]]) {
        check((z) => f(z, axis), [input(2, 3, 2)]);
        check((z) => f(z, axis, true), [withZeros()]);
      }
    }
    for (const f of [tf.cumsum, tf.cumprod]) {
      for (const exclusive of BOTH) {
        for (const reverse of BOTH) {
          check((z) => f(z, 1, exclusive, reverse), [withZeros()]);
          check((z) => f(z, 0, exclusive, reverse), [input(3, 3, 3)]);
          check((z) => f(z, -1, exclusive, reverse), [input(2, 6)]);
        }
      }
    }
  }
});

test('max, min and topk', () => {
  for (const f of [tf.max, tf.min]) {
    for (const axis of [null, 1, -1, [2, 0]]) {
      for (const keepDims of BOTH) check((x) => f(x, axis, keepDims), [r(2, 3, 2)]);
    }
  }
  for (const k of [1, 3]) check((x) => tf.topk(x, k).values, [r(2, 2, 4)]);
  check((x) => tf.topk(x, 2).values, [r(5)]);
});

test('sort, quantiles and the median filter', () => {
  for (const axis of [0, 1, -1]) {
    check((x) => ag.sort(x, { axis }), [spacedOf(2, 4, 3)]);
    for (const size of [1, 3, 11])
      check((x) => ag.medianFilter(x, { size, axis }), [spacedOf(2, 4, 3)]);
  }
  for (const axis of [null, 1, -1, [2, 0]]) {
    for (const q of [0, 0.3, 0.5, 1])
      check((x) => ag.quantile(x, q, { axis }), [spacedOf(2, 4, 3)]);
  }
});
