// The features of music, interp and the option axis; fixtures/music.py has the pairs of calls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { checkGradients, complexOf, realOf, spacedOf } from './support/slopes.mjs';

const FIXTURE = ag.decodeNpz(readFileSync(new URL('fixtures/music.npz', import.meta.url)));
const CASES = JSON.parse(FIXTURE.cases.dataSync()[0]);
const SINGLE = { float64: 'float32', complex128: 'complex64' };
const sampleRate = 16000;
const VOICE = { sampleRate, lowHz: 60, highHz: 1000, center: false };

const tone = (hz, length = 4096, rate = sampleRate) =>
  ag.sin(ag.mul(ag.arange(0, length, 1, 'float64'), (2 * Math.PI * hz) / rate));

for (const [i, { expression, inputs, results }] of CASES.entries()) {
  test(`${i}: ${expression}`, (context) => {
    context.mock.method(console, 'warn', () => {});
    const call = new Function('ag', ...Object.keys(inputs), `return [ag.${expression}].flat()`);
    const f = (...args) => call(ag, ...args);
    for (const [dtypeOf, tolerance] of [
      [(x) => x.dtype, 1e-11],
      [(x) => SINGLE[x.dtype], 1e-5],
    ]) {
      const args = Object.values(inputs).map((name) =>
        ag.cast(FIXTURE[name], dtypeOf(FIXTURE[name])),
      );
      const compiled = ag.compile(f, { strict: true });
      for (const run of [f, compiled, compiled, compiled]) {
        const ys = run(...args);
        for (const [k, expected] of results.map((name) => FIXTURE[name]).entries())
          assertTensor(ys[k], dtypeOf(expected), expected.shape, expected, tolerance);
      }
      compiled.dispose();
    }
  });
}

test('yin finds the pitch at any level and offset', () => {
  for (const [dtype, gain, offset] of [
    ['float32', 1e-40, 0],
    ['float32', 1e-20, 0],
    ['float32', 3e38, 0],
    ['float32', 1, 3],
    ['float32', 1e-4, 0.5],
    ['float32', 10, -32000],
    ['float64', 1e-300, 0],
    ['float64', 1e300, 1e307],
    ['int32', 30000, 0],
  ]) {
    for (const hz of [110, 441.5]) {
      const x = ag.cast(ag.add(ag.mul(tone(hz), gain), offset), dtype);
      const [found, label] = [ag.yin(x, VOICE), `${dtype} ${gain} ${offset}`];
      assertClose(found, ag.yin(tone(hz), VOICE), 3e-4, label);
      // The method itself is a few cents out, because a shift moves samples out of the frame.
      assertClose(found, new Array(5).fill(hz), 3e-3, label);
    }
  }
});

test('yin in float32 is within a cent of float64 for a low note at a high rate', () => {
  const x = tone(27.5, 2 ** 15, 96000);
  const options = { sampleRate: 96000, lowHz: 25, highHz: 4000, frameLength: 2 ** 14 };
  assertClose(ag.yin(ag.cast(x, 'float32'), options), ag.yin(x, options), 5e-4);
});

test('yin gives the highest pitch for silence and for a constant', () => {
  for (const value of [0, 0.1, -1e30])
    assertClose(ag.yin(tf.fill([2048], value), VOICE), [VOICE.highHz]);
});

test('the masks of hpss do not depend on the level', () => {
  const x = ag.round(ag.mul(ag.abs(realOf(12, 9)), 15));
  for (const options of [{}, { margin: 8 }, { power: 40 }, { power: Number.POSITIVE_INFINITY }]) {
    const parts = (gain) =>
      ag.hpss(ag.mul(x, gain), { size: 5, ...options }).map((y) => ag.div(y, gain));
    for (const gain of [2 ** -130, 2 ** 124])
      assertClose(tf.stack(parts(gain)), tf.stack(parts(1)), 1e-6, `${gain}`);
  }
});

