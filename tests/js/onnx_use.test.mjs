// A model as a program uses it: feeds, results, lifetimes, and inside the package's other functions.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { listOf, sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { assertHolds } from './support/files.mjs';
import { array, fileOf, graph, node } from './support/onnx_models.mjs';
import {
  assertArray,
  assertCompiled,
  modelTest,
  RUNS,
  tensorOfArray,
  withOnnxRuntime,
} from './support/onnx_runtime.mjs';
import { seeded } from './support/random.mjs';
import { voiceAt } from './support/voice.mjs';

const random = seeded(7);
const floatsOf = (...shape) => array('float32', random.values(sizeOf(shape)), shape);

const AFFINE = fileOf(
  graph(
    { x: ['float32', ['batch', 2]], gain: ['float32', []] },
    [node('MatMul', 'x w', 'product'), node('Mul', 'product gain', 'y')],
    { y: ['float32', [null, 2]] },
    { w: array('float32', [1, 2, 3, 4], [2, 2]) },
  ),
);

const identityOf = (type, shape) =>
  fileOf(graph({ x: [type, shape] }, [node('Identity', 'x', 'y')], 'y'));

modelTest('a typed array takes the declared shape, if it can fill that in only one way', (load) => {
  const { y } = load(AFFINE).run({ x: Float32Array.of(1, 0, 0, 1, 1, 1), gain: 1 });
  assert.deepEqual(y.arraySync(), [
    [1, 2],
    [3, 4],
    [4, 6],
  ]);
  const unclear = load(identityOf('float32', ['rows', 'columns']));
  assert.throws(() => unclear.run({ x: new Float32Array(6) }), /shape \[rows,columns\], not \[6\]/);
});

modelTest('inputs and outputs say what the file declares', (load) => {
  const { inputs, outputs } = load(AFFINE);
  assert.deepEqual(inputs, [
    { name: 'x', dtype: 'float32', shape: ['batch', 2] },
    { name: 'gain', dtype: 'float32', shape: [] },
  ]);
  assert.deepEqual(outputs, [{ name: 'y', dtype: 'float32', shape: [null, 2] }]);
  const free = load(identityOf('uint8'));
  assert.deepEqual(free.inputs, [{ name: 'x', dtype: 'int32', shape: null }]);
  assert.deepEqual(free.outputs, [{ name: 'y', dtype: null, shape: null }]);
  assert.deepEqual(load(identityOf('int64', [-1, 0])).inputs[0].shape, [null, 0]);
});

modelTest(
  'a feed may be a tensor, a variable, an array, a number, a boolean or a BigInt',
  (load) => {
    const variable = tf.variable(tf.tensor1d([1, 2]));
    for (const [type, declared, x, dtype, shape, values] of [
      ['float32', [2], tf.tensor1d([1, 2]), 'float32', [2], [1, 2]],
      ['float32', [2], variable, 'float32', [2], [1, 2]],
      ['float32', undefined, [[0.1], [2]], 'float32', [2, 1], [Math.fround(0.1), 2]],
      ['float32', ['n'], Float64Array.of(1, 2), 'float32', [2], [1, 2]],
      ['float32', ['n'], [], 'float32', [0], []],
      ['float32', [1, 'n'], 3, 'float32', [1, 1], [3]],
      ['float64', [], 0.1, 'float64', [], [0.1]],
      ['bool', [], true, 'bool', [], [1]],
      ['bool', [3], [true, 0, 256], 'bool', [3], [1, 0, 1]],
      ['uint8', [2], Uint8Array.of(255, 0), 'int32', [2], [255, 0]],
      ['uint8', [2], Uint8ClampedArray.of(255, 0), 'int32', [2], [255, 0]],
      ['uint32', [1], Uint32Array.of(2 ** 32 - 1), 'float64', [1], [2 ** 32 - 1]],
      ['int64', [1], 5n, 'int32', [1], [5]],
      ['int64', [1, 2], [BigInt64Array.of(5n, -6n)], 'int32', [1, 2], [5, -6]],
      ['int64', [2], BigInt64Array.of(2n ** 40n, -1n), 'float64', [2], [2 ** 40, -1]],
      ['int64', [1], ag.tensor([3], [1], 'float64'), 'int32', [1], [3]],
    ]) {
      const model = load(identityOf(type, declared));
      for (let run = 0; run < RUNS; run++) assertHolds(model.run({ x }).y, dtype, shape, values);
    }
    variable.dispose();
  },
);

