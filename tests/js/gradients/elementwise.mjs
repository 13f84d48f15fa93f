import { ag, tf } from '../support/backend.mjs';
import { assertClose, assertTensor, test } from '../support/check.mjs';
import {
  complexOf as c,
  checkGradients as check,
  ints,
  kernel,
  MIXED,
  realOf as r,
  SINGLE,
  spacedOf,
} from '../support/slopes.mjs';

test('functions of one complex tensor', () => {
  const ours = 'neg conj real imag abs angle exp log sqrt sin cos tan sinh cosh tanh'.split(' ');
  ours.push('abs2', 'rsqrt', 'sigmoid', 'log1p', 'expm1', 'log2', 'log10');
  for (const name of ours) check(ag[name], [c(2, 3)]);
  for (const name of ['square', 'reciprocal', 'clone', 'zerosLike', 'onesLike']) {
    check(tf[name], [c(2, 3)]);
  }
  check(tf.abs, [ag.add(c(4), 2)], SINGLE);
});

test("the package's own functions of real tensors", () => {
  for (const name of ['conj', 'real', 'imag', 'angle']) check(ag[name], [r(5)]);
  check(ag.polar, [r(2, 1), r(3)]);
  check(ag.complex, [r(3), r(2, 1)]);
});

test('casts to and from complex', () => {
  check((x) => tf.cast(x, 'complex64'), [r(4)], SINGLE);
  check((z) => tf.cast(z, 'float32'), [c(4)], SINGLE);
});

test('abs and angle have gradient 0 at 0', () => {
  for (const f of [tf.abs, ag.abs, ag.angle]) {
    assertTensor(tf.grad(f)(ag.zeros([1], 'complex64')), 'complex64', [1], [0, 0]);
  }
});

test('arithmetic broadcasts and mixes real with complex', () => {
  for (const [first, second] of MIXED) {
    for (const f of [ag.add, ag.sub, ag.mul, ag.div, ag.pow]) {
      check(f, [ag.add(first(2, 1, 3), 1.5), ag.add(second(2, 1), 1.5)]);
    }
    const where = (a, b) => tf.where(tf.tensor([true, false, true]), a, b);
    check(where, [first(2, 3), second(1)], SINGLE);
  }
  check((b) => ag.pow(-2, b), [c(3)]);
  check((a) => ag.pow(a, 3), [tf.complex([0, 1], [0, -2])]);
  check(tf.squaredDifference, [c(2, 3), c(3)]);
  check((a, b) => tf.addN([a, b, a]), [c(3), c(3)]);
  check((z) => ag.mul(ag.add(z, z), ag.mul(z, z)), [c(3)]);
});

test('functions of one real tensor', () => {
  const unary = (name) => (x) => kernel(name, { x }, { alpha: 0.3 });
  const anywhere = `Abs Abs2 Neg Square Reciprocal Exp Expm1 Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh
    Tanh Asinh Atanh Erf Erfc Relu Elu Selu LeakyRelu Sigmoid Softplus Floor Ceil Round Sign Step`;
  for (const name of anywhere.split(/\s+/)) check(unary(name), [tf.mul(spacedOf(8), 3)]);
  for (const name of ['Log', 'Log2', 'Log10', 'Sqrt', 'Rsqrt', 'Acosh']) {
    check(unary(name), [tf.add(r(4), 2.5)]);
  }
  check(unary('Relu6'), [tf.tensor([-1, 2, 5, 7])]);
  check((x) => tf.clipByValue(x, -0.125, 0.25), [spacedOf(12)]);
  check((x) => ag.clip(x, -0.125, 0.25), [spacedOf(12)]);
  for (const f of [tf.logSigmoid, tf.logSoftmax, tf.logSumExp]) check(f, [r(2, 3)], SINGLE);
});

test('functions of two real tensors broadcast either', () => {
  const prelu = (x, alpha) => tf.prelu(x, alpha);
  const floorDiv = (a, b) => kernel('FloorDiv', { a, b });
  const where = (a, b) => ag.where(tf.tensor([true, false, true]), a, b);
  const functions = [ag.maximum, ag.minimum, ag.mod, ag.atan2, tf.squaredDifference];
  for (const f of [...functions, prelu, floorDiv, where]) {
    check(f, [r(2, 3), r(2, 3)]);
    check(f, [r(2, 1, 3), r(4, 1)]);
    check(f, [r(), r(3)]);
    check(f, [r(2, 3), r()]);
  }
  check((a, b) => tf.where(tf.tensor([true, false]), a, b), [r(2, 1, 1, 2, 1), r(3, 1, 2)]);
});

test('integers and float32 beside doubles do not lower the precision', () => {
  for (const f of [ag.mul, ag.div, ag.pow, ag.atan2, ag.mod, ag.maximum, ag.polar]) {
    for (const other of [ints([3, 7]), tf.tensor([0.1, 3.3])]) {
      check((x) => f(x, other), [tf.add(r(2), 1.5)]);
      check((x) => f(other, x), [tf.add(r(2), 1.5)]);
    }
  }
  assertClose(tf.grad((x) => ag.atan2(x, ints([1e5])))(tf.tensor([0])), [1e-5]);
});

test('the side that is not chosen gets 0, even from an infinite gradient', () => {
  const zero = tf.zeros([2]);
  for (const atLeastZero of [
    (x) => tf.maximum(x, 0),
    (x) => tf.neg(tf.minimum(tf.neg(x), 0)),
    (x) => tf.where(tf.greater(x, 0), x, zero),
  ]) {
    assertClose(tf.grad((x) => tf.sqrt(atLeastZero(x)))(tf.tensor([-1, 4])), [0, 0.25]);
  }
});

test('comparisons and indices pass no gradient', () => {
  const masked = (x, mask) => ag.mul(x, mask);
  for (const name of ['greater', 'greaterEqual', 'less', 'lessEqual', 'equal', 'notEqual']) {
    check((x) => masked(x, ag[name](x, 0)), [spacedOf(4)]);
  }
  for (const f of [
    (x) => masked(x, tf.logicalAnd(ag.greaterEqual(x, 0), tf.logicalNot(ag.isNaN(x)))),
    (x) => masked(x, tf.any(ag.greater(x, 0), 0)),
    (x) => masked(x, tf.greaterEqual(tf.argMax(x), tf.argMin(x))),
    (x) => masked(x, ag.cast(ag.mul(x, 8), 'int32')),
    (x) => masked(x, ag.cast(x, 'bool')),
    (x) => masked(x, tf.oneHot(tf.argMax(x), 3)),
    (x) => tf.gather(x, tf.argMax(x, 1), 1, 1),
    (x) => tf.unsortedSegmentSum(x, tf.argMin(x, 1), 3),
  ]) {
    check(f, [spacedOf(3, 3)]);
  }
  const beyondInfiniteSlope = (x) => masked(x, tf.greater(tf.sqrt(x), 1));
  assertClose(tf.grad(beyondInfiniteSlope)(tf.tensor([0, 4])), [0, 1]);
});
