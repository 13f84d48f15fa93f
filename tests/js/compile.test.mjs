// What a compiled function promises about arguments, results, variables and failures.
import assert from 'node:assert/strict';
import '@tensorflow/tfjs-backend-cpu';
import { listOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { assertClose } from './support/check.mjs';
import { compileTest } from './support/compile_test.mjs';
import { seeded } from './support/random.mjs';

const random = seeded(13);
const vector = (length = 4) => tf.tensor(random.values(length));
const read = (x) => Array.from(x.dataSync());

compileTest('it runs the function twice for each signature', ({ compile }) => {
  const fn = (x, { gain }) => tf.mul(x, gain);
  const f = compile(fn, { strict: true });
  const calls = [
    [4, 2],
    [5, 2],
    [4, 0],
    [4, -0],
    [4, Float32Array.of(3)],
    [4, Float32Array.of(4)],
  ];
  for (let round = 0; round < 5; round++) {
    for (const [length, gain] of calls) {
      const x = vector(length);
      assert.deepEqual(read(f(x, { gain })), read(fn(x, { gain })));
    }
  }
  assert.equal(f.runs, 2 * calls.length);
});

compileTest('a long typed array counts by value', ({ compile }) => {
  // The second is not aligned, and has bytes after its last whole word.
  for (const values of [new Float32Array(1001), new Uint8Array(1003).subarray(1)]) {
    const f = compile((array) => tf.neg(tf.tensor(Float32Array.from(array))), { strict: true });
    const places = [0, 1, 500, values.length - 1];
    for (const at of places) {
      values[at] = 7;
      for (const array of [values, values, values, values.slice()])
        assert.deepEqual(
          read(f(array)),
          Array.from(values, (value) => -value),
        );
    }
    assert.equal(f.runs, 2 * places.length);
  }
});

compileTest('typed arrays with the same hash are told apart', ({ compile }) => {
  const f = compile((array) => tf.tensor(array), { strict: true });
  const hashOf = (array) => {
    f.dispose();
    f(array);
    return f.explain().match(/hash (\w+)-\w+/);
  };
  // A word is mixed in by exclusive or, so one that equals the hash so far clears it.
  const arrays = [1, 2].map((value) => {
    const start = new Int32Array(20).fill(value, 0, 1);
    return Int32Array.of(...start, Number.parseInt(hashOf(start)[1], 16));
  });
  assert.equal(hashOf(arrays[0])[0], hashOf(arrays[1])[0]);
  for (const array of arrays)
    for (let call = 0; call < 4; call++) assert.deepEqual(f(array).dataSync(), array);
});

compileTest('a function that changes a long typed array is not replayed', ({ compile }) => {
  const f = compile((array) => tf.scalar(array[99]++), { strict: true });
  assert.throws(() => f(new Float32Array(100)), /changes its arguments/);
});

compileTest('functions among the arguments count by identity', ({ compile }) => {
  const f = compile((op, x) => op(x));
  for (let call = 0; call < 8; call++) {
    const [op, x] = [call % 2 ? tf.neg : tf.square, vector()];
    assert.deepEqual(read(f(op, x)), read(op(x)));
  }
  assert.equal(f.runs, 4);
});

compileTest("every result is the caller's own, in the function's structure", ({ compile }) => {
  const [constant, v] = [vector(), tf.variable(vector())];
  const f = compile((x) => {
    const y = tf.neg(x);
    return { same: [y, y], x, constant, v, label: 'text' };
  });
  for (let call = 0; call < 5; call++) {
    const x = vector();
    const result = f(x);
    result.same[0].dispose();
    assert.deepEqual(read(result.same[1]), read(tf.neg(x)));
    assert.deepEqual([result.x, result.constant, result.v].map(read), [x, constant, v].map(read));
    assert.equal(result.label, 'text');
    tf.dispose(result);
    assert(!x.isDisposed && !constant.isDisposed && !v.isDisposed);
  }
});

compileTest(
  'tensors that shared their data when it was recorded may differ later',
  ({ compile }) => {
    const constant = vector();
    const v = tf.variable(constant);
    const fn = (a, b) => tf.stack([a, b, constant, v, tf.addN([b])]);
    for (const first of [constant, v]) {
      const f = compile(fn, { strict: true });
      for (let call = 0; call < 6; call++) {
        v.assign(call < 3 ? constant : vector());
        const args = call < 3 ? [first, first] : [vector(), vector()];
        assert.deepEqual(read(f(...args)), read(fn(...args)));
      }
    }
  },
);

compileTest('a disposed constant makes it record anew', ({ compile }) => {
  let [factor, term] = [tf.scalar(2), tf.scalar(1)];
  const f = compile((x) => tf.add(tf.mul(x, factor), term.dataSync()[0]), { strict: true });
  const check = (expected) => listOf(4, () => assert.deepEqual(read(f(tf.scalar(5))), [expected]));
  check(11);
  tf.clone(factor);
  factor.dispose();
  factor = tf.scalar(3);
  check(16);
  term.dispose();
  term = tf.scalar(0);
  check(15);
  assert.equal(f.runs, 4);
});

compileTest('weights are folded while they stay the same, and always current', ({ compile }) => {
  const [weights, scale] = [tf.variable(tf.eye(4)), tf.variable(vector())];
  const fn = (x) => tf.add(tf.mul(tf.matMul(x, weights), tf.exp(scale)), 1);
  const f = compile(fn, { strict: true });
  const stepsAfter = (calls, changes) => {
    for (let call = 0; call < calls; call++) {
      if (changes) scale.assign(vector());
      const x = tf.reshape(vector(8), [2, 4]);
      assertClose(f(x), fn(x));
    }
    return f.explain().split('\n').length - 1;
  };
  assert.deepEqual(
    [stepsAfter(12), stepsAfter(1, true), stepsAfter(3, true), stepsAfter(70)],
    [1, 1, 2, 1],
  );
});

compileTest('passed variables are assigned, whichever they are', ({ compile }) => {
  const build = () => {
    const variables = listOf(3, (i) => tf.variable(tf.scalar(i + 1)));
    const fn = (a, b) => {
      a.assign(tf.add(a, b));
      variables[2].assign(tf.mul(variables[2], -1));
      return tf.stack([a, b, variables[2]]);
    };
    return { variables, fn };
  };
  const pairs = listOf(9, (k) => [k % 3, Math.floor(k / 3)]);
  for (const first of pairs) {
    const [ours, twin] = [build(), build()];
    const f = compile(ours.fn, { strict: true });
    for (const pair of [first, first, first, ...pairs, ...pairs, ...pairs]) {
      const got = f(...pair.map((i) => ours.variables[i]));
      assert.deepEqual(read(got), read(twin.fn(...pair.map((i) => twin.variables[i]))));
      assert.deepEqual(ours.variables.map(read), twin.variables.map(read));
    }
  }
  const count = compile((v) => v.assign(tf.add(v, 1)));
  for (let call = 0; call < 6; call++) {
    const v = tf.variable(tf.scalar(call));
    count(v);
    assert.deepEqual(read(v), [call + 1]);
  }
  assert.equal(count.runs, 2);
});

compileTest('gradients of a passed variable come under its own name', ({ compile }) => {
  const f = compile((v) => tf.variableGrads(() => tf.sum(tf.square(v)), [v]).grads);
  const [a, b] = [tf.variable(vector()), tf.variable(vector())];
  for (const v of [a, a, a, b, b, b, a]) assertClose(f(v)[v.name], tf.mul(v, 2));
});

for (const name of ['sgd', 'momentum', 'adagrad', 'adadelta', 'adam', 'adamax', 'rmsprop']) {
  compileTest(`a training step with ${name} follows the uncompiled one`, ({ compile }) => {
    const start = tf.reshape(vector(12), [4, 3]);
    const [ours, twin] = listOf(2, () => {
      const [weights, optimizer] = [tf.variable(start), tf.train[name](0.05, 0.9)];
      const loss = (x) => tf.mean(tf.square(tf.tanh(tf.matMul(x, weights))));
      return {
        weights,
        optimizer,
        step: (x) => optimizer.minimize(() => loss(x), true, [weights]),
      };
    });
    const step = compile(ours.step, { strict: true });
    for (let call = 0; call < 10; call++) {
      const x = tf.reshape(vector(20), [5, 4]);
      assertClose(step(x), twin.step(x), 1e-5);
      assertClose(ours.weights, twin.weights, 1e-5);
    }
    assert.equal(ours.optimizer.iterations, 10);
    for (const { optimizer } of [ours, twin]) {
      optimizer.dispose();
      // The momentum optimiser leaves its learning rate behind.
      optimizer.c?.dispose();
    }
  });
}

compileTest('an Error at replay names the kernel, and assigns nothing', ({ compile }) => {
  const [table, count] = [vector(), tf.variable(tf.scalar(0))];
  const f = compile((index) => {
    count.assign(tf.add(count, 1));
    return tf.gather(table, index);
  });
  const index = (value) => tf.tensor([value], [1], 'int32');
  for (let call = 0; call < 3; call++) f(index(call));
  assert.throws(() => f(index(4)), /^Error: GatherV2: /);
  assert.deepEqual([read(f(index(3))), read(count)], [[read(table)[3]], [4]]);
});

compileTest('an Error while it is recorded leaves nothing changed', ({ compile }) => {
  const { random: before } = Math;
  const f = compile((index) => tf.gather(tf.range(0, 3), index));
  const index = (value) => tf.tensor([value], [1], 'int32');
  f(index(0));
  assert.throws(() => f(index(7)), /GatherV2/);
  assert.equal(Math.random, before);
  assert.deepEqual(
    listOf(3, (i) => read(f(index(i)))[0]),
    [0, 1, 2],
  );
});

// The native tests fail each allocation of building and replaying.
compileTest('running out of handles while it records loses nothing', ({ compile, mock }) => {
  const { wasm } = tf.backend();
  const constant = vector();
  const v = tf.variable(constant);
  const fn = (x) => [tf.add(tf.mul(x, v), constant), tf.ones([2]), tf.scalar(3)];
  const duplicate = mock.method(wasm, 'duplicate');
  // Of the argument, the variable that shares its data, and the two constants.
  for (const failing of [1, 0, 1, 2]) {
    const [f, x] = [compile(fn), vector()];
    f(x);
    duplicate.mock.mockImplementationOnce(() => -1, duplicate.mock.callCount() + failing);
    assert.throws(() => f(x), Error);
    for (let call = 0; call < 3; call++) assert.deepEqual(f(x).map(read), fn(x).map(read));
  }
});

/** Each gives a new function, whose state is its own. */
const UNREPLAYABLE = [
  [/reads values/, () => (x) => (read(x)[0] > 0 ? tf.neg(x) : tf.square(x))],
  [/strings/, () => (x) => tf.where(tf.equal(tf.tensor(['a']), 'a'), x, tf.neg(x))],
  [/Unique depends on values/, () => (x) => tf.unique(tf.sign(x)).values],
  [/StringToHashBucketFast/, () => (x) => tf.mul(x, tf.string.stringToHashBucketFast(['a'], 9))],
  [
    /state/,
    () => {
      let total = tf.zeros([4]);
      return (x) => {
        total = tf.add(total, x);
        return total;
      };
    },
  ],
  [
    /state/,
    () => {
      let previous = tf.zeros([4]);
      return (x) => {
        const change = tf.sub(x, previous);
        previous = x;
        return change;
      };
    },
  ],
];

compileTest('what cannot be replayed stays right, with one warning', ({ compile, warnings }) => {
  for (const [k, [cause, make]] of UNREPLAYABLE.entries()) {
    const [f, twin] = [compile(make()), make()];
    for (let call = 0; call < 7; call++) {
      const x = vector();
      assert.deepEqual(read(f(x)), read(twin(x)));
    }
    assert.equal(warnings().length, k + 1);
    assert.match(warnings()[k], cause);
    assert.match(f.explain(), cause);
    const strict = compile(make(), { strict: true });
    assert.throws(() => listOf(3, () => strict(vector())), cause);
  }
});

compileTest('kept state, as in a stateful RNN, is followed', ({ compile, warnings }) => {
  let state = tf.keep(tf.scalar(0));
  const f = compile((x) => {
    const old = state;
    state = tf.keep(tf.add(old, x));
    old.dispose();
    return state;
  });
  assert.deepEqual(
    listOf(6, () => read(f(tf.scalar(1)))[0]),
    [1, 2, 3, 4, 5, 6],
  );
  assert.match(warnings().join(), /state/);
  state.dispose();
});

compileTest('state that is only read into JavaScript is followed', ({ compile, warnings }) => {
  let previous = tf.keep(tf.scalar(0));
  const f = compile((x) => {
    const [value] = read(previous);
    previous.dispose();
    previous = tf.keep(tf.add(x, 0));
    return tf.sub(x, value);
  });
  assert.deepEqual(
    [1, 2, 4, 8, 16].map((x) => read(f(tf.scalar(x)))[0]),
    [1, 1, 2, 4, 8],
  );
  assert.match(warnings().join(), /state/);
  previous.dispose();
});

compileTest('gradients see which arguments are the same, or variables', ({ compile }) => {
  const slope = (a, b) => tf.grad((u) => tf.sum(tf.mul(u, b)))(a);
  const f = compile(slope, { strict: true });
  for (let call = 0; call < 12; call++) {
    const a = vector();
    const b = call % 6 < 4 ? a : vector();
    assertClose(f(a, b), slope(a, b));
  }
  const [w, v] = [tf.variable(tf.scalar(2)), tf.variable(tf.scalar(3))];
  const count = compile((x) => Object.keys(tf.variableGrads(() => tf.mul(w, x)).grads).length);
  assert.deepEqual([...listOf(3, () => count(tf.scalar(1))), count(v)], [1, 1, 1, 2]);
});

compileTest('an argument that the function disposes is disposed', ({ compile }) => {
  const f = compile((x) => [tf.neg(x), x.dispose()][0], { strict: true });
  for (let call = 0; call < 4; call++) {
    const x = tf.scalar(call + 1);
    assert.deepEqual([read(f(x)), x.isDisposed], [[-call - 1], true]);
  }
});

compileTest('nothing is folded that would change a value by more than rounding', ({ compile }) => {
  const product = (x, weight) => tf.matMul(x, tf.fill([1, 8], weight));
  const cases = [
    [41, (x) => tf.div(tf.sub(product(x, 1), 41), 41)],
    [1000000.5, (x) => tf.batchNorm(product(x, 1), [1e6], [0.5])],
    [1.3, (x) => tf.sub(tf.add(product(x, 1), 12582912), 12582912)],
    [Number.POSITIVE_INFINITY, (x) => tf.mul(product(x, 1e-20), 1e-30)],
    [Number.POSITIVE_INFINITY, (x) => tf.mul(product(x, 1e-44), 1e-3)],
    [0, (x) => tf.add(product(tf.tile(x, [4, 1]), -1), tf.tile(tf.neg(x), [1, 8]))],
    [0, (x) => tf.maximum(-0, product(x, -1))],
  ];
  for (const [value, fn] of cases) {
    const [f, x] = [compile(fn, { strict: true }), tf.tensor([[value]])];
    for (let call = 0; call < 3; call++) assert.deepEqual(read(f(x)), read(fn(x)), `${fn}`);
  }
});

compileTest('a constant that a loop makes again and again is held once', ({ compile }) => {
  const v = tf.randomUniform([256, 256]);
  const f = compile((x) => {
    const step = (y) =>
      tf.matMul(tf.maximum(tf.sub(tf.ones(y.shape), y), tf.zerosLike(y)), tf.transpose(v));
    return listOf(30, () => 0).reduce(step, x);
  });
  const bytes = () => tf.memory().numBytesInWasm + tf.memory().numBytesInWasmCaches;
  const before = bytes();
  listOf(3, () => f(v).dispose());
  assert(bytes() - before < 10 * 4 * v.size, `${bytes() - before} bytes`);
});

compileTest('only seeded random numbers are replayed', ({ compile, warnings }) => {
  const [seededNoise, noise] = [7, undefined].map((seed) =>
    compile((x) => tf.add(x, tf.randomNormal([4], 0, 1, 'float32', seed))),
  );
  const distinct = (f) => new Set(listOf(6, () => `${read(f(tf.zeros([4])))}`)).size;
  assert.deepEqual([distinct(seededNoise), seededNoise.runs, warnings()], [1, 2, []]);
  assert.equal(distinct(noise), 6);
  assert.match(warnings()[0], /random/);
});

compileTest(
  'under a tape, nested, or on another backend, it runs the function',
  async ({ compile }) => {
    const f = compile((x) => tf.mul(x, read(x).length), { strict: true });
    const x = vector();
    for (let call = 0; call < 4; call++) assertClose(tf.grad(f)(x), [4, 4, 4, 4]);
    const outer = compile(() => f(x), { strict: true });
    for (let call = 0; call < 4; call++) assertClose(outer(), tf.mul(x, 4));
    await tf.setBackend('cpu');
    for (let call = 0; call < 4; call++) assertClose(f(x), tf.mul(x, 4));
    await tf.setBackend('wasm');
  },
);

compileTest('the cache is bounded, and keeps the latest signatures', ({ compile }) => {
  const f = compile((x, k) => tf.add(x, k));
  const visit = (k) => listOf(3, () => assert.deepEqual(read(f(tf.scalar(1), k)), [k + 1]));
  listOf(200, visit);
  assert.equal(f.explain().match(/^\[/gm).length, 64);
  listOf(8, (k) => visit(199 - k));
  assert.equal(f.runs, 400);
});

compileTest('explain shows the steps with their shapes', ({ compile }) => {
  const [filter, bias] = [tf.ones([3, 3, 2, 4]), vector()];
  const f = compile((x) => {
    const y = tf.relu(tf.add(tf.conv2d(x, filter, 1, 'same'), bias));
    return tf.sum(tf.square(y), -1);
  });
  listOf(2, () => f(tf.ones([1, 5, 5, 2])));
  assert.deepEqual(f.explain().split('\n'), [
    '[float32[1,5,5,2]]',
    '  Conv2D + Add + Relu: float32[1,5,5,2], float32[3,3,2,4], float32[4] -> float32[1,5,5,4]',
    '  Square + Sum: float32[1,5,5,4] -> float32[25,1]',
  ]);
});

compileTest('bad input is an Error that says why', ({ compile }) => {
  assert.throws(() => ag.compile(3), /compile: needs a function/);
  assert.throws(() => ag.compile(tf.neg, true), /compile: the options must be an object/);
  assert.throws(
    () => compile(async (x) => x)(vector()),
    /compile: the function must be synchronous/,
  );
  assert.throws(() => compile((x) => new Set([tf.neg(x)]))(vector()), /not in a Set/);
  const circle = [];
  circle.push(circle);
  assert.throws(() => compile(() => 0)(circle), /compile: a value is circular/);
  const f = compile((x) => tf.neg(x));
  const x = vector();
  listOf(3, () => f(x));
  x.dispose();
  assert.throws(() => f(x), /Neg: the tensor is disposed/);
});
