// The private rows that check indices and make resizing tables, and constant indices in a program.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { compileTest } from './support/compile_test.mjs';
import { ints, kernel } from './support/slopes.mjs';

function callRow(name, parameters) {
  const outputs = [tf.backend().caller.callByName(name, parameters)].flat();
  // A double comes as a finished tensor.
  return outputs.map((y) => (y instanceof tf.Tensor ? y : tf.engine().makeTensorFromTensorInfo(y)));
}

const checkIntegers = (x, dtype, low = -10, high = 9) =>
  callRow('checkIntegers', { x, dtype, low, high, name: 'an index' })[0];
const doubles = (values) => ag.tensor(values, undefined, 'float64');

test('checkIntegers converts whole numbers in its range, and refuses all others', () => {
  for (const dtype of ['int32', 'float64']) {
    for (const make of [ints, doubles]) {
      const y = checkIntegers(make([-10, 0, 9]), dtype);
      assert.deepEqual([y.dtype, ...y.dataSync()], [dtype, -10, 0, 9]);
      assert.throws(
        () => checkIntegers(make([0, 12, 0]), dtype),
        /an index is 12, but must be a whole number from -10 to 9/,
      );
      assert.throws(() => checkIntegers(make([0, 0, -11]), dtype), /is -11/);
    }
    for (const bad of [0.5, NaN, Infinity, -Infinity])
      assert.throws(
        () => checkIntegers(doubles([1, bad]), dtype, -Infinity, Infinity),
        /whole number/,
      );
  }
  assert.equal(checkIntegers(doubles([2 ** 40]), 'float64', 0, Infinity).dataSync()[0], 2 ** 40);
  assert.throws(() => checkIntegers(doubles([2 ** 31]), 'int32', 0, Infinity), /to 2147483647/);
});

compileTest('checkIntegers checks at each replay, also within one dtype', ({ compile }) => {
  const f = compile((x) => checkIntegers(x, 'int32'), { strict: true });
  for (const value of [1, 2, 3]) assert.equal(f(ints([value])).dataSync()[0], value);
  assert.throws(() => f(ints([12])), /an index is 12/);
});

function tapsOf(values) {
  const { parameters } = tf.backend().caller.rows.get('resizeTaps');
  return callRow('resizeTaps', Object.fromEntries(parameters.map((name, i) => [name, values[i]])));
}

test("resizeTaps gives onnxruntime's Resize", () => {
  const cases = JSON.parse(readFileSync(new URL('fixtures/resize_taps.json', import.meta.url)));
  const wrong = cases.filter(([options, expected]) => {
    const [indices, weights] = tapsOf(options);
    const x = tf.tensor(listOf(options[0], (i) => Math.sin(i * i + 1)));
    const y = kernel('WeightedGather', { x, indices, weights }, { axis: 0 }).dataSync();
    return !expected.every((value, i) => Math.abs(value - y[i]) < 1e-5);
  });
  assert.deepEqual(
    wrong.map(([options]) => options.join()),
    [],
  );
});

test('resizeTaps refuses lengths and scales that make no table', () => {
  const options = ['cubic', 'half_pixel', 'floor', -0.75, false, true];
  for (const sizes of [
    [0, 1, 1],
    [1, 0, 1],
    [4, 2, 0],
    [4, 2, NaN],
    [4, 2, 1e-9],
    [4, 2 ** 30, 2],
  ])
    assert.throws(() => tapsOf([...sizes, ...options]), /cannot resize/);
});

test('the edge of an empty axis, and more than one wrap, are refused', () => {
  const pad = (length, mode) => () =>
    kernel('MirrorPad', { x: tf.ones([length]) }, { paddings: [[0, 3]], mode });
  assert.throws(pad(0, 'edge'), /too wide/);
  assert.throws(pad(2, 'wrap'), /too wide/);
});

/** The places that nested loops visit. Each loop is [extent, stride]. */
const placesOf = (offset, ...loops) =>
  loops.reduce(
    (starts, [extent, stride]) => starts.flatMap((at) => listOf(extent, (i) => at + i * stride)),
    [offset],
  );

compileTest('constant indices move the same elements as in an eager call', ({ compile }) => {
  let seed = 1;
  const below = (end) => {
    seed = (seed * 48271) % 2147483647;
    return seed % end;
  };
  for (let trial = 0; trial < 300; trial++) {
    const loops = listOf(below(4), (k) => [1 + below(4), below([40, 12, 4][k]) - below(3)]);
    const places = placesOf(20 + below(3), ...loops);
    if (below(4) === 0) places[below(places.length)] = below(160);
    const inner = 1 + below(3);
    const moves = (x, updates) => {
      const turned = tf.transpose(tf.neg(x));
      const scattered = tf.tensorScatterUpdate(turned, ints(places.map((at) => [at])), updates);
      const picked = [tf.gather(x, places, 1), tf.gather(turned, places)];
      return [scattered, ...picked, ...picked.map((y) => tf.add(y, 1)), tf.sum(picked[0], 1)];
    };
    const f = compile(moves, { strict: true });
    for (let call = 0; call < 3; call++) {
      const args = [
        [inner, 200],
        [places.length, inner],
      ].map((shape, k) =>
        tf.tensor(
          listOf(shape[0] * shape[1], (i) => 1000 * k + i + call),
          shape,
        ),
      );
      const valuesOf = (ys) => ys.map((y) => y.arraySync());
      assert.deepEqual(valuesOf(f(...args)), valuesOf(moves(...args)), `at ${places}`);
    }
  }
});

compileTest('a gather of constant, evenly spaced indices needs no step', ({ compile }) => {
  const f = compile((x) => tf.exp(tf.gather(x, placesOf(1, [3, 2]))));
  for (let call = 0; call < 2; call++) f(tf.ones([8, 64]));
  assert.match(f.explain(), /Exp/);
  assert.doesNotMatch(f.explain(), /Gather/);
});
