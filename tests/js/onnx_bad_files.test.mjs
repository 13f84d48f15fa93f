// A file that is wrong gives an Error that names the cause, and leaves nothing behind.
import assert from 'node:assert/strict';
import { loadOnnx } from 'tfjs-backend-argand/onnx';
import { MAX_NESTING, MAX_NODES, MAX_READ } from '../../dist/esm/onnx/limits.js';
import { listOf, range } from './support/arrays.mjs';
import { tf } from './support/backend.mjs';
import { latin1 } from './support/files.mjs';
import {
  array,
  external,
  fileOf,
  graph,
  int64s,
  localFunction,
  node,
  reference,
  scalar,
} from './support/onnx_models.mjs';
import { modelTest } from './support/onnx_runtime.mjs';

const X = { x: ['float32'] };
const GOOD = array('float32', range(100));

/** A good weight comes first, so that there is something to leak. */
const withNodes = (nodes, weights, options) =>
  fileOf(graph(X, nodes, 'y', { good: GOOD, ...weights }), options);
const withWeight = (w) => withNodes([node('Add', 'x w', 'y')], { w });
const withOutside = (entries) =>
  withWeight(external('float32', [4], { location: 'w.bin', ...entries }));
const withFunctions = (functions, attributes) =>
  withNodes([node('local.F0', 'x', 'y', attributes)], {}, { functions });

function nestedIfs(depth) {
  const leaf = (name) => graph({}, [node('Neg', 'x', name)], name);
  let inner = leaf('z');
  for (let level = 1; level < depth; level++)
    inner = graph(
      {},
      [node('If', 'yes', `z${level}`, { then_branch: inner, else_branch: leaf('w') })],
      `z${level}`,
    );
  return withNodes([node('If', 'yes', 'y', { then_branch: inner, else_branch: leaf('w') })], {
    yes: scalar('bool', 1),
  });
}

/** Each calls the next, `fanOut` times. The last has the nodes `innermost`. */
function functionChain(length, fanOut, innermost = [node('Neg', 'v0', `v${fanOut}`)]) {
  const callsOf = (next) => listOf(fanOut, (at) => node(`local.F${next}`, `v${at}`, `v${at + 1}`));
  return listOf(length, (at) =>
    localFunction(`F${at}`, 'v0', at + 1 < length ? callsOf(at + 1) : innermost, `v${fanOut}`),
  );
}

const ifOfAttribute = [
  node('Constant', '', 'yes', { value: scalar('bool', 1) }),
  node('If', 'yes', 'y', {
    then_branch: reference('body', 'GRAPH'),
    else_branch: reference('body', 'GRAPH'),
  }),
];

const sequenceInput = () => {
  const main = graph(X, [node('Neg', 'x', 'y')], 'y');
  main.input[0].type = { value: { case: 'sequenceType', value: {} } };
  return fileOf(main);
};

const DATA = { externalData: { 'w.bin': new Uint8Array(16) } };

