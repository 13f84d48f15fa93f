// Generated code must give the bits of the loops that it replaces. An uncompiled function runs those
// loops, one op at a time, and so do the tiles of a program on a host that can make no code.
import assert from 'node:assert/strict';
import { isComplex, listOf, sizeOf } from './support/arrays.mjs';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const SEEDS = Number(process.env.ARGAND_FUZZ_GRAPHS ?? 1000) / 20;
const SPECIAL = [0, -0, 0.5, -1.5, 2.5, 6, 3e9, -3e9, 1e-42, Infinity, -Infinity, NaN];

const kernel = (name, inputs, attrs) => tf.engine().runKernel(name, inputs, attrs);
const like = (x, mask) => ag.cast(mask, x.dtype);

const OF_ALL = [
  (a, b) => ag.add(a, b),
  (a, b) => ag.sub(a, b),
  (a, b) => ag.mul(a, b),
  (a) => ag.mul(a, 3),
  (a) => ag.neg(a),
  (a) => ag.square(a),
  (a, b) => like(a, ag.abs2(ag.sub(a, b))),
];
const OF_REALS = [
  ...OF_ALL,
  (a) => ag.abs(a),
  (a, b) => ag.maximum(a, b),
  (a, b) => ag.minimum(a, b),
  (a) => ag.clip(a, -1, 2),
  (a) => ag.round(a),
  (x) => kernel('Relu', { x }),
  (x) => kernel('Relu6', { x }),
  (x) => kernel('Step', { x }, { alpha: 0 }),
  (a, b) => ag.square(ag.sub(a, b)),
  (a, b, c) => ag.where(ag.less(a, b), c, a),
  (a, b, c) => ag.where(tf.logicalOr(ag.greaterEqual(a, b), tf.logicalNot(ag.equal(b, c))), a, b),
  (a, b, c) =>
    like(a, tf.logicalXor(ag.notEqual(a, c), tf.logicalAnd(ag.less(0, b), ag.cast(a, 'bool')))),
  (a) => like(a, ag.cast(ag.cast(a, 'float32'), 'int32')),
];
const OF_FLOATS = [
  ...OF_REALS,
  (a, b) => ag.div(a, b),
  ...[ag.reciprocal, ag.sqrt, ag.rsqrt, ag.floor, ag.ceil, ag.tanh, ag.cos].map((f) => (a) => f(a)),
  (x, alpha) => kernel('Prelu', { x, alpha }),
  (a, b) => ag.where(ag.isNaN(a), b, a),
  (x, mean, offset) =>
    kernel('FusedBatchNorm', {
      x: ag.add(x, ag.mul(mean, offset)),
      mean,
      variance: like(x, 2),
      offset,
    }),
];
const OF_COMPLEX = [...OF_ALL, (a) => ag.conj(a), (a) => ag.exp(a), (a, b) => ag.div(a, b)];
const OF_INTEGERS = [...OF_REALS, (a, b) => kernel('BitwiseAnd', { a, b })];

const opsOf = (dtype) =>
  dtype === 'int32' ? OF_INTEGERS : isComplex(dtype) ? OF_COMPLEX : OF_FLOATS;
const DTYPES = ['float32', 'float32', 'float32', 'int32', 'float64', 'complex64', 'complex128'];

function tensorOf(random, shape, dtype, specialShare = 0.1) {
  const value = () => {
    if (dtype === 'int32')
      return random.pick([random.integer(-9, 9), random.integer(-(2 ** 31), 2 ** 31 - 1)]);
    return random.unit() < specialShare ? random.pick(SPECIAL) : 4 * random.unit() - 2;
  };
  return ag.tensor(listOf(sizeOf(shape) * (isComplex(dtype) ? 2 : 1), value), shape, dtype);
}

/** A function from some tensors to all the values that it computes. Each op takes the one before. */
function chainOf(random, dtype) {
  const steps = listOf(random.integer(2, 9), () => [
    random.pick(opsOf(dtype)),
    random.unit(),
    random.unit(),
  ]);
  return (...inputs) => {
    const values = inputs.toReversed();
    for (const [op, ...places] of steps)
      values.push(
        op(values.at(-1), ...places.map((place) => values[Math.floor(place * values.length)])),
      );
    return values.slice(inputs.length);
  };
}

