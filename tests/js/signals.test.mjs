// The signal functions against SciPy and librosa; fixtures/signals.py has the pairs of calls.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';

const FIXTURE = ag.decodeNpz(readFileSync(new URL('fixtures/signals.npz', import.meta.url)));
const SINGLE = { float64: 'float32', complex128: 'complex64' };

/** The warnings that `work` prints. */
function warningsOf(context, work) {
  const warn = context.mock.method(console, 'warn', () => {});
  work();
  warn.mock.restore();
  return warn.mock.calls.map((call) => call.arguments[0]).join('\n');
}

for (const [i, { expression, inputs, results }] of JSON.parse(
  FIXTURE.cases.dataSync()[0],
).entries()) {
  const call = new Function('tf', 'ag', ...inputs, `return [ag.${expression}].flat()`);
  const expected = listOf(results, (k) => FIXTURE[`${i} ${k}`]);
  // Coefficients stay double, and are constants of a compiled function.
  const isSignal = (name) => !['sos', 'a', 'b'].includes(name);

  function check(dtypeOf, tolerance) {
    const given = inputs.map((name) => FIXTURE[`${i} ${name}`]);
    const signals = given.map((x, k) => (isSignal(inputs[k]) ? ag.cast(x, dtypeOf(x)) : null));
    const f = (...args) => call(tf, ag, ...args.map((x, k) => x ?? given[k]));
    const compiled = ag.compile(f, { strict: true });
    for (const run of [f, compiled, compiled, compiled]) {
      for (const [k, y] of run(...signals).entries())
        assertTensor(y, dtypeOf(expected[k]), expected[k].shape, expected[k], tolerance);
    }
    compiled.dispose();
  }

  test(`${i}: ${expression}`, (context) => {
    warningsOf(context, () => {
      check((x) => x.dtype, 1e-12);
      if (inputs.length > 0) check((x) => SINGLE[x.dtype], 3e-6);
    });
  });
}

test('bad input is refused by its cause', () => {
  const x = tf.ones([100]);
  const sos = ag.butter(4, 0.2);
  for (const [call, message] of [
    [() => ag.getWindow('han', 8), /window.*'hann'.*han/],
    [() => ag.getWindow('kaiser', 8), /needs beta/],
    [() => ag.stft(x, { frameLength: 8, frameStep: 2, padMode: 'edge' }), /padMode/],
    [
      () => ag.stft(x, { frameLength: 8, frameStep: 2, fftLength: 4, windowAlign: 'center' }),
      /stft: fftLength/,
    ],
    [() => ag.istft(ag.fft(tf.ones([3, 8])), { frameLength: 8, frameStep: 2 }), /onesided: false/],
    [() => ag.frame(x, { frameLength: 101, frameStep: 1 }), /frame: .*too short/],
    [() => ag.melFilterbank({ fftLength: 64 }), /sampleRate/],
    [() => ag.melFilterbank({ sampleRate: 8000, fftLength: 64, lowHz: 5000 }), /lowHz/],
    [() => ag.melFilterbank({ sampleRate: 8000, fftLength: 64, bands: 1e9 }), /bands must be/],
    [() => ag.melSpectrogram(ag.fft(x), { sampleRate: 8000 }), /needs a real signal/],
    [() => ag.melSpectrogram(x, { sampleRate: 8000, center: false }), /shorter than a frame/],
    [() => ag.powerToDb(x, { floor: 0 }), /powerToDb: floor/],
    [() => ag.powerToDb(x, { topDb: -1 }), /powerToDb: topDb/],
    [() => ag.dct(x, { type: 5 }), /dct: type/],
    [() => ag.dct([1], { type: 1 }), /dct: the length for type 1/],
    [() => ag.hilbert(ag.fft(x)), /hilbert: needs a real signal/],
    [() => ag.welch(x, { window: tf.ones([200]) }), /welch: .*shorter than a frame/],
    [() => ag.convolve(x, x, { axes: [0, 0] }), /convolve: axes/],
    [() => ag.resample(x, { from: 44100.5, to: 16000 }), /from/],
    [() => ag.resample(x, { from: 0, to: 16000 }), /must be positive/],
    [() => ag.resample(x, { from: 1, to: 2 ** 31 - 1 }), /Resample: /],
    [() => ag.upfirdn([], x), /taps must be a vector/],
    [() => ag.upfirdn([1], x, { up: 2 ** 21 }), /up and down must be/],
    [() => ag.firwin(9, 1), /firwin: .*Nyquist/],
    [() => ag.firwin(8, 0.5, { passZero: false }), /firwin: .*odd length/],
    [() => ag.firwin(2, 0.3, { window: 'hann' }), /firwin: .*gain is 0/],
    [() => ag.firwin(9, [0.5, 0.2]), /firwin: .*increasing/],
    [() => ag.butter(4, 9000, { sampleRate: 16000 }), /butter: .*Nyquist frequency of 8000/],
    [() => ag.butter(4, 0.2, { type: 'bandpass' }), /butter: .*two cut-offs/],
    [() => ag.butter(1000, 0.2), /butter: order must be at most/],
    [() => ag.sosfilt(ag.mul(sos, 2), x), /must be all ones/],
    [() => ag.sosfilt(sos, x, { state: tf.zeros([2]) }), /state/],
    [() => ag.sosfiltfilt(sos, tf.ones([15])), /sosfiltfilt: .*padding of 15/],
    [() => ag.lfilter([1], [0, 1], x), /a\[0\] must not be zero/],
  ]) {
    assert.throws(call, message, `${call}`);
  }
});