/** The file is made only when its test runs. */
const BAD_FILES = {
  'an HTML page': [
    () => latin1('<!DOCTYPE html><title>404</title>'),
    /not an ONNX model but an HTML/,
  ],
  'a Git LFS pointer': [
    () => latin1('version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 9\n'),
    /Git LFS pointer/,
  ],
  'a zip archive': [() => latin1('PK\x03\x04\x14\0\0\0'), /zip archive/],
  'an .ort file': [() => latin1('\x14\0\0\0ORTM\0\0\0\0'), /\.ort format/],
  'an empty file': [() => new ArrayBuffer(0), /empty/],
  'a file of zeros': [() => new Uint8Array(1000), /damaged or not an ONNX model/],
  'a file over the limit': [() => new ArrayBuffer(2 ** 31 + 1), /limit of 2 GiB/],
  'missing external data': [() => withOutside({}), /'w.bin' is missing: pass it in externalData/],
  'external data with the name of a method': [
    () => withOutside({ location: 'toString' }),
    /'toString' is missing/,
    DATA,
  ],
  'short external data': [() => withOutside({ offset: 4 }), /'w.bin' has 16 bytes/, DATA],
  'external data of another length': [
    () => withOutside({ length: 8 }),
    /needs 16 bytes, but its data has 8/,
    DATA,
  ],
  'a negative offset': [() => withOutside({ offset: -4 }), /offset -4/, DATA],
  'a negative length': [
    () => withOutside({ length: -4 }),
    /'w.bin'.*-4/,
    { externalData: { 'w.bin': new Uint8Array(20) } },
  ],
  'an offset that is no number': [() => withOutside({ offset: 'x' }), /offset NaN/, DATA],
  'a path as external data': [
    () => withOutside({}),
    /'w.bin'.*the bytes must be/,
    { externalData: { 'w.bin': './w.bin' } },
  ],
  'bytes in the place of the map': [
    () => withOutside({}),
    /externalData must/,
    { externalData: new Uint8Array(16) },
  ],
  'a shape that its data cannot fill': [
    () => withWeight(array('float32', [1], [1000])),
    /'w'.*needs 4000 bytes/,
  ],
  'too many values in a typed field': [
    () => withWeight({ type: 'float32', shape: [1], fields: { floatData: [1, 2] } }),
    /'w'.*has 8/,
  ],
  'a huge shape': [() => withWeight(array('float32', [1], [2 ** 40, 2 ** 40])), /'w'.*too large/],
  'a huge empty shape': [() => withWeight(array('float32', [], [0, 2 ** 50])), /'w'.*too large/],
  'a negative length in a shape': [
    () => withWeight(array('float32', [1], [-1, -1])),
    /'w'.*negative/,
  ],
  'too many axes': [() => withWeight(array('float32', [1], new Array(99).fill(1))), /'w'.*limit/],
  'a huge constant': [
    () => withNodes([node('ConstantOfShape', 's', 'y')], { s: int64s(2 ** 30, 2 ** 30) }),
    /ConstantOfShape.*(large|many)/,
  ],
  'a huge range': [
    () =>
      withNodes([node('Range', 'a b a', 'y')], {
        a: scalar('int64', 1),
        b: scalar('int64', 2 ** 50),
      }),
    /Range/,
  ],
  strings: [
    () => withWeight({ type: 'string', shape: [0], fields: {} }),
    /'w'.*STRING is not supported/,
  ],
  'a sequence as an input': [sequenceInput, /'x'.*only tensors/],
  'an input without a type': [
    () => fileOf(graph('x', [node('Add', 'x w', 'y')], 'y', { w: GOOD })),
    /'x' has no type/,
  ],
  'no outputs': [() => fileOf(graph(X, [], '', { w: GOOD })), /no outputs/],
  'a cycle': [
    () => withNodes([node('Add', 'x y', 'a'), node('Neg', 'a', 'y')]),
    /cycle through node/,
  ],
  'a node that reads itself': [() => withNodes([node('Neg', 'y', 'y')]), /cycle through node 'y'/],
  'a cycle through a subgraph': [
    () =>
      withNodes([
        node('If', 'x', 'y', { then_branch: graph({}, [], 'y'), else_branch: graph({}, [], 'x') }),
      ]),
    /cycle/,
  ],
  'an undefined name': [() => withNodes([node('Neg', 'z', 'y')]), /nothing defines the value 'z'/],
  'a name defined twice': [
    () => withNodes([node('Neg', 'x', 'y'), node('Abs', 'x', 'y')]),
    /'y' is defined twice/,
  ],
  'a missing input': [() => withNodes([node('Add', 'x', 'y')]), /Add.*input 'b' is missing/],
  'too many inputs': [() => withNodes([node('Neg', 'x x', 'y')]), /Neg.*at most 1 input/],
  'an unsupported output': [
    () => withNodes([node('MaxPool', 'x', 'a y', { kernel_shape: [2] })]),
    /MaxPool.*first output/,
  ],
  'unsupported ops, wherever they are': [
    () => {
      const branch = graph({}, [node('Det', 'x', 'd')], 'd');
      const nodes = [
        node('Unique', 'x', 'a'),
        node('org.Custom', 'x', 'b'),
        node('local.F0', 'x', 'c'),
        node('If', 'x', 'y', { then_branch: branch, else_branch: branch }),
      ];
      return withNodes(
        nodes,
        {},
        { functions: functionChain(1, 1, [node('com.microsoft.Attention', 'v0', 'v1')]) },
      );
    },
    /not supported: Unique, org.Custom, com.microsoft.Attention, Det\.$/,
  ],
  'an op with the name of a method': [
    () => withNodes([node('constructor', 'x', 'y')]),
    /not supported: constructor/,
  ],
  'an old opset': [() => withNodes([node('Add', 'x x', 'y')], {}, { opset: 6 }), /Add of opset 6/],
  'a future opset': [
    () => withNodes([node('Add', 'x x', 'y')], {}, { opset: 99 }),
    /Add of opset 99/,
  ],
  'an unknown attribute': [
    () => withNodes([node('Neg', 'x', 'y', { toString: 1 })]),
    /Neg.*attribute 'toString'/,
  ],
  'an attribute of another type': [
    () => withNodes([node('Softmax', 'x', 'y', { axis: 'last' })]),
    /'axis'.*INT, not STRING/,
  ],
  'a missing attribute': [() => withNodes([node('Concat', 'x x', 'y')]), /Concat.*'axis'.*missing/],
  'an unsupported mode': [
    () =>
      withNodes([
        node('Resize', 'x', 'y', { coordinate_transformation_mode: 'tf_crop_and_resize' }),
      ]),
    /tf_crop_and_resize is not supported/,
  ],
  'an unsupported activation': [
    () => withNodes([node('RNN', 'x x x', 'y', { activations: ['Sine'] })]),
    /activation 'Sine'/,
  ],
  'a recursive function': [
    () => withFunctions(functionChain(3, 1, [node('local.F0', 'v0', 'v1')])),
    /'F0' calls itself/,
  ],
  'functions that double at each level': [
    () => withFunctions(functionChain(25, 2)),
    new RegExp(`limit of ${MAX_NODES}`),
  ],
  'a default subgraph that holds itself': [
    () =>
      withFunctions([
        localFunction('F0', 'x', ifOfAttribute, 'y', { body: graph({}, ifOfAttribute, 'y') }),
      ]),
    /limit/,
  ],
  'functions nested too deeply': [
    () => withFunctions(functionChain(MAX_NESTING + 1, 1)),
    new RegExp(`limit of ${MAX_NESTING}`),
  ],
  'subgraphs nested too deeply': [
    () => nestedIfs(MAX_NESTING + 1),
    new RegExp(`limit of ${MAX_NESTING}`),
  ],
  'subgraphs nested far too deeply': [() => nestedIfs(200), new RegExp(`limit of ${MAX_NESTING}`)],
  'a shape of too many numbers': [
    () =>
      withNodes([node('Reshape', 'good s', 'y')], {
        s: array('int64', new Array(MAX_READ + 1).fill(1)),
      }),
    new RegExp(`Reshape.*at most ${MAX_READ}`),
  ],
  'weights over the limit, in one small piece of external data': [
    () =>
      withNodes(
        [node('Neg', 'x', 'y')],
        Object.fromEntries(
          listOf(2049, (at) => [`w${at}`, external('float32', [2 ** 18], { location: 'w.bin' })]),
        ),
      ),
    /limit of 2 GiB/,
    { externalData: { 'w.bin': new Uint8Array(2 ** 20) } },
  ],
};

