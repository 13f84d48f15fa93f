import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test as nodeTest } from 'node:test';
import { promisify } from 'node:util';
import * as layers from '@tensorflow/tfjs-layers';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { checkGradients, complexOf, kernel, realOf } from './support/slopes.mjs';

test('the gradient with respect to a complex tensor is complex64, and the only tensor left', () => {
  const z = tf.complex([3], [4]);
  const { numTensors, numBytes } = tf.memory();
  const { value, grad } = tf.valueAndGrad(tf.abs)(z);
  assertTensor(grad, 'complex64', [1], [0.6, 0.8]);
  tf.dispose([value, grad]);
  assert.deepEqual([tf.memory().numTensors, tf.memory().numBytes], [numTensors, numBytes]);
});

test('a complex result stands for its real part', () => {
  assertTensor(tf.grad(tf.square)(tf.complex([3], [4])), 'complex64', [1], [6, -8]);
});

test('a customGrad takes and gives complex gradients', () => {
  const square = tf.customGrad((z, save) => {
    save([z]);
    const gradFunc = (dy, [saved]) => {
      assert.equal(dy.dtype, z.dtype);
      return ag.mul(dy, ag.mul(2, ag.conj(saved)));
    };
    return { value: ag.mul(z, z), gradFunc };
  });
  checkGradients(square, [complexOf(3)]);
  checkGradients(
    tf.grad((z) => ag.abs(square(z))),
    [complexOf(3)],
    { single: true },
  );
});

test("a customGrad is the user's own, whatever its op is called and whatever it runs", () => {
  const twice = tf.customGrad((z) => ({ value: ag.mul(z, 2), gradFunc: (dy) => ag.mul(dy, 2) }));
  const product = tf.customGrad((z) => ({
    value: tf.fused.matMul({ a: z, b: z }),
    gradFunc: (dy) => ag.mul(dy, 2),
  }));
  for (const name of ['fusedScale_', 'fusedMatMul_']) {
    for (const custom of [twice, product]) {
      const op = tf.op({ [name]: (z) => custom(z) });
      assertClose(tf.grad((x) => tf.real(op(ag.complex(x, 1))))(tf.tensor([[3]])), [2]);
    }
  }
});

test('a comparison of complex tensors passes no gradient', () => {
  const masked = (z) => ag.real(tf.where(tf.equal(z, tf.zerosLike(z)), tf.onesLike(z), z));
  assertClose(tf.grad(masked)(tf.complex([0, 2], [0, 1])), [0, 0, 1, 0]);
});

test('the gradient with respect to a double is a double, and the only tensor left', () => {
  const x = ag.tensor([0.1], [1], 'float64');
  const { numTensors, numBytes } = tf.memory();
  const { value, grad } = tf.valueAndGrad((x) => ag.add(ag.mul(x, x), ag.mul(x, 0.1)))(x);
  assertTensor(grad, 'float64', [1], [0.1 + 0.1 + 0.1], 1e-15);
  tf.dispose([value, grad]);
  assert.deepEqual([tf.memory().numTensors, tf.memory().numBytes], [numTensors, numBytes]);
});

test('a float32 variable gets the gradient of double steps, rounded only at the end', () => {
  const w = tf.variable(tf.scalar(2));
  const loss = () => {
    const x = ag.cast(w, 'float64');
    return ag.sub(ag.mul(x, 1 + 1e-10), x);
  };
  assertTensor(tf.variableGrads(loss, [w]).grads[w.name], 'float32', [], [1e-10]);
  w.dispose();
});

test('a customGrad takes and gives doubles', () => {
  const cube = tf.customGrad((x, save) => {
    save([x]);
    return { value: ag.pow(x, 3), gradFunc: (dy, [x]) => ag.mul(dy, ag.mul(3, ag.square(x))) };
  });
  checkGradients(cube, [realOf(3)]);
});