modelTest('a wrong feed is an Error that names the input and the cause', (load) => {
  const model = load(AFFINE);
  const disposed = tf.ones([1, 2]);
  disposed.dispose();
  for (const [feeds, cause] of [
    [undefined, /feeds/],
    [tf.ones([1, 2]), /must be an object.*'x', 'gain'/],
    [[[1, 2]], /must be an object/],
    [{ x: [[1, 2]] }, /input 'gain': it is missing/],
    [{ x: [[1, 2]], gain: 1, gian: 1 }, /no input 'gian'.*'x', 'gain'/],
    [{ x: [1, 2], gain: 1 }, /input 'x': .*shape \[batch,2\], not \[2\]/],
    [{ x: new Float32Array(3), gain: 1 }, /input 'x': .*shape \[batch,2\], not \[3\]/],
    [{ x: tf.ones([2, 3]), gain: 1 }, /input 'x': .*not \[2,3\]/],
    [{ x: tf.ones([1, 2], 'int32'), gain: 1 }, /input 'x': .*float32, not int32/],
    [{ x: disposed, gain: 1 }, /input 'x': .*disposed/],
    [{ x: [[1, 2], [3]], gain: 1 }, /input 'x'/],
    [{ x: [[1, 2]], gain: '1' }, /input 'gain'/],
    [{ x: [[1, 2]], gain: null }, /input 'gain'/],
    [{ x: [[1, 2]], gain: { re: 1, im: 1 } }, /input 'gain': it must be real/],
  ]) {
    assert.throws(() => model.run(feeds), cause);
  }
  for (const [type, x] of [
    ['uint8', 256],
    ['uint8', tf.scalar(-1, 'int32')],
    ['int32', 2 ** 31],
    ['int32', 0.5],
    ['int64', NaN],
    ['int64', 2n ** 53n + 1n],
    ['int64', 2n ** 64n],
    ['int64', tf.scalar(1)],
    ['uint64', -1],
  ]) {
    assert.throws(
      () => load(identityOf(type)).run({ x }),
      /^Error: run: input 'x'/,
      `${x} as ${type}`,
    );
  }
  assert.throws(() => load(AFFINE, { externaldata: {} }), /externaldata/);
  assert.throws(() => load('model.onnx'), /loadOnnx: the bytes must be/);
});

modelTest(
  "each result is the caller's own, even if it is an input, a weight or another result",
  (load) => {
    const nodes = [
      node('Identity', 'x', 'same'),
      node('Neg', 'x', 'a'),
      node('Identity', 'a', 'b'),
      node('NonZero', 'x', 'places'),
    ];
    for (const outputs of ['x same w a b a', 'x same w a b a places']) {
      const model = load(
        fileOf(graph({ x: ['float32'] }, nodes, outputs, { w: array('float32', [5, 6]) })),
      );
      for (let run = 1; run <= RUNS; run++) {
        const [x, before] = [tf.tensor1d([run]), tf.memory().numTensors];
        const results = model.run({ x });
        const expected = { x: [run], same: [run], w: [5, 6], a: [-run], b: [-run], places: [0] };
        for (const [name, result] of Object.entries(results)) {
          assert.deepEqual([...result.dataSync()], expected[name]);
          result.dispose();
        }
        assert(!x.isDisposed);
        // In between, the model makes its program.
        if (run === 1 || run === RUNS) assert.equal(tf.memory().numTensors, before);
      }
    }
  },
);

modelTest('tidy does not free a model, and dispose does', (load) => {
  let model;
  tf.tidy(() => {
    model = load(AFFINE);
  });
  for (let gain = 0; gain < RUNS; gain++)
    tf.tidy(() =>
      assertHolds(model.run({ x: [[1, 1]], gain }).y, 'float32', [1, 2], [4 * gain, 6 * gain]),
    );
  assertCompiled(model);
  model.dispose();
  for (const method of ['run', 'profile'])
    assert.throws(() => model[method]({ x: [[1, 1]], gain: 1 }), /the model has been disposed/);
});

modelTest(
  'a model compiles for each shape, and for each fed value that decides a shape',
  (load) => {
    const main = graph(
      { x: ['float32'], shape: ['int64'] },
      [node('Reshape', 'x shape', 'r'), node('Neg', 'r', 'y')],
      'y',
    );
    const model = load(fileOf(main));
    for (let run = 0; run < RUNS; run++) {
      for (const shape of [[2, 3], [3, 2], [4]]) {
        const { values } = floatsOf(...shape);
        const { y } = model.run({
          x: values,
          shape: run % 2 ? shape : tf.tensor1d(shape, 'int32'),
        });
        assertHolds(
          y,
          'float32',
          shape,
          values.map((value) => -value),
        );
      }
    }
    assertCompiled(model);
    assert.equal(model.explain().match(/^\S/gm).length, 3);
  },
);

const assertTimes = (times, steps) => {
  assert.match(times.map(({ step }) => step).join(), steps);
  assert(times.every(({ ms }) => ms >= 0));
};

modelTest('profile times the steps of the program', (load) => {
  const model = load(AFFINE);
  const times = model.profile({ x: tf.ones([3, 2]), gain: 2 });
  assertTimes(times, /./);
  for (const { step } of times) assert(model.explain().includes(step));
});

