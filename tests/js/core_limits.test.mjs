// What tfjs-core's own ops do with doubles and complex tensors. docs/limits.md must list it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { ag, tf } from './support/backend.mjs';
import { assertClose, test } from './support/check.mjs';

const OPS = Object.fromEntries(
  ['', 'linalg', 'losses', 'signal', 'image', 'sparse', 'fused'].flatMap((group) =>
    Object.entries(group ? tf[group] : tf)
      .filter(([, f]) => f?.name?.endsWith('__op'))
      .map(([name, f]) => [group ? `${group}.${name}` : name, f]),
  ),
);

/** Those that take no floats, and those that only check a rank before they call another. */
const LEFT_OUT =
  /^(all|any|bitwise|broadcastArgs|eye|logical|oneHot|rand|truncated|sparse.sparseReshape|signal.ha)|^(batchNorm|concat|pad|reverse|slice)\dd$/;

/** For ops that `(x)` and `(x, x)` do not suit: their arguments, from a maker of tensors. */
function argumentsOf(t) {
  const ints = (values) => tf.tensor(values, undefined, 'int32');
  const [x, image, volume, scalar] = [t(2, 2), t(1, 2, 2, 1), t(1, 2, 2, 2, 1), t()];
  const spectrum = ag.fft(x);
  const same = [1, 'same'];
  const filter = t(1, 1, 1, 1);
  const fused = [{ x: image, filter, strides: 1, pad: 'same' }];
  const margins = [[1, 1]];
  // biome-ignore format: a table
  return {
    addN: [[x, x]], concat: [[x, x]], stack: [[x, x]], split: [x, 2], tile: [x, [1, 2]], slice: [x, 0],
    reshape: [x, [4]], broadcastTo: [x, [2, 2, 2]], ensureShape: [x, [2, 2]], cast: [x, x.dtype],
    clipByValue: [x, 0, 1], pad: [t(3), margins], mirrorPad: [t(3), margins, 'reflect'],
    stridedSlice: [x, [0], [2], [1]], where: [[true, false], x, x], outerProduct: [t(2), t(2)],
    einsum: ['ij,jk->ik', x, x], dropout: [x, 0.5], movingAverage: [x, x, 0.5, 1], multinomial: [x, 1],
    gather: [x, [0]], gatherND: [x, ints([[0]])], scatterND: [ints([0, 1]), x, [2, 2]],
    tensorScatterUpdate: [x, ints([[0], [1]]), x], sparseToDense: [[0, 1], t(2), [2], scalar],
    unsortedSegmentSum: [x, [0, 1], 2], bincount: [ints([0, 1]), t(2), 2], denseBincount: [ints([0, 1]), t(2), 2],
    batchToSpaceND: [x, [2], [[0, 0]]], spaceToBatchND: [x, [2], [[0, 0]]], depthToSpace: [t(1, 1, 1, 4), 2],
    batchNorm: [x, t(2), t(2)], localResponseNormalization: [image],
    basicLSTMCell: [scalar, t(4, 8), t(8), x, x, x], multiRNNCell: [[(data, c) => [c, data]], x, [x], [x]],
    conv1d: [t(1, 2, 1), t(1, 1, 1), ...same], conv2d: [image, filter, ...same],
    conv3d: [volume, t(1, 1, 1, 1, 1), ...same], depthwiseConv2d: [image, filter, ...same],
    conv2dTranspose: [image, filter, image.shape, ...same], separableConv2d: [image, filter, filter, ...same],
    conv3dTranspose: [volume, t(1, 1, 1, 1, 1), volume.shape, ...same], dilation2d: [image, t(1, 1, 1), ...same],
    avgPool: [image, 2, ...same], maxPool: [image, 2, ...same], maxPoolWithArgmax: [image, 2, ...same],
    avgPool3d: [volume, 2, ...same], maxPool3d: [volume, 2, ...same], pool: [image, 2, 'avg', 'same', 1, 1],
    fft: [spectrum], ifft: [spectrum], irfft: [spectrum],
    raggedGather: [[ints([0, 2])], t(2), ints([0]), 1], raggedRange: [scalar, scalar, scalar],
    raggedTensorToTensor: [ints([1, 2]), t(2), scalar, [ints([0, 2])], ['ROW_SPLITS']],
    'linalg.bandPart': [x, 0, 0], 'signal.frame': [t(4), 2, 1], 'signal.stft': [t(4), 2, 1],
    'image.flipLeftRight': [image], 'image.grayscaleToRGB': [image], 'image.rgbToGrayscale': [t(1, 2, 2, 3)],
    'image.resizeBilinear': [image, [3, 3]], 'image.resizeNearestNeighbor': [image, [3, 3]],
    'image.rotateWithOffset': [image, 1], 'image.transform': [image, t(1, 8)], 'image.threshold': [t(2, 2, 3)],
    'image.cropAndResize': [image, t(1, 4), [0], [2, 2]], 'image.nonMaxSuppression': [t(1, 4), t(1), 1],
    'image.nonMaxSuppressionPadded': [t(1, 4), t(1), 1], 'image.nonMaxSuppressionWithScore': [t(1, 4), t(1), 1],
    'sparse.sparseFillEmptyRows': [[[0, 0]], t(1), [2, 2], scalar],
    'sparse.sparseSegmentMean': [x, [0], [0]], 'sparse.sparseSegmentSum': [x, [0], [0]],
    'fused.conv2d': fused, 'fused.depthwiseConv2d': fused, 'fused.matMul': [{ a: x, b: x }],
  };
}