test("a user's kernel has the user's gradient, for complex tensors too, or else is refused by name", () => {
  const kernelFunc = ({ inputs: { x }, backend }) => {
    backend.incRef(x.dataId);
    return { dataId: x.dataId, shape: x.shape, dtype: x.dtype };
  };
  tf.registerKernel({ kernelName: 'Echo', backendName: 'wasm', kernelFunc });
  const gradient = tf.grad((x) => ag.abs(kernel('Echo', { x })));
  assert.throws(() => gradient(realOf(2)), /gradient function not found for Echo/);
  tf.registerGradient({ kernelName: 'Echo', gradFunc: (dy) => ({ x: () => tf.clone(dy) }) });
  assertClose(gradient(tf.tensor([-2, 3])), [-1, 1]);
  assertTensor(gradient(tf.complex([3], [4])), 'complex64', [1], [0.6, 0.8]);
});

test("a user's gradient takes and gives doubles", () => {
  const stock = tf.getGradient('Round');
  const gradFunc = (dy, [x]) => ({ x: () => ag.mul(dy, x) });
  tf.registerGradient({ kernelName: 'Round', inputsToSave: ['x'], gradFunc });
  assertTensor(tf.grad(ag.round)(ag.tensor([0.1], [1], 'float64')), 'float64', [1], [0.1], 0);
  tf.registerGradient(stock);
});

test('a transform kernel that repeats an axis is refused', () => {
  const twice = (x) => ag.abs(kernel('RFFTN', { x }, { axes: [0, -1] }));
  assert.throws(() => tf.grad(twice)(realOf(4)), /axes \[0,-1\] repeat/);
});

test('model.fit trains a filter through stft, a mask and istft', async () => {
  const framing = { frameLength: 16, frameStep: 4, center: true };
  const filtered = (x, mask) => ag.istft(ag.mul(ag.stft(x, framing), mask), framing);
  class Mask extends layers.layers.Layer {
    static className = 'Mask';
    build() {
      this.gains = this.addWeight('gains', [9], 'float32', layers.initializers.ones());
    }
    call(inputs) {
      return tf.tidy(() => filtered([inputs].flat()[0], this.gains.read()));
    }
  }
  const lowPass = [1, 1, 1, 0.5, 0, 0, 0, 0, 0];
  const signals = realOf(8, 64);
  const model = layers.sequential({ layers: [new Mask({ inputShape: [64] })] });
  const optimizer = tf.train.adam(0.1);
  model.compile({ optimizer, loss: 'meanSquaredError' });
  const options = { epochs: 120, shuffle: false, verbose: 0, yieldEvery: 'never' };
  const { loss } = (await model.fit(signals, filtered(signals, lowPass), options)).history;
  assert(loss.at(-1) < loss[0] / 1000, `the loss went from ${loss[0]} to ${loss.at(-1)}`);
  assertClose(model.getWeights()[0], lowPass, 0.02);
  model.dispose();
  optimizer.dispose();
});

