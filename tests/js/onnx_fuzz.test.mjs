// Damages the random models of each operator. A model must then run, or give an Error of the package's own.
import assert from 'node:assert/strict';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { loadOnnx } from 'tfjs-backend-argand/onnx';
import { CASES, sketchesOf } from './onnx_cases/index.mjs';
import { tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { mapValues, RUNS, tensorOfArray } from './support/onnx_runtime.mjs';

const MODELS = Number(process.env.ARGAND_FUZZ_MODELS ?? 4);

/** None is of a middling size, which would be valid and only slow. */
const INTEGERS = [
  0n,
  1n,
  2n,
  3n,
  7n,
  -1n,
  -2n,
  -9n,
  2n ** 31n,
  -(2n ** 31n),
  2n ** 40n,
  2n ** 63n - 1n,
  -(2n ** 63n),
];
const FLOATS = [0, -1, 0.5, 1e30, NaN, Infinity];
const OPS = Object.keys(CASES).filter((op) => /^\w+$/.test(op));

function damageBytes(random, file) {
  const bytes = [...file];
  const at = random.integer(0, bytes.length - 1);
  const changes = [
    [bytes[at] ^ (1 << random.integer(0, 7))],
    [random.integer(0, 255)],
    [],
    [bytes[at], bytes[at]],
  ];
  return Uint8Array.from(bytes.toSpliced(at, 1, ...random.pick(changes)));
}

/** Each field and list item of a message, as its owner and its key. */
function placesIn(owner) {
  return Object.entries(owner).flatMap(([key, value]) => {
    if (key.startsWith('$') || key === 'case' || value === undefined) return [];
    const isNested = typeof value === 'object' && !ArrayBuffer.isView(value);
    return [...(value.length === 0 ? [] : [[owner, key]]), ...(isNested ? placesIn(value) : [])];
  });
}

function damaged(random, key, value, names) {
  if (typeof value === 'bigint') return random.pick(INTEGERS);
  if (typeof value === 'number')
    return /type/i.test(key) ? random.integer(0, 17) : random.pick(FLOATS);
  if (typeof value === 'string') return random.pick(key === 'opType' ? OPS : names);
  if (Array.isArray(value)) {
    const at = random.integer(0, value.length - 1);
    return random.pick([[], value.toSpliced(at, 1), [...value, value[at]], value.toReversed()]);
  }
  if (!ArrayBuffer.isView(value) || value.length % 8 !== 0) return value;
  const numbers = new BigInt64Array(Uint8Array.from(value).buffer);
  return new Uint8Array(
    numbers.with(random.integer(0, numbers.length - 1), random.pick(INTEGERS)).buffer,
  );
}

/** Without declared shapes, the ops meet whatever is fed. */
const inMessage = (change) => (random, file) => {
  const message = fromBinary(ModelProtoSchema, file);
  for (const { type } of message.graph.input) type.value.value.shape = undefined;
  change(random, message);
  return toBinary(ModelProtoSchema, message);
};

/** The last node gets other operands, of any type and rank. */
function rewire(random, { graph }) {
  const { input } = graph.node.at(-1);
  const names = [...graph.input, ...graph.initializer].map(({ name }) => name);
  input[random.integer(0, input.length - 1)] = random.pick(names);
}

function replaceOp(random, { graph }) {
  const last = graph.node.at(-1);
  Object.assign(last, { opType: random.pick(OPS), domain: '', attribute: [] });
  if (random.unit() < 0.5) last.input.length = Math.min(last.input.length, random.integer(1, 3));
}

function damageFields(random, message) {
  const places = placesIn({ node: message.graph.node, initializer: message.graph.initializer });
  const names = ['', ...message.graph.node.flatMap(({ input, output }) => [...input, ...output])];
  for (let count = random.integer(1, 2); count > 0; count--) {
    const [owner, key] = random.pick(places);
    if (owner[key]?.length !== 0) owner[key] = damaged(random, key, owner[key], names);
  }
}

const DAMAGES = [
  damageBytes,
  ...[damageFields, damageFields, rewire, replaceOp, () => {}].map(inMessage),
];

/** A feed may get another rank, or become empty. */
function damagedFeed(random, x) {
  if (random.unit() < 0.8) return x;
  const changes = [
    { shape: [x.values.length] },
    { shape: [1, ...x.shape] },
    { shape: [...x.shape, 0], values: [] },
  ];
  if (x.values.length > 0) changes.push({ shape: [], values: x.values.slice(0, 1) });
  if (x.shape.length > 0)
    changes.push({ shape: x.shape.with(random.integer(0, x.shape.length - 1), 0), values: [] });
  return { ...x, ...random.pick(changes) };
}

function assertOwnError(error) {
  assert.match(error.message, /^(loadOnnx|run): /);
  let root = error;
  while (root.cause) root = root.cause;
  assert(root.constructor === Error, `${error.message}\n${root.stack}`);
}

function tryModel(file, feeds) {
  const before = tf.memory().numTensors;
  let model;
  try {
    model = loadOnnx(file);
    for (let run = 0; run < RUNS; run++) tf.dispose(model.run(feeds));
    // A fault of the compiler would be hidden by an uncompiled run.
    assert.doesNotMatch(model.explain(), /needs more calls/);
  } catch (error) {
    assertOwnError(error);
  } finally {
    model?.dispose();
  }
  assert.equal(tf.memory().numTensors, before);
}

for (const [op, { weight }] of Object.entries(CASES)) {
  test(`damaged models of ${op}`, () => {
    let left = MODELS * weight;
    for (const sketch of sketchesOf(op)) {
      for (const damage of DAMAGES) {
        const feeds = mapValues(sketch.drawFeeds(), (x) =>
          tensorOfArray(damage === damageBytes ? x : damagedFeed(sketch, x)),
        );
        tryModel(damage(sketch, sketch.file), feeds);
      }
      if (--left <= 0) break;
    }
  });
}
