// Streams beside plain loops and the whole-signal transforms. tests/cpp/program/stream_test.cpp has more framings.
import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';
import { assertNoGarbage } from './support/garbage.mjs';
import { delayed, feed, signal, testStream } from './support/streams.mjs';

const FRAMING = { frameLength: 64, frameStep: 16 };

const smooth = (spectrum, before) => {
  const next = ag.add(ag.mul(before, 0.5), spectrum);
  return [next, next];
};

for (const blockLength of [1, 50, 3000]) {
  testStream(
    `a recurrence on spectra equals that on the whole stft, in blocks of ${blockLength}`,
    () =>
      ag.createStream(smooth, { ...FRAMING, channels: 2, state: [ag.zeros([2, 33], 'complex64')] }),
    (stream) => {
      const inputs = signal(2400, 2);
      const lead = FRAMING.frameLength - FRAMING.frameStep;
      const padded = tf.pad(ag.tensor(inputs), [
        [0, 0],
        [lead, 64],
      ]);
      let state = ag.zeros([2, 33], 'complex64');
      const frames = tf.unstack(ag.stft(padded, FRAMING), 1).map((frame) => {
        [state] = smooth(frame, state);
        return state;
      });
      const whole = ag.istft(tf.stack(frames, 1), FRAMING).arraySync();
      for (const [c, row] of feed(stream, inputs, blockLength).entries())
        assertClose(row, delayed(whole[c].slice(lead, lead + 2400), stream.latency), 1e-5);
    },
  );
}

testStream(
  'a state may be of any dtype, is set from the next frame on, and stays if it is not returned',
  () =>
    ag.createStream(
      (x, gain, count, turn) =>
        ag.cast(ag.mul(ag.mul(ag.mul(x, gain), count), ag.imag(turn)), 'float32'),
      {
        frameStep: 2,
        state: [new Float64Array([0.5]), tf.tensor([3], [1], 'int32'), { re: 0, im: 1 }],
      },
    ),
  (stream) => {
    const next = () => [...feed(stream, [new Float32Array([1, 1, 1, 1])], 4)[0]];
    assert.deepEqual(next(), [0, 1.5, 1.5, 1.5]);
    stream.setState(0, [2]);
    assert.deepEqual(next(), [1.5, 6, 6, 6]);
    stream.setState(1, new Int16Array([-1]));
    stream.setState(2, [{ re: 7, im: 4 }]);
    assert.deepEqual(next(), [6, -8, -8, -8]);
    stream.reset();
    assert.deepEqual(next(), [0, 1.5, 1.5, 1.5]);

    assert.throws(() => stream.setState(3, [1]), /setState: there is no state 3/);
    assert.throws(() => stream.setState(0, [1, 2]), /needs 1 numbers, not 2/);
    assert.throws(() => stream.setState(0, { re: 1, im: 1 }), /cannot hold complex/);
    assert.throws(() => stream.setState(0, tf.ones([1])), /not a tensor/);
  },
);

test('a stream keeps the values that its variables had, and survives a growing heap', () => {
  const gain = tf.variable(tf.scalar(2));
  const stream = ag.createStream((z) => ag.mul(z, gain), { ...FRAMING, window: 'hamming' });
  gain.assign(tf.scalar(5));
  gain.dispose();
  tf.zeros([tf.memory().numBytesInWasmHeap / 4]).dispose();
  const [input] = signal(400);
  const doubled = input.map((value) => 2 * value);
  assertClose(feed(stream, [input], 128)[0], delayed(doubled, stream.latency), 1e-5);
  stream.dispose();
  assert.throws(() => stream.process([input], [input]), /stream: it is disposed/);
});

testStream(
  'kernels still work after a stream whose recording is longer than any message so far',
  () => {
    const chain = (x) => Array.from({ length: 2000 }).reduce((y) => tf.add(y, 1), x);
    return ag.createStream(chain, { frameStep: 1 });
  },
  (stream) => {
    assertClose(feed(stream, [new Float32Array([1, 2])], 2)[0], [2001, 2002], 0);
    assertClose(tf.add([1, 2], 3), [4, 5], 0);
  },
);