/** Runs steps in a new process, and returns what they `report`. */
async function reportsOf(...steps) {
  const program = `
    import * as tf from '@tensorflow/tfjs-core';
    const reports = [];
    const report = (f) => {
      try {
        reports.push(tf.grad(f)(tf.tensor([3])).dataSync()[0].toFixed(4));
      } catch (error) {
        reports.push(error.message);
      }
    };
    const hypot = (x) => tf.abs(tf.complex(x, tf.tensor([4])));
    ${steps.join(';\n')};
    console.log(JSON.stringify(reports));`;
  const args = ['--input-type=module', '--eval', program];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

const LAYERS = "await import('@tensorflow/tfjs-layers')";
const ARGAND = `(await import('tfjs-backend-argand')).setThreadsCount(1);
  tf.env().set('WASM_HAS_RELAXED_SIMD_SUPPORT', false)`;
const START = "await tf.setBackend('wasm')";
const SQUARED = 'report((x) => tf.square(hypot(x)))';

nodeTest('tfjs-layers may load before the package, after it, or after the start', async () => {
  assert.deepEqual(await reportsOf(LAYERS, ARGAND, START, SQUARED), ['6.0000']);
  assert.deepEqual(await reportsOf(ARGAND, LAYERS, START, SQUARED), ['6.0000']);
  const [alone, before, late] = await reportsOf(
    ARGAND,
    START,
    'report(hypot)',
    SQUARED,
    LAYERS,
    SQUARED,
  );
  assert.deepEqual([alone, before, late], ['0.6000', '6.0000', '6.0000']);
});

nodeTest('gradients survive a reset and a removal of the backend', async () => {
  const reports = await reportsOf(
    ...[LAYERS, ARGAND, START, SQUARED],
    ...[
      "tf.engine().reset(); tf.env().set('WASM_HAS_RELAXED_SIMD_SUPPORT', false)",
      START,
      SQUARED,
    ],
    "const factory = tf.findBackendFactory('wasm'); tf.removeBackend('wasm')",
    ...["tf.registerBackend('wasm', factory)", START, SQUARED],
  );
  assert.deepEqual(reports, ['6.0000', '6.0000', '6.0000']);
});

nodeTest("a user's gradient replaces ours, and the cpu backend keeps the stock ones", async () => {
  const reports = await reportsOf(
    ...[LAYERS, "await import('@tensorflow/tfjs-backend-cpu')", ARGAND, START],
    "tf.registerGradient({ kernelName: 'Neg', gradFunc: (dy) => ({ x: () => tf.mul(dy, 7) }) })",
    'report(tf.neg); report((x) => hypot(tf.neg(x))); report((x) => tf.real(tf.neg(tf.complex(x, x))))',
    "await tf.setBackend('cpu'); report(tf.neg); report((x) => tf.real(tf.complex(x, x)))",
  );
  assert.deepEqual(reports.slice(0, 4), ['7.0000', '-4.2000', '7.0000', '7.0000']);
  assert.match(reports[4], /gradient function not found for Real/);
});

nodeTest("a user's gradient is kept for a kernel that core has none for", async () => {
  const reports = await reportsOf(
    ...[LAYERS, ARGAND, START],
    "tf.registerGradient({ kernelName: 'Greater', gradFunc: (dy) => ({ a: () => tf.mul(dy, 7) }) })",
    "report((x) => tf.cast(tf.greater(x, 0), 'float32'))",
  );
  assert.deepEqual(reports, ['7.0000']);
});

nodeTest('no gradient depends on whether tfjs-layers is loaded, or when', async () => {
  const corners = [
    'report((x) => tf.abs(tf.sub(x, 3)))',
    'report((x) => tf.losses.sigmoidCrossEntropy([1], tf.sub(x, 3)))',
    'report((x) => tf.max(tf.concat([x, [3]])))',
    'report((x) => tf.pow(tf.sub(x, 3), 0))',
  ];
  const right = ['0.0000', '-0.5000', '0.5000', '0.0000'];
  assert.deepEqual(await reportsOf(LAYERS, ARGAND, START, ...corners), right);
  assert.deepEqual(await reportsOf(ARGAND, START, ...corners, LAYERS, ...corners), [
    ...right,
    ...right,
  ]);
});

nodeTest("a user's gradient is told from the stock, whenever each is registered", async () => {
  const own = (name) =>
    `tf.registerGradient({ kernelName: '${name}', gradFunc: (dy) => ({ x: () => tf.mul(dy, 7) }) })`;
  const both = 'report(tf.abs); report(tf.zerosLike)';
  assert.deepEqual(await reportsOf(own('Abs'), own('ZerosLike'), ARGAND, START, both), [
    '7.0000',
    '7.0000',
  ]);
  assert.deepEqual(await reportsOf(ARGAND, LAYERS, own('Abs'), START, both), ['7.0000', '0.0000']);
  const undone = [
    "const stock = tf.getGradient('Max')",
    own('Max'),
    'report((x) => tf.max(x, 0, true))',
    'tf.registerGradient(stock)',
  ];
  const tie = 'report((x) => tf.max(tf.concat([x, [3]])))';
  assert.deepEqual(await reportsOf(LAYERS, ARGAND, START, ...undone, tie), ['7.0000', '0.5000']);
});

nodeTest('complex and double gradients work in debug mode', async () => {
  const reports = await reportsOf(
    ...[LAYERS, ARGAND, START, "const ag = await import('tfjs-backend-argand')"],
    'const print = console.log; console.log = () => {}; tf.enableDebugMode()',
    SQUARED,
    'report((x) => ag.abs(ag.rfft(tf.tile(x, [4]))))',
    "report((x) => ag.abs2(ag.fft(ag.cast(x, 'float64'))))",
    'report(tf.grad((x) => ag.abs2(ag.complex(x, x))))',
    'await new Promise(setImmediate); console.log = print',
  );
  assert.deepEqual(reports, ['6.0000', '4.0000', '6.0000', '4.0000']);
});