test('what librosa and SciPy warn of gets one warning', (context) => {
  const x = tf.ones([100]);
  const crowded = () => ag.melFilterbank({ sampleRate: 16000, fftLength: 48 });
  assert.match(warningsOf(context, crowded), /mel bands are empty/);
  assert.equal(warningsOf(context, crowded), '');
  assert.match(
    warningsOf(context, () => ag.mfcc(x, { sampleRate: 16000 })),
    /shorter than a frame/,
  );
});

test('nextFastLength is near, smooth and its own answer', () => {
  const withoutSmallFactors = (n) => {
    const factor = [2, 3, 5].find((p) => n % p === 0);
    return factor ? withoutSmallFactors(n / factor) : n;
  };
  for (const n of [...listOf(3000, (i) => i + 1), 44101, 1e6 + 3, 2 ** 31 + 1]) {
    const fast = ag.nextFastLength(n);
    assert(fast >= n && fast <= Math.max(32, 1.25 * n), `${n} gives ${fast}`);
    assert.deepEqual([withoutSmallFactors(fast), ag.nextFastLength(fast)], [1, fast]);
  }
});

test('in a convolution along two axes, a NaN reaches only the outputs that it touches', () => {
  const image = ag.tensor(
    listOf(90 * 90, (i) => (i === 40 * 90 + 50 ? Number.NaN : 0.5)),
    [90, 90],
  );
  const blurred = ag.convolve(image, tf.ones([31, 21]), { axes: [0, 1] });
  const touched = tf.pad(tf.ones([31, 21]), [
    [40, 49],
    [50, 39],
  ]);
  assertClose(ag.isNaN(blurred), touched, 0);
});

const RATES = [
  [44100, 16000],
  [48000, 16000],
  [48000, 44100],
  [16000, 48000],
  [8000, 44100],
  [22050, 22051],
  [44101, 16000],
  [16000, 47999],
  [2400000, 48000],
  [1000003, 1009],
  [7, 1000],
  [50021, 10],
];

/** Resamples a complex tone, and gives its middle, as its ratio to the same tone at the new rate. */
function response(from, to, hz, dtype) {
  const lower = Math.min(from, to);
  const tone = (rate, length) =>
    ag.polar(1, ag.mul(ag.arange(0, length, 1, 'float64'), (2 * Math.PI * hz) / rate));
  const signal = ag.cast(tone(from, Math.ceil((400 * from) / lower)), dtype);
  const y = ag.resample(signal, { from, to });
  assert.deepEqual([y.dtype, y.shape], [dtype, [Math.ceil((signal.size * to) / from)]]);
  return tf.slice(ag.div(y, tone(to, y.size)), Math.floor(0.4 * y.size), Math.floor(0.2 * y.size));
}