testStream(
  'a kernel that fails gives silence and its Error, and the stream can go on',
  () =>
    ag.createStream((x, index) => tf.mul(x, tf.gather([2, 3], index)), {
      frameStep: 1,
      state: [tf.tensor([0], [1], 'int32')],
    }),
  (stream) => {
    const block = [new Float32Array([1, 1])];
    stream.setState(0, [2]);
    assert.throws(() => stream.process(block, block), /GatherV2: the index value 2/);
    assertClose(block[0], [0, 0], 0);
    stream.setState(0, [1]);
    assertClose(
      feed(stream, signal(8), 8)[0],
      signal(8)[0].map((value) => 3 * value),
    );
  },
);

for (const framing of [
  { frameLength: 64, frameStep: 64, window: 'boxcar' },
  { frameLength: 64, frameStep: 56 },
  { frameLength: 64, frameStep: 8, fftLength: 32 },
]) {
  testStream(
    `frames that can be put together again give back the signal: ${JSON.stringify(framing)}`,
    () => ag.createStream((z) => z, framing),
    (stream) => {
      const [input] = signal(400);
      assertClose(feed(stream, [input], 50)[0], delayed(input, stream.latency), 1e-4);
    },
  );
}

testStream(
  'an input sample that is not finite counts as 0',
  () => ag.createStream(smooth, { ...FRAMING, state: [ag.zeros([1, 33], 'complex64')] }),
  (stream) => {
    const withBad = (values) => [signal(400)[0].map((value, i) => values[i - 100] ?? value)];
    const spoiled = feed(stream, withBad([NaN, Infinity, -Infinity]), 128);
    stream.reset();
    assert.deepEqual(spoiled, feed(stream, withBad([0, 0, 0]), 128));
  },
);

for (const dtype of ['float32', 'float64', 'complex64']) {
  const unit = dtype === 'complex64' ? { re: 0, im: 1 } : 1;
  const count = (x, total) => [
    ag.cast(ag.add(ag.abs(total), ag.sqrt(ag.add(x, 1))), 'float32'),
    ag.add(total, ag.mul(ag.div(x, x), unit)),
  ];
  testStream(
    `a frame that leaves NaN in the output or in a ${dtype} state fails, and the state is kept`,
    () => ag.createStream(count, { frameStep: 1, state: [ag.zeros([1, 1], dtype)] }),
    (stream) => {
      const next = (sample) => feed(stream, [Float32Array.of(sample)], 1)[0][0];
      assert.equal(next(3), 2);
      assert.throws(() => next(0), /stream: the function left NaN in state 0/);
      assert.throws(() => next(-2), /stream: the function left NaN in the output/);
      assert.throws(() => stream.setState(0, dtype === 'complex64' ? [0, NaN] : [NaN]), /NaN/);
      assert.equal(next(3), 3);
    },
  );
}

