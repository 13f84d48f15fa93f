// What a stream tells its caller: reports and state. tests/cpp/program/stream_test.cpp has more rates.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { delayed, feed, signal } from './support/streams.mjs';

/** Plays `input` through a stream that passes it on, and calls `onReport(stream, frame)` for each pair. */
function playPairs(input, onReport) {
  const process = (x, gain) => ({ output: tf.mul(x, gain), report: { x } });
  const stream = ag.createStream(process, {
    frameStep: 2,
    state: [1],
    onReport: (_, frame) => onReport(stream, frame),
  });
  const block = [Float32Array.from(input)];
  let error;
  try {
    stream.process(block, block);
  } catch (thrown) {
    error = thrown;
  }
  stream.dispose();
  return { output: [...block[0]], error };
}

test('each frame is reported in order, in the arrays of its dtypes, while the heap grows', () => {
  const heard = [];
  const process = (x, count) => ({
    state: [ag.add(count, 1)],
    report: {
      count,
      isRising: tf.greater(x, 0),
      wide: ag.cast(x, 'float64'),
      turned: ag.mul(x, { re: 0, im: 1 }),
      none: tf.zeros([0]),
      unknown: tf.div(tf.sum(tf.sub(x, x)), 0),
    },
  });
  const onReport = (values, frame) => {
    heard.push([frame, structuredClone(values)]);
    if (frame === 1) tf.zeros([tf.memory().numBytesInWasmHeap / 4]).dispose();
  };
  const stream = ag.createStream(process, { frameStep: 2, state: [Int32Array.of(7)], onReport });
  assert.equal(stream.outputChannels, 0);
  stream.process([Float32Array.of(1, 2, 3)]);
  stream.process([Float32Array.of(4, 5, 6, 7)]);
  const expected = listOf(3, (k) => [
    k,
    {
      count: Int32Array.of(7 + k),
      isRising: Uint8Array.of(1, 1),
      wide: Float64Array.of(2 * k + 1, 2 * k + 2),
      turned: Float32Array.of(0, 2 * k + 1, 0, 2 * k + 2),
      none: new Float32Array(0),
      unknown: true,
    },
  ]);
  const withNan = ([k, values]) => [k, { ...values, unknown: Number.isNaN(values.unknown[0]) }];
  assert.deepEqual(heard.map(withNan), expected);
  assert.deepEqual(stream.getState(0), Int32Array.of(10));
  assert.throws(() => stream.getState(1), /getState: there is no state 1/);
  assert.throws(() => stream.process(signal(2), signal(2)), /gives no output/);
  stream.dispose();
});

test('onReport may set the state, reset the stream or dispose it', () => {
  const ones = listOf(8, () => 1);
  const raise = (stream, frame) => stream.setState(0, [frame + 2]);
  assert.deepEqual(playPairs(ones, raise).output, [0, 1, 1, 2, 2, 3, 3, 4]);

  const frames = [];
  const restartOnce = (stream, frame) => frames.push(frame) === 2 && stream.reset();
  assert.deepEqual(playPairs(ones, restartOnce).output, [0, 0, 0, 0, 0, 1, 1, 1]);
  assert.deepEqual(frames, [0, 1, 0, 1]);

  const disposed = playPairs(ones, (stream) => stream.dispose());
  assert.deepEqual(disposed, { output: ones.map(() => 0), error: undefined });
});

test('an error of onReport is thrown after the block, which loses nothing', () => {
  const frames = [];
  const { output, error } = playPairs([1, 2, 3, 4], (stream, frame) => {
    frames.push(frame);
    stream.process(signal(2), signal(2));
  });
  assert.match(error.message, /onReport cannot call process/);
  assert.deepEqual({ output, frames }, { output: [0, 1, 2, 3], frames: [0, 1] });
});

test('a stream that only listens may have frames that could not be put together again', () => {
  const spectra = [];
  const framing = { frameLength: 32, frameStep: 32 };
  const onReport = ({ z }) => spectra.push(...z);
  const stream = ag.createStream((z) => ({ report: { z } }), { ...framing, onReport });
  feed(stream, signal(320), 50);
  assertClose(spectra, ag.stft(signal(320)[0], framing).dataSync(), 1e-5);
  stream.dispose();
});

test('the output may have fewer or more channels than the input, at any rate', () => {
  const inputs = signal(3000, 2);
  for (const mix of [[[1, -1]], listOf(3, (c) => [c, 1])]) {
    const options = { domain: 'time', frameLength: 48, frameStep: 24, window: 'hann', channels: 2 };
    const rates = { sampleRate: 16000, hostRate: 44100 };
    const stream = ag.createStream((x) => tf.matMul(mix, x), { ...options, ...rates });
    assert.equal(stream.outputChannels, mix.length);
    const slow = ag.resample(ag.matMul(mix, inputs), { from: 44100, to: 16000 });
    const expected = ag.resample(slow, { from: 16000, to: 44100 }).arraySync();
    for (const [c, row] of feed(stream, inputs, 128).entries())
      assertClose(row, delayed(expected[c].slice(0, 3000), stream.latency), 1e-5);
    stream.dispose();
  }
});

test('an infinite output fails its frame, where converting the rate would make NaN of it', () => {
  const options = { frameStep: 100, sampleRate: 8000, hostRate: 16000 };
  const stream = ag.createStream((x) => tf.div(x, 0), options);
  assert.throws(() => feed(stream, signal(1000), 128), /left NaN in the output/);
  stream.dispose();
});