test('stretches of long signals and of large batches join without a seam', () => {
  // Under the tape a function takes its input at once.
  const atOnce = (f, x) => {
    let values;
    tf.grad((given) => {
      const y = f(given);
      values = y.dataSync();
      return tf.sum(given);
    })(x);
    return values;
  };
  const points = ag.linspace(-1, 1, 50);
  for (const [f, ...shapes] of [
    [(x) => tf.stack(ag.hpss(ag.abs(x), { size: 9 })), [2, 1400, 400], [70, 40, 100]],
    [(x) => ag.chroma(x, { sampleRate, padMode: 'reflect' }), [2, 140000], [5, 6, 3000]],
    [(x) => ag.yin(x, { ...VOICE, center: true }), [2, 140000], [5, 6, 3000]],
    [(x) => ag.interp(x, points, ag.polar(1, points)), [3, 40000]],
  ]) {
    for (const shape of shapes) {
      const x = ag.cast(realOf(...shape), 'float64');
      assertClose(f(x), atOnce(f, x), 1e-10, `${f} of ${shape}`);
    }
  }
});

test('empty batches give empty results', () => {
  const x = tf.zeros([0, 4096]);
  assert.deepEqual(ag.chroma(x, { sampleRate }).shape, [0, 9, 12]);
  assert.deepEqual(ag.onsetStrength(x, { sampleRate }).shape, [0, 9]);
  assert.deepEqual(ag.yin(x, VOICE).shape, [0, 5]);
  assert.deepEqual(ag.hpss(x)[1].shape, [0, 4096]);
});

test('interp keeps the digits of plain numbers, and gives integers float32', () => {
  assertTensor(ag.interp([1e9 + 1], [1e9, 1e9 + 4], [0, 1]), 'float32', [1], [0.25]);
  assertTensor(
    ag.interp(tf.range(0, 3, 1, 'int32'), [0, 2], Int32Array.of(0, 1)),
    'float32',
    [3],
    [0, 0.5, 1],
  );
});

test('resample along an axis is that of the transposed signal', () => {
  const [x, rates] = [realOf(40, 3), { from: 3, to: 2 }];
  const expected = tf.transpose(ag.resample(tf.transpose(x), rates));
  assertTensor(ag.resample(x, { ...rates, axis: 0 }), 'float32', [27, 3], expected, 0);
});

test('the gradients are the slopes', () => {
  const framing = { sampleRate: 800, frameLength: 16, frameStep: 8 };
  const noisy = ag.cast(ag.add(tone(130, 40, 800), ag.mul(realOf(40), 0.1)), 'float32');
  checkGradients((x) => ag.chroma(x, { ...framing, padMode: 'reflect' }), [realOf(2, 20)]);
  checkGradients((x) => ag.onsetStrength(x, { ...framing, bands: 3 }), [realOf(40)]);
  checkGradients(
    (x) => ag.yin(x, { ...framing, frameLength: 24, lowHz: 80, highHz: 300 }),
    [noisy],
  );
  checkGradients((x) => tf.stack(ag.hpss(x, { size: 3, margin: [1, 2] })), [complexOf(4, 5)]);
  checkGradients((x) => ag.hpss(x, { size: 3 })[0], [ag.add(spacedOf(4, 5), 1)]);
  checkGradients(ag.interp, [spacedOf(4, 5), tf.tensor([-0.5, 0, 0.125, 0.25]), complexOf(4)]);
  checkGradients(
    (x, state) => ag.lfilter([1], [2, 1], x, { state, axis: 0 })[0],
    [realOf(5, 2), realOf(1, 2)],
  );
});

test('silence has a finite gradient', () => {
  for (const f of [
    (x) => ag.chroma(x, { sampleRate }),
    (x) => ag.onsetStrength(x, { sampleRate }),
    (x) => ag.yin(x, VOICE),
    (x) => ag.hpss(tf.reshape(x, [64, 64]))[0],
    (x) => ag.hpss(tf.reshape(x, [64, 64]), { power: 0.5 })[0],
  ])
    assert(
      tf
        .grad(f)(tf.zeros([4096]))
        .dataSync()
        .every(Number.isFinite),
      `${f}`,
    );
});

test('the functions run in a stream', () => {
  const analyse = (x) => ({
    pitch: ag.yin(x, VOICE),
    chroma: ag.chroma(x, { sampleRate }),
    onsets: ag.onsetStrength(x, { sampleRate }),
    harmonic: ag.hpss(ag.stft(x, { frameLength: 64, frameStep: 64 }))[0],
    shaped: ag.interp(x, [-1, 0, 1], [0, 0, 2]),
  });
  const x = ag.cast(tone(220, 2048), 'float32');
  const expected = analyse(tf.reshape(x, [1, -1]));
  let reports = 0;
  const onReport = (values) => {
    for (const name in expected) assertClose(values[name], expected[name], 1e-6, name);
    reports++;
  };
  const stream = ag.createStream((block) => ({ report: analyse(block) }), {
    frameStep: 2048,
    onReport,
  });
  stream.process([x.dataSync()]);
  stream.dispose();
  assert.equal(reports, 1);
});