/** It tells -0 from 0, but no NaN from another. */
const valuesOf = (results) => results.map((x) => [x.dtype, x.shape, Array.from(x.dataSync())]);

function assertReplayIsEqual(f, makeInputs, label, oracle = f) {
  const compiled = ag.compile(f, { strict: true });
  try {
    for (let call = 0; call < 4; call++) {
      tf.tidy(() => {
        const inputs = makeInputs();
        const results = compiled(...inputs);
        if (call >= 2) assert.deepEqual(valuesOf(results), valuesOf(oracle(...inputs)), label);
      });
    }
    return compiled.explain();
  } finally {
    compiled.dispose();
  }
}

function tryChain(seed) {
  const random = seeded(seed);
  const dtype = random.pick(DTYPES);
  const shape = [random.pick([1, 2, 7, 60]), random.pick([1, 3, 16, 37, 128, 400, 1040])];
  const shapes = [shape, ...listOf(2, () => random.pick([shape, [], [shape[1]], [shape[0], 1]]))];
  const [chain, ending] = [chainOf(random, dtype), random.integer(0, 3)];
  const f = (...inputs) => {
    const values = chain(...inputs);
    const last = values.at(-1);
    if (ending === 0) return [kernel('Sum', { x: last }, { axis: [1] })];
    if (ending === 1) return [last, values[0], ag.equal(last, values[0])];
    return [last];
  };
  const specialShare = ending === 0 ? 0 : 0.1;
  assertReplayIsEqual(
    f,
    () => shapes.map((own) => tensorOf(random, own, dtype, specialShare)),
    `seed ${seed}`,
  );
}

function tryScan(seed) {
  const random = seeded(seed);
  const dtype = random.pick(DTYPES);
  const [shape, length] = [[random.pick([1, 1, 2, 3, 4, 7, 16])], random.integer(1, 9)];
  const [chain, reverse] = [chainOf(random, dtype), random.unit() < 0.5];
  const constant = tensorOf(random, shape, dtype);
  const stepWith =
    (gain) =>
    ([first, second], [x, scalar]) => {
      const values = chain(first, second, x, scalar, gain, constant);
      return [
        [values.at(-1), first],
        [values[0], second],
      ];
    };
  const scanned = (first, second, xs, scalars, gain) =>
    ag.scan(stepWith(gain), [first, second], [xs, scalars], { reverse }).flat();
  const plainly = (first, second, xs, scalars, gain) => {
    const slices = [xs, scalars].map((value) => kernel('Unpack', { value }, { axis: 0 }));
    let carry = [first, second];
    const ys = [];
    for (let done = 0; done < length; done++) {
      const at = reverse ? length - 1 - done : done;
      [carry, ys[at]] = stepWith(gain)(carry, [slices[0][at], slices[1][at]]);
    }
    return [
      ...carry,
      ...[0, 1].map((k) =>
        kernel(
          'Pack',
          ys.map((y) => y[k]),
          { axis: 0 },
        ),
      ),
    ];
  };
  const shapes = [shape, shape, [length, ...shape], [length], []];
  assertReplayIsEqual(
    scanned,
    () => shapes.map((own) => tensorOf(random, own, dtype)),
    `seed ${seed}`,
    plainly,
  );
}

function tryEpilogue(seed) {
  const random = seeded(seed);
  const [channels, depth] = [random.pick([16, 20, 64, 300]), random.pick([3, 16, 40])];
  const image = [random.integer(1, 2), random.pick([1, 9, 24]), random.pick([1, 18])];
  const [weights, product] = random.pick([
    [[depth, channels], (x, w) => kernel('BatchMatMul', { a: x, b: w })],
    [[3, 3, depth, channels], (x, w) => tf.conv2d(x, w, 1, 'same')],
    [
      [3, 3, depth, Math.ceil(channels / depth / 4) * 4],
      (x, w) => tf.depthwiseConv2d(x, w, 1, 'same'),
    ],
  ]);
  const [w, chain] = [tensorOf(random, weights, 'float32', 0), chainOf(random, 'float32')];
  const f = (x, other) => {
    const sums = product(x, w);
    return [chain(ag.mul(sums, tf.erf(sums)), sums, other).at(-1)];
  };
  const makeInputs = () =>
    [
      [...image, depth],
      [...image, 1],
    ].map((own) => tensorOf(random, own, 'float32', 0));
  return assertReplayIsEqual(f, makeInputs, `seed ${seed}`);
}