for (const [name, [make, cause, options]] of Object.entries(BAD_FILES)) {
  modelTest(`${name} is refused`, () => {
    const [file, before] = [make(), tf.memory()];
    assert.throws(
      () => loadOnnx(file, options),
      (error) => {
        assert.match(error.message, /^loadOnnx: /);
        assert.match(error.message, cause);
        return true;
      },
    );
    assert.equal(tf.memory().numTensors, before.numTensors);
    assert(
      tf.memory().numBytesInWasmHeap - before.numBytesInWasmHeap < 2 ** 26,
      'the heap has grown',
    );
  });
}

modelTest('a file is refused wherever it is cut, unless only its unused opsets are lost', () => {
  const file = withNodes([node('Add', 'x good', 'y')]);
  const end = Buffer.from(file).indexOf('com.microsoft') - 4;
  for (let length = 1; length < end; length++)
    assert.throws(() => loadOnnx(file.subarray(0, length)), /truncated/, `at ${length}`);
});

modelTest(
  'models at the limit of nesting run, and so does a long chain listed backwards',
  (load) => {
    const chain = listOf(20001, (at) =>
      node(at ? 'Identity' : 'Neg', at ? `v${at}` : 'x', at < 20000 ? `v${at + 1}` : 'y'),
    );
    for (const file of [
      nestedIfs(MAX_NESTING),
      withFunctions(functionChain(MAX_NESTING, 1)),
      withNodes(chain.reverse()),
    ])
      assert.equal(load(file).run({ x: 2 }).y.arraySync(), -2);
  },
);
