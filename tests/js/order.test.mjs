// Lines long enough for each path of the engines on order. cases/order.mjs has the short ones, and
// fixtures/arrays.py the values of NumPy and SciPy.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { medianPositionAt, orderOf, peaksOf, quantileOf } from './support/order.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(1);
const SPECIALS = [Number.NaN, Infinity, -Infinity, 0, -0, 1, -1, 1e-40, 2 ** 31 - 1, -(2 ** 31)];

const PATTERNS = {
  noise: () => (random.unit() - 0.5) * 1e6,
  'a few values': () => random.integer(-2, 2),
  'special values': () => random.pick(SPECIALS),
  'one value': () => 7,
  ascending: (i) => i,
  descending: (i) => -i,
  'two distant levels': (i) => (i % 2 ? 1e9 : -1e9) + random.integer(0, 999),
  'a cluster with outliers': (i) => (i % 500 ? 1 + random.unit() * 2 ** -21 : (i % 1000) - 250),
};

/** Calls `check(x, values, label)` for each dtype and pattern. */
function forEachSignal(lengths, check) {
  for (const dtype of ['int32', 'float32', 'float64']) {
    for (const [name, pattern] of Object.entries(PATTERNS)) {
      for (const length of lengths) {
        tf.tidy(() => {
          const x = ag.cast(ag.tensor(listOf(length, pattern), [length], 'float64'), dtype);
          check(x, [...x.dataSync()], `${length} of ${dtype}, ${name}`);
        });
      }
    }
  }
}

function assertSame(tensor, expected, label) {
  const values = tensor.dataSync();
  assert.equal(values.length, expected.length, label);
  const wrong = expected.findIndex((value, i) => !Object.is(value, values[i]));
  assert.equal(wrong, -1, `${label}: ${values[wrong]} at ${wrong} is not ${expected[wrong]}`);
}

test('sort, argsort and topk are stable, also for the two zeros', () => {
  forEachSignal([80, 81, 160, 161, 2049, 9001], (x, values, label) => {
    const [up, down] = [orderOf(values), orderOf(values, -1)];
    assertSame(ag.argsort(x), up, label);
    assertSame(
      ag.sort(x),
      up.map((i) => values[i]),
      label,
    );
    for (const k of [1, 17, x.size >> 3, x.size >> 1, x.size - 1])
      assertSame(tf.topk(x, k).indices, down.slice(0, k), `top ${k} of ${label}`);
  });
});

test('topk is right when its sample of a long row misleads it', () => {
  const values = listOf(512 * 16, (i) => (i % 16 ? -i : i));
  assertSame(tf.topk(tf.tensor(values), 2000).indices, orderOf(values, -1).slice(0, 2000));
});

test('quantiles, of lines that the scratch holds and of longer ones', () => {
  forEachSignal([50, 1300, 140_000], (x, values, label) => {
    const inOrder = [...Float64Array.from(values).sort()];
    const twoColumns = tf.stack([x, tf.reverse(x)], 1);
    for (const q of [0, 0.123, 0.5, 1]) {
      const place = q * (x.size - 1);
      const around = inOrder.slice(Math.floor(place), Math.ceil(place) + 1);
      const exact = values.some(Number.isNaN) ? Number.NaN : quantileOf(around, place % 1);
      const expected = x.dtype === 'float64' ? exact : Math.fround(exact);
      assertClose(ag.quantile(x, q), [expected], 0, `${q} of ${label}`);
      assertClose(ag.quantile(twoColumns, q, { axis: 0 }), [expected, expected], 0, label);
    }
  });
});

test('a quantile between extremes neither overflows nor is NaN', () => {
  const median = (...values) => ag.item(ag.median(Float64Array.from(values)));
  assert.equal(median(-1.5e308, 1.5e308), 0);
  assert.equal(median(1e308, 1.5e308), 1.25e308);
  assert.equal(median(1, Infinity), Infinity);
  assert.equal(median(-Infinity, -Infinity), -Infinity);
  assert.equal(median(), Number.NaN);
});

test('the median filter, with small and large windows, and with those longer than the line', () => {
  forEachSignal([20, 9000], (x, values, label) => {
    for (const size of [5, 31, 33, 127, 129, 401]) {
      const y = ag.medianFilter(x, { size }).dataSync();
      const positions = tf.engine().runKernel('MedianFilterPositions', { x }, { size, axis: 0 });
      const places = positions.dataSync();
      assertClose(tf.gather(x, positions), y, 0, label);
      for (const i of [0, 1, x.size - 1, ...listOf(15, () => random.integer(0, x.size - 1))])
        assert.equal(
          places[i],
          medianPositionAt(values, size, i),
          `size ${size} at ${i}, ${label}`,
        );
    }
  });
});

test('the median filter down wide columns is that along the rows of the transpose', () => {
  for (const columns of [256, 257]) {
    const x = tf.randomUniform([40, columns], -1, 1, 'float32', 1);
    const alongRows = tf.transpose(ag.medianFilter(tf.transpose(x), { size: 7 }));
    assertSame(ag.medianFilter(x, { size: 7, axis: 0 }), [...alongRows.dataSync()]);
  }
});

test('peaks of long signals', () => {
  forEachSignal([3001], (x, values, label) => {
    for (const options of [{}, { height: 1, prominence: 2 }, { distance: 40, prominence: 1e-7 }])
      assertSame(ag.findPeaks(x, options), peaksOf(values, options), label);
  });
});

test('the distance between peaks holds across the runs that are sorted apart', () => {
  for (const trend of [0, 1, -1]) {
    const values = listOf(45_000, (i) => random.integer(0, 99) + trend * (i >> 3));
    const x = tf.tensor(values);
    assertSame(ag.findPeaks(x, { distance: 25 }), peaksOf(values, { distance: 25 }));
  }
});

test('they run in a stream', () => {
  const process = (x) => ag.sub(ag.medianFilter(ag.sort(x), { size: 3 }), ag.median(x));
  const stream = ag.createStream(process, { frameStep: 4 });
  const block = Float32Array.of(9, 1, 5, 3, 0, 0, 0, 0);
  stream.process([block], [block]);
  assert.deepEqual([...block.slice(stream.latency, stream.latency + 4)], [-3, -1, 1, 5]);
  stream.dispose();
});

test('bad arguments are refused by cause', () => {
  const x = tf.ones([2, 3]);
  for (const [call, cause] of [
    [() => ag.sort(tf.complex(x, x)), /Sort: dtype complex64 has no order/],
    [() => ag.argsort(x, { axis: 2 }), /Argsort: axis 2/],
    [() => ag.sort(1), /Sort: axis -1/],
    [() => ag.quantile(x, 50), /Quantile: q must be from 0 to 1, not 50/],
    [() => ag.quantile(x), /Quantile: q is missing/],
    [() => ag.median(x, { axis: [1, -1] }), /median: \[1,1\] repeats an axis/],
    [() => ag.medianFilter(x), /MedianFilter: size is missing/],
    [() => ag.medianFilter(x, { size: 4 }), /MedianFilter: size must be an odd/],
    [() => ag.medianFilter(x, { size: 2 ** 30 + 1 }), /MedianFilter: size .* limit/],
    [() => ag.findPeaks(x), /FindPeaks: x must have rank 1/],
    [() => ag.findPeaks([1], { distance: 0.5 }), /FindPeaks: distance must be at least 1/],
    [() => ag.findPeaks([1], { height: [1, 2] }), /FindPeaks: height must be a number/],
    [() => ag.findPeaks([1], { width: 3 }), /findPeaks: there is no option 'width'/],
  ])
    assert.throws(call, cause);
});