const { Module } = WebAssembly;

/** The modules that the host is asked for during `work`. */
function modulesOf(context, work, make = (...args) => new Module(...args)) {
  // biome-ignore lint/complexity/useArrowFunction: it is called with `new`
  const spy = context.mock.method(WebAssembly, 'Module', function (...args) {
    return make(...args);
  });
  work();
  return spy.mock.calls;
}

for (const [name, attempt] of Object.entries({ chain: tryChain, scan: tryScan })) {
  test(`a generated ${name} has the bits of its ops`, (context) => {
    const modules = modulesOf(context, () =>
      listOf(4 * SEEDS, (seed) => tf.tidy(() => attempt(seed))),
    );
    assert(modules.length > 2 * SEEDS, `only ${modules.length} functions were made`);
    assert.deepEqual(
      modules.flatMap(({ error }) => error ?? []),
      [],
    );
  });

  test(`a ${name} has those bits too where no code can be made`, (context) => {
    const refuse = () => assert.fail('Wasm code generation disallowed by embedder');
    const modules = modulesOf(
      context,
      () => listOf(SEEDS, (seed) => tf.tidy(() => attempt(1e6 + seed))),
      refuse,
    );
    assert(modules.length > SEEDS / 2);
  });
}

test('a chain that runs in the epilogue of a product has the bits of its ops', () => {
  const programs = listOf(SEEDS, (seed) => tf.tidy(() => tryEpilogue(seed)));
  const joined = programs.filter((steps) => /(MatMul|Conv2D|Native) \+ .*Erf/.test(steps));
  assert(joined.length > SEEDS / 2, `only ${joined.length} chains were joined to their products`);
});

test('equal chains share one function, which outlives their programs', (context) => {
  const x = tf.ones([500]);
  const build = () =>
    assertReplayIsEqual(
      (y) => [tf.sqrt(tf.ceil(tf.neg(tf.floor(tf.neg(y)))))],
      () => [x],
    );
  assert.equal(modulesOf(context, () => listOf(3, build)).length, 1);
});

test('a chain reads long rows of a view in place, beside every kind of broadcast', () => {
  const random = seeded(7);
  const noise = (shape, dtype) =>
    ag.cast(
      ag.tensor(
        listOf(sizeOf(shape), () => 200 * random.unit() - 100),
        shape,
      ),
      dtype,
    );
  const endings = [(y) => y, (y) => tf.sum(y, 1), (y) => tf.mean(y), (y) => tf.max(ag.real(y), 1)];
  for (const dtype of ['float32', 'float64', 'int32', 'complex64']) {
    for (const [rows, length] of [
      [3, 32],
      [16, 64],
      [37, 80],
      [700, 128],
      [5, 1040],
    ]) {
      for (const other of [[], [length], [rows, 1], [rows, length]]) {
        const ending = random.pick(endings);
        const gates = (all, x) => {
          const [a, b, c] = tf.split(all, 3, 1);
          const y = ag.add(ag.mul(ag.sub(a, x), b), c);
          return [ending(y), ag.neg(y), ending(c)];
        };
        const compiled = ag.compile(gates, { strict: true });
        tf.tidy(() => {
          const args = [noise([rows, 3 * length], dtype), noise(other, dtype)];
          const valuesOf = (f) => f(...args).map((y) => y.dataSync());
          const expected = valuesOf(gates);
          for (let call = 0; call < 4; call++)
            assert.deepEqual(valuesOf(compiled), expected, `${dtype} ${rows}×${length} [${other}]`);
        });
        compiled.dispose();
      }
    }
  }
});