test('bad values are refused, at a replay too', () => {
  const good = tf.range(0, 4096);
  const notFinite = [Number.NaN, Number.NEGATIVE_INFINITY];
  for (const [f, values, message] of [
    [(x) => ag.chroma(x, { sampleRate }), notFinite, /^Error: chroma: .*not finite/],
    [(x) => ag.onsetStrength(x, { sampleRate }), notFinite, /^Error: onsetStrength: .*not finite/],
    [(x) => ag.yin(x, VOICE), notFinite, /^Error: yin: .*not finite/],
    [(x) => ag.hpss(tf.reshape(x, [64, 64]))[1], [-1], /^Error: hpss: .*non-negative/],
    [(x) => ag.interp([1], x, x), [0, Number.NaN], /^Error: interp: xp must be increasing/],
  ]) {
    const compiled = ag.compile(f, { strict: true });
    for (let call = 0; call < 3; call++) compiled(good);
    for (const value of values) {
      const bad = tf.tensor(good.dataSync().with(2000, value));
      for (const run of [f, compiled]) assert.throws(() => run(bad), message);
    }
    assertClose(compiled(good), f(good));
    compiled.dispose();
  }
});

test('bad shapes and options are refused by their cause', () => {
  const [x, matrix] = [tf.ones([4096]), tf.ones([5, 3])];
  for (const [call, message] of [
    [() => ag.chroma(x), /chroma: sampleRate/],
    [() => ag.chroma(x, { sampleRate, tuning: null }), /chroma: tuning/],
    [() => ag.chroma(x, { sampleRate, frameStep: 0 }), /chroma: frameStep/],
    [() => ag.chroma(x, { sampleRate, padMode: 'edge' }), /chroma: padMode/],
    [() => ag.chroma(ag.fft(x), { sampleRate }), /chroma: needs a real signal/],
    [() => ag.chroma([1], { sampleRate, center: false }), /chroma: .*shorter than a frame/],
    [() => ag.chroma([], { sampleRate }), /chroma: .*no samples/],
    [
      () => ag.lfilter([1], [1, 1], matrix, { axis: 0, state: matrix }),
      /\[3,1\].*axis 0 is swapped/,
    ],
    [() => ag.onsetStrength(x), /sampleRate/],
    [() => ag.mfcc(x, { sampleRate, topDb: -1 }), /mfcc: topDb/],
    [() => ag.yin(x, { sampleRate }), /yin: lowHz must be a positive/],
    [() => ag.yin(x, { ...VOICE, highHz: 8001 }), /yin: highHz.*Nyquist/],
    [() => ag.yin(x, { ...VOICE, lowHz: 1000 }), /yin: lowHz.*less than highHz/],
    [() => ag.yin(x, { ...VOICE, frameLength: 256 }), /yin: lowHz.*too low for a frame/],
    [() => ag.yin(x, { ...VOICE, threshold: '1' }), /yin: threshold/],
    [() => ag.yin([1], VOICE), /yin: .*shorter than a frame/],
    [() => ag.yin(1, VOICE), /yin: .*one axis/],
    [() => ag.hpss(x), /hpss: .*frames, bins/],
    [() => ag.hpss(matrix, { margin: [1, 0.5] }), /hpss: margin must be at least 1/],
    [() => ag.hpss(matrix, { power: 0 }), /hpss: power/],
    [() => ag.hpss(matrix, { size: 4 }), /hpss: size must be odd/],
    [() => ag.interp(x, [], []), /interp: .*empty/],
    [() => ag.interp(x, [1, 2], [1]), /interp: .*same length/],
    [() => ag.interp(ag.fft(x), [1], [1]), /interp: x cannot have dtype complex64/],
    [() => ag.hilbert(matrix, { axis: 2 }), /hilbert: axis 2 is out of range/],
    [() => ag.lfilter([1], [1, 1], matrix, { axis: 0, state: [0] }), /lfilter: a state of shape/],
  ])
    assert.throws(call, message);
});

test('yin warns of a frame that holds fewer than two periods', (context) => {
  const warn = context.mock.method(console, 'warn', () => {});
  ag.yin(tone(440), { ...VOICE, frameLength: 400 });
  assert.match(warn.mock.calls[0].arguments[0], /fewer than two periods.*frameLength to 534/);
});
