// No public function drops an argument or an option in silence.
import assert from 'node:assert/strict';
import * as linalg from 'tfjs-backend-argand/linalg';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { assertHolds } from './support/files.mjs';

const FUNCTIONS = [ag, linalg]
  .flatMap(Object.entries)
  .filter(([name, value]) => typeof value === 'function' && name !== 'BackendWasm');

/** The message with which a call throws or rejects. */
async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    return error.message;
  }
}

test('every function refuses an argument too many, and shows how to call it', async () => {
  assert(FUNCTIONS.length > 140);
  for (const [name, f] of FUNCTIONS.filter(([name]) => name !== 'einsum')) {
    const message = await failureOf(() => f(...Array(6), 'extra'));
    const wanted = `^${name}: argument 7, 'extra', is one too many. Call it as ${name}\\(`;
    assert.match(message, new RegExp(wanted));
  }
  assert.throws(() => ag.round([1.234], 2), /round: argument 2, 2, .* round\(x\)\.$/);
  assert.throws(() => ag.abs([1], { n: 8 }), /argument 2, \{n\}, is one too many/);
  assert.throws(() => ag.ones([1], 'float64').round(2), /round: argument 2/);
  assertHolds(ag.round([1.5], undefined), 'float32', [1], [2]);
});

test('an unknown option is an Error that names it and the known ones', async () => {
  assert.throws(
    () => ag.butter(1, 0.5, { btype: 'highpass' }),
    /^Error: butter: there is no option 'btype'. Call it as butter\(order, cutoff, \{type, sampleRate\}\)\.$/,
  );
  assert.throws(() => ag.fft2(tf.ones([2, 2]), { s: [4, 4] }), /'s'.*\{shape, axes, norm\}/);
  assert.throws(() => ag.fft([1], Object.create({ length: 8 })), /no option 'length'/);
  assert.throws(() => linalg.svd([[1]], { full_matrices: false }), /'full_matrices'/);
  assert.throws(() => ag.compile((x) => x, { static: true }), /'static'.*\{strict\}/);
  assert.throws(() => ag.createStream((x) => x, { frameStep: 1, hop: 2 }), /'hop'.*frameStep/);
  await assert.rejects(ag.createAudioNode({}, ag.abs, { hop: 2 }), /'hop'.*frameStep/);
});

test('options in the wrong place are an Error that shows the right call', () => {
  const x = tf.ones([4, 4]);
  assert.throws(() => ag.irfft(x, 7), /irfft: .*not 7.*irfft\(x, \{n, axis, norm\}\)/);
  assert.throws(() => ag.fft(x, new Map([['n', 8]])), /must be an object, not a Map/);
  assert.throws(() => ag.fft2(x, [4, 4]), /fft2\(x, \{shape/);
  assert.throws(() => ag.convolve(x, [1], 'same'), /not 'same'.*\{mode, axes, method\}/);
  assert.throws(() => ag.matMul(x, x, true), /\{transposeA/);
  assert.throws(() => ag.stft(x, 4, 2), /\{frameLength/);
  for (const f of [ag.variance, ag.diff, ag.unwrap]) assert.throws(() => f(x, 0), /\{axis/);
  assert.throws(() => ag.fftshift(x, { axes: 0 }), /axes/);
  assert.throws(() => ag.roll(x, 1, { axis: 0 }), /roll: an axis must be a number/);
});

test('functions of one operand can be given to map, and those of two to reduce', () => {
  const x = tf.tensor([1, 5, 2, 9], [2, 2]);
  const { fft, rfft2, variance, diff, unwrap, exp, fftshift, hilbert, dct } = ag;
  for (const f of [fft, rfft2, variance, diff, unwrap, exp, fftshift, hilbert, dct]) {
    assert.deepEqual([x, x].map(f)[1].dataSync(), f(x).dataSync());
  }
  for (const f of [linalg.inv, linalg.norm]) {
    assert.deepEqual([x, x].map(f)[1].dataSync(), f(x).dataSync());
  }
  assertHolds([[1], [2, 3]].map(ag.tensor)[1], 'float32', [2], [2, 3]);
  assertHolds([x, x, x].reduce(ag.add), 'float32', [2, 2], [3, 15, 6, 27]);
  assertHolds(ag.clip(5, 0, [5]), 'float32', [1], [5]);
});

test('stft takes the options of istft, and with onesided false gives all bins', () => {
  const options = { frameLength: 4, frameStep: 4, window: 'boxcar', length: 3, onesided: false };
  const spectrum = ag.stft([1, 2, 3, 4], options);
  assert.deepEqual(spectrum.shape, [1, 4]);
  assert.deepEqual(
    Array.from(spectrum.dataSync(), (part) => part + 0),
    [10, 0, -2, 2, -2, 0, -2, -2],
  );
  assertHolds(ag.real(ag.istft(spectrum, options)), 'float32', [3], [1, 2, 3]);
  assert.equal(ag.stft(ag.ones([4], 'float64'), options).dtype, 'complex128');
  assert.throws(
    () => ag.stft(ag.ones([4], 'complex64'), { ...options, onesided: true }),
    /stft: .*complex signal cannot be onesided/,
  );
});

test('powerToDb refuses a spectrum, whose magnitudes are not its power', () => {
  assert.throws(() => ag.powerToDb(ag.fft([1, 2])), /powerToDb: .*complex.*abs2/);
});