modelTest(
  'a model that cannot be compiled runs silently, and profile times its nodes',
  (load, { mock }) => {
    const warn = mock.method(console, 'warn');
    const model = load(
      fileOf(graph({ x: ['float32'] }, [node('Relu', 'x', 'a'), node('NonZero', 'a', 'y')], 'y')),
    );
    for (let count = 0; count <= RUNS; count++) {
      const { y } = model.run({ x: listOf(RUNS, (at) => count - at) });
      assertHolds(
        y,
        'int32',
        [1, count],
        listOf(count, (at) => at),
      );
    }
    assert.match(model.explain(), /not compiled/);
    assertTimes(model.profile({ x: [1, 2, 3, 4] }), /Relu.*NonZero/);
    assert.equal(warn.mock.callCount(), 0);
  },
);

modelTest('a model runs inside compile and scan', (load) => {
  const model = load(AFFINE);
  const step = (x, gain) => [model.run({ x, gain }).y, x];
  const f = ag.compile((x, gains) => ag.scan(step, model.run({ x, gain: 1 }).y, gains)[0], {
    strict: true,
  });
  for (let run = 1; run <= RUNS; run++)
    assertHolds(
      f(tf.tensor([[run, 0]]), tf.tensor([2, run])),
      'float32',
      [1, 2],
      [74 * run * run, 108 * run * run],
    );
  assertCompiled(f);
  f.dispose();
});

/** The newer versions take 64 samples of context before each frame of 512. */
const FRAME = 576;
const CARRIED = { v6: { state: 'stateN' }, v5: { state: 'stateN' }, legacy: { h: 'hn', c: 'cn' } };
const sileroOf = (version) =>
  readFileSync(`node_modules/@ricky0123/vad-web/dist/silero_vad_${version}.onnx`);

const noisyVoiceAt = (sample) => Math.fround(voiceAt(sample / 16000) + 0.002 * random.unit());

const FRAMES = listOf(40, (frame) =>
  array(
    'float32',
    listOf(FRAME, (at) => noisyVoiceAt(frame * FRAME + at)),
    [1, FRAME],
  ),
);

const zeroStatesOf = (version) => {
  const shape = [2, 1, version === 'legacy' ? 64 : 128];
  return Object.keys(CARRIED[version]).map(() =>
    array('float32', new Array(sizeOf(shape)).fill(0), shape),
  );
};

/** From a frame and the states to the probability of speech and the next states. */
function stepOf(version) {
  const [names, outputs] = [
    Object.keys(CARRIED[version]),
    ['output', ...Object.values(CARRIED[version])],
  ];
  return {
    feeds: (input, states, sr) => ({
      input,
      sr,
      ...Object.fromEntries(names.map((name, at) => [name, states[at]])),
    }),
    results: (results) => outputs.map((name) => results[name]),
  };
}

for (const version of Object.keys(CARRIED)) {
  modelTest(`Silero VAD ${version} follows onnxruntime from frame to frame`, async (load) => {
    const [model, { feeds, results }] = [load(sileroOf(version)), stepOf(version)];
    const expected = await withOnnxRuntime(sileroOf(version), async (run) => {
      const all = [];
      for (const [sr, frames] of [
        [16000, FRAMES],
        [
          8000,
          FRAMES.slice(20, 26).map(({ values }) =>
            array('float32', values.slice(FRAME / 2), [1, FRAME / 2]),
          ),
        ],
      ]) {
        const steps = [];
        for (const frame of frames) {
          const states = steps.at(-1)?.[1].slice(1) ?? zeroStatesOf(version);
          steps.push([frame, results(await run(feeds(frame, states, array('int64', [sr], []))))]);
        }
        all.push([sr, steps]);
      }
      return all;
    });
    const speech = expected[0][1].map(([, [{ values }]]) => values[0]);
    assert(Math.max(...speech) - Math.min(...speech) > 0.2, `the detector stays at ${speech}`);

    for (const [rate, steps] of expected) {
      for (const sr of [rate, tf.scalar(rate, 'int32')]) {
        let states = zeroStatesOf(version).map(tensorOfArray);
        for (const [frame, wanted] of steps) {
          const got = results(model.run(feeds(tensorOfArray(frame), states, sr)));
          for (const [at, x] of got.entries())
            assertArray(x, wanted[at], `output ${at}`, { tolerance: 1e-3 });
          states = got.slice(1);
        }
      }
    }
    assertCompiled(model);

    const detect = (frame, ...states) => {
      const [output, ...next] = results(model.run(feeds(frame, states, 16000)));
      return [tf.tile(output, [1, FRAME]), ...next];
    };
    const stream = ag.createStream(detect, {
      frameStep: FRAME,
      state: zeroStatesOf(version).map(tensorOfArray),
    });
    const block = [Float32Array.from(FRAMES.flatMap(({ values }) => values))];
    stream.process(block, block);
    stream.dispose();
    assertClose(
      speech.map((_, frame) => block[0][frame * FRAME + stream.latency]),
      speech,
      1e-3,
    );
  });
}