for (const [from, to] of RATES) {
  test(`resample from ${from} to ${to} is flat, has no delay, and stops what would alias`, () => {
    const nyquist = Math.min(from, to) / 2;
    const largest = (z) => ag.item(tf.max(ag.abs(z)));
    for (const dtype of from / to > 100 ? ['complex64'] : ['complex64', 'complex128']) {
      for (const fraction of [0, 0.31, -0.77, 0.9]) {
        const error = tf.tidy(() =>
          largest(ag.sub(response(from, to, fraction * nyquist, dtype), 1)),
        );
        assert(error < 10 ** (0.001 / 20) - 1, `${error} at ${fraction} of Nyquist`);
      }
      for (const hz of [1.0001 * nyquist, 1.05 * nyquist, 1.9 * nyquist, 0.49 * from]) {
        if (hz <= nyquist || hz >= from / 2) continue;
        const leak = tf.tidy(() => largest(response(from, to, hz, dtype)));
        assert(leak < 1e-5, `${leak} at ${hz} Hz`);
      }
    }
  });
}

test('resample takes zeros beyond both ends, whatever the blocks are', () => {
  const x = ag.sin(ag.square(ag.arange(0, 30011, 1, 'float64')));
  for (const [from, to] of [
    [3, 2],
    [147, 160],
    [441, 160],
  ]) {
    const y = ag.resample(x, { from, to });
    const padded = ag.resample(tf.pad(x, [[7 * from, 999]]), { from, to });
    assertClose(tf.slice(padded, 7 * to, y.size), y, 1e-12);
  }
  assertClose(ag.resample(x, { from: 8000, to: 8000 }), x, 0);
  assert.deepEqual(ag.resample(tf.zeros([2, 0]), { from: 2, to: 3 }).shape, [2, 0]);
});

test('sosfilt in pieces gives the bits of sosfilt at once', () => {
  const sos = ag.butter(7, [0.1, 0.2], { type: 'bandpass' });
  const x = ag.sin(ag.square(tf.reshape(ag.arange(3 * 5000), [3, 5000])));
  let state = ag.zeros([7, 3, 2], 'float64');
  const pieces = tf.split(x, [1, 2, 997, 4000], 1).map((piece) => {
    const [y, next] = ag.sosfilt(sos, piece, { state });
    state = next;
    return y;
  });
  assertClose(tf.concat(pieces, 1), ag.sosfilt(sos, x), 0);
});

test('a decaying tail ends in zeros, and does not linger among the subnormal numbers', () => {
  const impulse = ag.cast(tf.oneHot(0, 200000), 'float64');
  const tails = [
    ag.sosfilt(ag.butter(4, 0.05), impulse),
    ag.lfilter([1], [1, -0.9, 0.1, -0.1], impulse),
  ];
  for (const tail of tails) {
    const values = tail.dataSync();
    assert.equal(Math.abs(values.at(-1)), 0);
    assert(values.filter((value) => value !== 0 && Math.abs(value) < 2 ** -1022).length < 1000);
  }
});

/** A function that the guide defines. */
function recipeOf(name) {
  const guide = readFileSync(new URL('../../docs/signals.md', import.meta.url), 'utf8');
  const [source] = guide.match(new RegExp(`^function ${name}.*?^}`, 'ms'));
  return new Function('tf', 'ag', `return ${source}`)(tf, ag);
}

test("the guide's recipe gives Whisper's features", () => {
  // The recording of signals.py, with a tone that cancels between the channels.
  const time = ag.arange(0, 11025, 1, 'float64').div(44100);
  const tones = listOf(120, (i) => i + 1).map((k) =>
    ag.sin(time.mul(2 * Math.PI * (41 * k + 0.13 * k * k)).add(k * k)),
  );
  const sound = tf
    .addN(tones)
    .mul(0.01)
    .mul(ag.sin(time.mul(4 * Math.PI)).pow(4));
  const side = ag.sin(time.mul(9000));
  const stereo = ag.cast(tf.stack([sound.add(side), sound.sub(side)]), 'float32');
  assertTensor(recipeOf('whisperFeatures')(stereo), 'float32', [80, 3000], FIXTURE.whisper, 1e-3);
});

test("the guide's recipe gives Kaldi's features", () => {
  const features = recipeOf('kaldiFeatures')(FIXTURE['kaldi input']);
  assertTensor(features, 'float32', FIXTURE.kaldi.shape, FIXTURE.kaldi, 1e-5);
});
