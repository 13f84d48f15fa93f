// A compiled function gives what the function gives, whatever changes around it between calls.
import assert from 'node:assert/strict';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { compileTest } from './support/compile_test.mjs';

const STRICT = { strict: true };

/** `program(wrap)` gives numbers, which must not depend on whether `wrap` compiles. */
async function assertSameIfCompiled(compile, program) {
  assertClose(await program(compile), await program((fn) => fn), 1e-5);
}

compileTest(
  'an argument that may change inside makes it run uncompiled',
  ({ compile, warnings }) => {
    const samples = new Float32Array(1);
    const cases = [
      [new Map(), (map, v) => map.set('x', v), (map) => map.get('x')],
      [samples.buffer, (_, v) => samples.fill(v), (bytes) => new Float32Array(bytes)[0]],
      [new DataView(samples.buffer), (view, v) => view.setInt8(0, v), (view) => view.getInt8(0)],
      [new (class Settings {})(), (it, gain) => Object.assign(it, { gain }), ({ gain }) => gain],
      [tf.buffer([1]), (buffer, v) => buffer.set(v, 0), (buffer) => buffer.get(0)],
    ];
    for (const [argument, write, read] of cases) {
      const fn = ({ nested }) => tf.neg(read(nested[0]));
      const f = compile(fn);
      const seen = listOf(5, (call) => {
        write(argument, call + 1);
        return ag.item(f({ nested: [argument] }));
      });
      assert.deepEqual(seen, [-1, -2, -3, -4, -5]);
      const cause = new RegExp(`inside an argument of type ${argument.constructor.name}`);
      assert.match(warnings().at(-1), cause);
      assert.throws(() => compile(fn, STRICT)({ nested: [argument] }), cause);
    }
  },
);

compileTest('a function that writes into its arguments does so at every call', ({ compile }) => {
  const advance = compile((state) => {
    state.total = tf.add(state.total, 1);
    return state.total;
  });
  const state = { total: tf.scalar(0) };
  listOf(5, () => advance(state));
  assert.equal(ag.item(state.total), 5);
});

compileTest('it sees which arguments are the same tensor', ({ compile }) => {
  const fn = (a, [b]) => (a === b ? tf.mul(a, 5) : tf.sub(a, b));
  const f = compile(fn, STRICT);
  for (const make of [tf.scalar, (value) => tf.variable(tf.scalar(value))]) {
    for (let call = 0; call < 12; call++) {
      const a = make(call);
      const b = call % 2 ? a : make(1);
      assertClose(f(a, [b]), fn(a, [b]));
    }
  }
  assert.equal(f.runs, 4);
});

compileTest('an argument that is also closed over has one gradient', ({ compile }) => {
  const w = tf.scalar(3);
  const slope = (x) => tf.grad((u) => tf.mul(u, w))(x);
  for (const isFirst of [true, false]) {
    const f = compile(slope, STRICT);
    for (let call = 0; call < 20; call++) {
      const x = call % 10 < 5 === isFirst ? w : tf.scalar(call);
      assertClose(f(x), slope(x));
    }
    assert(f.runs <= 6, `${f.runs} runs`);
  }
});

compileTest('a method has its object, and sees it change', () => {
  const apply = ag.compile(function (x) {
    return tf.add(tf.mul(x, this.gain), this.offset);
  }, STRICT);
  const layers = [2, 3].map((gain) => ({ apply, gain: tf.scalar(gain), offset: 0 }));
  const outputs = () => layers.map((layer) => ag.item(layer.apply(tf.scalar(1))));
  for (let call = 0; call < 4; call++) assert.deepEqual(outputs(), [2, 3]);
  layers[0].gain = tf.scalar(7);
  layers[1].offset = 10;
  for (let call = 0; call < 4; call++) assert.deepEqual(outputs(), [7, 13]);
  apply.dispose();
});

compileTest("an arrow function in a class's field compiles", () => {
  class Scaler {
    gain = tf.scalar(2);
    apply = ag.compile((x) => tf.mul(x, this.gain), STRICT);
  }
  const scaler = new Scaler();
  listOf(4, () => assertClose(scaler.apply(tf.scalar(3)), [6]));
  assert.match(scaler.apply.explain(), /Multiply/);
  scaler.apply.dispose();
});