function makerOf(dtype) {
  return (...shape) => {
    const size = tf.util.sizeFromShape(shape);
    return ag.tensor(
      Array.from({ length: size }, (_, i) => (((i * i) % 7) + 1) / 8),
      shape,
      dtype,
    );
  };
}

function resultOf(f, args) {
  try {
    return { tensors: tf.tensor_util.getTensorsInContainer(f(...args)) };
  } catch (error) {
    return { error };
  }
}

const PAGE = readFileSync('docs/limits.md', 'utf8');

/** The names in the first column of the table under a heading. */
function listedUnder(heading) {
  const [, section] = PAGE.split(`### ${heading}\n`);
  const firstCells = section
    .split('\n#')[0]
    .match(/^\|[^|]+/gm)
    .join();
  return [...firstCells.matchAll(/`([\w.]+)`/g)].map(([, name]) => name).sort();
}

test('each op gives doubles or refuses them, and the page lists those that refuse', () => {
  const [singles, doubles] = ['float32', 'float64'].map(makerOf);
  const [singleArguments, doubleArguments] = [singles, doubles].map(argumentsOf);
  const refusing = [];
  for (const [name, f] of Object.entries(OPS)) {
    if (LEFT_OUT.test(name)) continue;
    const count = resultOf(f, [singles(2, 2)]).error ? 2 : 1;
    const argsOf = (table, t) => table[name] ?? Array(count).fill(t(2, 2));
    assert.ifError(resultOf(f, argsOf(singleArguments, singles)).error);
    const { tensors, error } = resultOf(f, argsOf(doubleArguments, doubles));
    if (error) refusing.push(name);
    else
      assert(
        !tensors.some(({ dtype }) => ['float32', 'complex64'].includes(dtype)),
        `${name} narrows`,
      );
  }
  assert.equal(listedUnder('Ops that refuse doubles').join(' '), refusing.sort().join(' '));
});

test('ops whose formula holds only for reals refuse complex tensors', () => {
  const z = tf.complex([0, 0], [1, -1]);
  assert.throws(() => tf.moments(z), /^Error: moments: .*complex.*ag\.variance/);
  assert.throws(() => tf.losses.cosineDistance(z, z, 0), /^Error: cosineDistance: .*ag\.vdot/);
  assert.throws(() => tf.linalg.gramSchmidt([z, ag.mul(z, z)]), /^Error: gramSchmidt: .*qr/);
  assert.throws(() => tf.moments(ag.cast(z, 'complex128')), /^Error: moments: /);
  assertClose(tf.moments(tf.imag(z)).variance, [1]);
});

test('no op drops the imaginary part of its operands on the way', (context) => {
  const [real, complex] = [
    makerOf('float32'),
    (...shape) => ag.mul(makerOf('float32')(...shape), { re: 1, im: 2 }),
  ];
  const table = argumentsOf(complex);
  const runKernel = context.mock.method(tf.engine(), 'runKernel');
  const dropsPart = ({ arguments: [kernel, inputs, attrs] }) =>
    kernel === 'Cast' && inputs.x.dtype === 'complex64' && attrs.dtype !== 'complex64';
  const dropping = Object.entries(OPS).filter(([name, f]) => {
    if (LEFT_OUT.test(name)) return false;
    const args = table[name] ?? Array(resultOf(f, [real(2, 2)]).error ? 2 : 1).fill(complex(2, 2));
    runKernel.mock.resetCalls();
    return !resultOf(f, args).error && runKernel.mock.calls.some(dropsPart);
  });
  assert.deepEqual(
    dropping.map(([name]) => name),
    [],
  );
});

test('a complex scalar is read as both its parts', async () => {
  const z = tf.sum(tf.complex([3], [4]));
  assert.deepEqual([z.arraySync(), await z.array(), tf.scalar(3).arraySync()], [[3, 4], [3, 4], 3]);
});

test('the page says when transpose loses its conjugate flag', () => {
  const z = tf.complex([0, 0], [1, -1]);
  assertClose(tf.transpose(z, [0], true), z);
  const wide = ag.cast(tf.reshape(z, [1, 2]), 'complex128');
  assertClose(tf.transpose(wide, [0, 1], true), wide);
  assert.match(PAGE, /`tf\.transpose`[^|]*conjugate[^|]*complex128[^|]*rank 1/);
});