test('what cannot run as a stream is refused by its cause, and changes nothing', () => {
  const total = tf.variable(tf.scalar(0));
  const assigning = (z) => {
    total.assign(tf.add(total, 1));
    return z;
  };
  const same = (z) => z;
  for (const [process, options, cause] of [
    [(z) => ag.mul(z, ag.abs(z).dataSync()[0]), {}, /reads values/],
    [(z) => ag.mul(z, tf.randomUniform([33])), {}, /random numbers/],
    [assigning, {}, /assigns the variable/],
    [(z) => ag.abs(z), {}, /output must be complex64 \[channels,33\], not float32 \[1,33\]/],
    [(z) => [z], { state: [[1]] }, /returns 0 state tensors, but the option state has 1/],
    [(z, a, b) => [z, a, tf.sum(b)], { state: [[1], [2]] }, /state 1 .*32 \[1\].*float32 \[\]/],
    [(z, a) => ({ output: z, state: a }), { state: [[1]] }, /state as an array, not as a tensor/],
    [(z) => ({ outputs: z }), {}, /\{output, state, report\}, not \{outputs\}/],
    [(z) => tf.slice(z, 0, 0), {}, /from 1 to 1024 channels, not 0/],
    [() => [], {}, /output must be/],
    [(z) => ({ report: z }), {}, /report must be an object of tensors/],
    [() => ({ report: { level: 3 } }), {}, /level of the report must be a tensor/],
    [same, { onReport() {} }, /onReport needs a function that returns a report/],
    [same, { onReport: true }, /onReport must be a function/],
    [same, { domain: 'samples' }, /domain must be one of/],
    [same, { domain: 'time', fftLength: 64 }, /has no fftLength/],
    [same, { domain: 'frequency', frameLength: undefined }, /need a frameLength/],
    [same, { sampleRate: 16000 }, /needs a hostRate/],
    [same, { sampleRate: 0.5, hostRate: 8 }, /sampleRate must be a whole number/],
    [same, { sampleRate: 1, hostRate: 48000 }, /more than a factor of 4096/],
    [same, { sampleRate: 2 ** 31, hostRate: 2 ** 30 }, /rates must be from 1 to/],
    [async (z) => z, {}, /not a Promise/],
    [same, { state: tf.ones([1]) }, /state must be an array/],
    [same, { state: [['text']] }, /state 0 cannot hold strings/],
    [same, { frameStep: 65 }, /frameStep must be at most 64/],
    [same, { frameStep: 64 }, /overlap too little.*smaller frameStep/],
    [same, { frameStep: 62 }, /overlap too little/],
    [same, { frameStep: 24, fftLength: 16 }, /overlap too little.*fftLength/],
    [same, { window: Array(64).fill(0) }, /overlap too little/],
    [same, { state: [[1, NaN]] }, /state 0 cannot hold NaN/],
    [same, { frameStep: undefined }, /frameStep must be a whole number/],
    [same, { frameLength: 2 ** 20 + 1 }, /frameLength must be at most/],
    [same, { channels: 0 }, /channels must be a whole number/],
    [same, { window: [1, 2] }, /window must be 64 real values/],
    [same, { frameLength: undefined, window: 'hann' }, /need a frameLength/],
    [undefined, {}, /needs a function/],
  ]) {
    assert.throws(
      () => ag.createStream(process, { ...FRAMING, ...options }),
      ({ message }) => message.startsWith('createStream: ') && cause.test(message),
    );
  }
  assert.equal(ag.item(total), 0);
  total.dispose();
});

testStream(
  'blocks of the wrong kind are refused',
  () => ag.createStream((z) => z, { ...FRAMING, channels: 2 }),
  (stream) => {
    assert.throws(() => stream.process(signal(8), signal(8)), /an array of 2 Float32Arrays/);
    assert.throws(() => stream.process(signal(8, 2), signal(9, 2)), /one length, not 8 and 9/);
    const integers = [new Int16Array(8), new Int16Array(8)];
    assert.throws(() => stream.process(signal(8, 2), integers), /outputs must be Float32Arrays/);
  },
);

test('a function that keeps its result for the next frame is refused', () => {
  let last = tf.zeros([1, 4]);
  const keeping = (x) => {
    last = tf.add(x, last);
    return last;
  };
  assert.throws(() => ag.createStream(keeping, { frameStep: 4 }), /Add: the tensor is disposed/);
});

test('a layer may draw its weights in the first run', () => {
  let weights;
  const stream = ag.createStream(
    (x) => {
      weights ??= tf.variable(tf.randomUniform([1]));
      return tf.mul(x, weights);
    },
    { frameStep: 1 },
  );
  assertClose(feed(stream, [Float32Array.of(1)], 1)[0], weights.dataSync(), 0);
  stream.dispose();
  weights.dispose();
});

const smoothAndReport = (spectrum, before) => {
  const [output, next] = smooth(spectrum, before);
  return { output, state: [next], report: { next } };
};

for (const [name, more] of Object.entries({
  blocks: {},
  'blocks at another rate, with reports,': { sampleRate: 16000, hostRate: 44100, onReport() {} },
})) {
  const options = () => ({ ...FRAMING, ...more, state: [ag.zeros([1, 33], 'complex64')] });
  testStream(
    `${name} leave no garbage, and the heap does not grow`,
    () => ag.createStream(smoothAndReport, options()),
    (stream) => {
      const [inputs, outputs] = [signal(48), signal(48)];
      assertNoGarbage(() => stream.process(inputs, outputs));
    },
  );
}