compileTest(
  'an Error that the function catches is caught whenever it comes',
  async ({ compile }) => {
    const table = tf.tensor([10, 20, 30]);
    const lookUp = (index) => {
      try {
        return tf.gather(table, index);
      } catch {
        return tf.tensor([-1]);
      }
    };
    for (const indices of ['0912', '0192', '0129', '0991', '99912', '012912']) {
      await assertSameIfCompiled(compile, (wrap) => {
        const f = wrap(lookUp);
        return [...indices].map((index) => ag.item(f(tf.tensor1d([Number(index)], 'int32'))));
      });
    }
  },
);

compileTest('a result that the function keeps is freed by its caller', ({ compile }) => {
  const f = compile((x) => ({ y: tf.keep(tf.exp(x)) }));
  const x = tf.ones([4]);
  for (let call = 0; call < 6; call++) {
    const { y } = f(x);
    assertClose(y, tf.exp(x));
    y.dispose();
  }
});

compileTest("a cache that the function returns stays the function's", ({ compile }) => {
  const cache = new Map();
  const f = compile((value) => {
    if (!cache.has(value)) cache.set(value, tf.keep(tf.scalar(value)));
    return cache.get(value);
  });
  for (let call = 0; call < 12; call++) {
    const y = f(call % 3);
    assertClose(y, [call % 3]);
    y.dispose();
  }
  tf.dispose([...cache.values()]);
});

/** Two variables, an optimiser, and a step that `wrap` may compile. */
function training(wrap, optimizer, beforeStep = () => {}) {
  const [w, u] = listOf(2, () => tf.variable(tf.scalar(3)));
  const step = wrap(() => {
    beforeStep();
    optimizer.minimize(() => tf.square(tf.add(w, u)), false, [w, u]);
  });
  const outcome = () => {
    const numbers = [ag.item(w), ag.item(u), optimizer.iterations];
    optimizer.dispose();
    return numbers;
  };
  return { w, train: (steps) => listOf(steps, () => step()), outcome };
}

const CHANGES = {
  'a new learning rate': ({ optimizer }) => Object.assign(optimizer, { learningRate: 0.01 }),
  'a frozen variable': ({ w }) => Object.assign(w, { trainable: false }),
  'a checkpoint': async ({ optimizer }) => optimizer.setWeights(await optimizer.getWeights()),
  'a rollback': ({ optimizer, saved }) => optimizer.setWeights(saved),
};

for (const [name, change] of Object.entries(CHANGES)) {
  compileTest(`${name} takes effect, and the step is compiled again`, async ({ compile }) => {
    for (const kind of ['adam', 'rmsprop', 'adagrad']) {
      await assertSameIfCompiled(
        (fn) => compile(fn, STRICT),
        async (wrap) => {
          const optimizer = tf.train[kind](0.1);
          const { w, train, outcome } = training(wrap, optimizer);
          train(1);
          const saved = (await optimizer.getWeights()).map(({ name, tensor }) => ({
            name,
            tensor: tf.clone(tensor),
          }));
          train(20);
          await change({ optimizer, w, saved });
          train(20);
          return outcome();
        },
      );
    }
  });
}

compileTest('a schedule inside the step is followed', async ({ compile, warnings }) => {
  const schedules = [
    (optimizer) => Object.assign(optimizer, { learningRate: 0.5 ** optimizer.iterations }),
    (optimizer) => Object.assign(optimizer, { learningRate: optimizer.learningRate * 0.5 }),
    (optimizer) => optimizer.iterations_ === 6 && Object.assign(optimizer, { learningRate: 0 }),
  ];
  for (const schedule of schedules) {
    await assertSameIfCompiled(compile, (wrap) => {
      const optimizer = tf.train.adam(0.1);
      const { train, outcome } = training(wrap, optimizer, () => schedule(optimizer));
      train(10);
      return outcome();
    });
    assert.match(warnings().at(-1), /optimiser/);
  }
});

compileTest('an optimiser may be an argument', ({ compile }) => {
  const f = compile((x, { learningRate }) => tf.mul(x, learningRate), STRICT);
  const optimizer = tf.train.adagrad(2);
  listOf(4, () => assertClose(f(tf.scalar(1), optimizer), [2]));
  optimizer.learningRate = 3;
  listOf(4, () => assertClose(f(tf.scalar(1), optimizer), [3]));
  assert.equal(f.runs, 3);
});
