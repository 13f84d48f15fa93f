import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { assertClose, assertTensor, test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

const run = (name, inputs, attrs) => tf.engine().runKernel(name, inputs, attrs);
const sizeOf = tf.util.sizeFromShape;
const TOLERANCES = { float32: 2e-6, float64: 1e-13 };
const MODES = [{}, { alignCorners: true }, { halfPixelCenters: true }];

function dot(a, b) {
  const weights = b.dataSync();
  return a.dataSync().reduce((sum, value, i) => sum + value * weights[i], 0);
}

/** The values of `at(n, y, x, c)` over a shape. */
function tabulate([batch, height, width, channels], at) {
  const values = [];
  for (let n = 0; n < batch; n++)
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++)
        for (let c = 0; c < channels; c++) values.push(at(n, y, x, c));
  return values;
}

function randomImages(random, dtype) {
  const { integer } = random;
  const shape = [integer(1, 3), integer(1, 9), integer(1, 9), random.pick([1, 2, 3, 4, 5, 19])];
  const values = random.values(sizeOf(shape));
  const [, height, width, channels] = shape;
  const pixel = (n, y, x, c) => values[((n * height + y) * width + x) * channels + c];
  /** Every pixel weighted by a tent around the point, with `fill` outside the image. */
  const tent = (n, y, x, c, fill = 0) => {
    let sum = fill;
    for (let i = 0; i < height; i++)
      for (let j = 0; j < width; j++) {
        const weight = Math.max(0, 1 - Math.abs(y - i)) * Math.max(0, 1 - Math.abs(x - j));
        sum += weight * (pixel(n, i, j, c) - fill);
      }
    return sum;
  };
  return { images: ag.tensor(values, shape, dtype), shape, pixel, tent };
}

function sourceOf(i, from, to, { alignCorners, halfPixelCenters }) {
  if (alignCorners) return to > 1 ? (i * (from - 1)) / (to - 1) : 0;
  const at = halfPixelCenters ? ((i + 0.5) * from) / to - 0.5 : (i * from) / to;
  return Math.min(Math.max(at, 0), from - 1);
}

for (const [dtype, tolerance] of Object.entries(TOLERANCES)) {
  test(`bilinear resizing of ${dtype} is a sum of tents`, () => {
    const random = seeded(1);
    for (let round = 0; round < 90; round++) {
      const { images, shape, tent } = randomImages(random, dtype);
      const size = [random.integer(1, 14), random.integer(1, 14)];
      const mode = MODES[round % 3];
      const outShape = [shape[0], ...size, shape[3]];
      const expected = tabulate(outShape, (n, y, x, c) =>
        tent(n, sourceOf(y, shape[1], size[0], mode), sourceOf(x, shape[2], size[1], mode), c),
      );
      const result = run('ResizeBilinear', { images }, { size, ...mode });
      assertTensor(result, dtype, outShape, expected, tolerance);
    }
  });

  test(`the resize gradients of ${dtype} are adjoints`, () => {
    const random = seeded(2);
    for (let round = 0; round < 120; round++) {
      const name = round % 2 ? 'ResizeBilinear' : 'ResizeNearestNeighbor';
      const { images } = randomImages(random, dtype);
      const attrs = { size: [random.integer(1, 14), random.integer(1, 14)], ...MODES[round % 3] };
      const y = run(name, { images }, attrs);
      const dy = ag.tensor(random.values(y.size), y.shape, dtype);
      const dx = run(`${name}Grad`, { images, dy }, attrs);
      assert.deepEqual([dx.dtype, dx.shape], [dtype, images.shape]);
      assert(Math.abs(dot(y, dy) - dot(images, dx)) < 20 * tolerance, `${name} ${round}`);
    }
  });

  test(`each ${dtype} image of a batch gets its own transform`, () => {
    const random = seeded(3);
    for (let round = 0; round < 20; round++) {
      const { images, shape, tent } = randomImages(random, dtype);
      const rows = Array.from({ length: shape[0] }, () => [...random.values(6), 1 / 16, 1 / 32]);
      const outShape = [shape[0], 5, 6, shape[3]];
      const expected = tabulate(outShape, (n, y, x, c) => {
        const m = rows[n];
        const at = (i) => (m[i] * x + m[i + 1] * y + m[i + 2]) / (m[6] * x + m[7] * y + 1);
        return tent(n, at(3), at(0), c, 0.5);
      });
      const result = run(
        'Transform',
        { image: images, transforms: tf.tensor(rows) },
        { interpolation: 'bilinear', fillMode: 'constant', fillValue: 0.5, outputShape: [5, 6] },
      );
      assertTensor(result, dtype, outShape, expected, tolerance);
    }
  });

  test(`local response normalisation of ${dtype} follows its definition`, () => {
    const { images, shape, pixel } = randomImages(seeded(4), dtype);
    for (const depthRadius of [0, 2, 2 ** 31 - 1]) {
      const expected = tabulate(shape, (n, y, x, c) => {
        let squares = 0;
        for (let k = 0; k < shape[3]; k++) {
          if (Math.abs(k - c) <= depthRadius) squares += pixel(n, y, x, k) ** 2;
        }
        return pixel(n, y, x, c) / (2 + 0.3 * squares) ** 0.75;
      });
      const result = run('LRN', { x: images }, { depthRadius, bias: 2, alpha: 0.3, beta: 0.75 });
      assertTensor(result, dtype, shape, expected, tolerance);
    }
  });
}

test('the gradient of local response normalisation matches finite differences', () => {
  const random = seeded(5);
  const attrs = { depthRadius: 2, bias: 1, alpha: 0.7, beta: 0.6 };
  const doubles = (values) => ag.tensor(values, [1, 1, 2, 7], 'float64');
  const values = random.values(14);
  const [x, dy] = [doubles(values), doubles(random.values(14))];
  const loss = (i, step) =>
    dot(run('LRN', { x: doubles(values.with(i, values[i] + step)) }, attrs), dy);
  const slopes = values.map((_, i) => (loss(i, 1e-5) - loss(i, -1e-5)) / 2e-5);
  assertClose(run('LRNGrad', { x, y: run('LRN', { x }, attrs), dy }, attrs), slopes, 1e-8);
});

test('a resize large enough to be shared between threads keeps a ramp', () => {
  const ramp = (scale) => (n, y, x, c) => 100 * n + (3 * y + x) * scale + c;
  const images = tf.tensor(tabulate([2, 65, 81, 3], ramp(1)), [2, 65, 81, 3]);
  const result = tf.image.resizeBilinear(images, [257, 321], true);
  assertClose(result, tabulate(result.shape, ramp(0.25)), 0);
});

test('nearest resizing and flipping move strings and complex numbers', () => {
  const words = tf.tensor(['a', 'b'], [1, 1, 2, 1]);
  const size = [2, 3];
  const resized = run('ResizeNearestNeighbor', { images: words }, { size });
  assert.equal(resized.dataSync().join(''), 'aabaab');
  assert.equal(run('FlipLeftRight', { image: words }).dataSync().join(''), 'ba');
  const images = ag.tensor([1, 2, 3, 4], [1, 2, 1, 1], 'complex128');
  const result = run('ResizeNearestNeighbor', { images }, { size: [1, 2], halfPixelCenters: true });
  assertTensor(result, 'complex128', [1, 1, 2, 1], [3, 4, 3, 4], 0);
});

test('a crop of the whole image never falls off its edge', () => {
  for (let extent = 2; extent < 30; extent++) {
    const image = tf.ones([1, extent, extent, 1]);
    const boxes = [
      [0, 0, 1, 1],
      [1, 1, 0, 0],
    ];
    const crops = tf.image.cropAndResize(image, boxes, [0, 0], [12, 50], 'bilinear', -1);
    assert.equal(tf.min(crops).arraySync(), 1);
  }
});

test('coordinates that are not finite read the fill value', () => {
  const image = tf.ones([1, 2, 2, 1]);
  for (const bad of [Number.NaN, Number.POSITIVE_INFINITY, -1e30]) {
    for (const method of ['nearest', 'bilinear']) {
      const crop = tf.image.cropAndResize(image, [[bad, 0, bad, 1]], [0], [1, 2], method, 7);
      assertClose(crop, [7, 7], 0);
      const moved = tf.image.transform(image, [[1, 0, bad, 0, 1, 0, 0, 0]], method, 'constant', 7);
      assertClose(moved, [7, 7, 7, 7], 0);
    }
  }
  assertClose(tf.image.rotateWithOffset(image, Number.NaN, 7), [7, 7, 7, 7], 0);
});

test('non-max suppression is the greedy choice', () => {
  const random = seeded(6);
  const corner = () => [random.integer(0, 12), random.integer(0, 12)];
  const corners = Array.from({ length: 200 }, corner);
  const scores = corners.map((_, i) => (i % 17 ? random.integer(0, 20) : Number.NaN));
  const overlap = (a, b) => {
    const side = (axis) => Math.max(0, 4 - Math.abs(corners[a][axis] - corners[b][axis]));
    return (side(0) * side(1)) / (32 - side(0) * side(1));
  };
  const boxes = corners.map(([y, x]) => [y + 4, x, y, x + 4]);
  for (const threshold of [0, 0.3, 1]) {
    const picks = [];
    const eligible = [...scores.keys()].filter((i) => scores[i] > 2);
    for (const i of eligible.sort((a, b) => scores[b] - scores[a])) {
      if (picks.every((pick) => overlap(i, pick) <= threshold)) picks.push(i);
    }
    const result = tf.image.nonMaxSuppression(boxes, scores, 50, threshold, 2);
    assert.deepEqual(result.arraySync(), picks.slice(0, 50));
  }
});

test('bad arguments of the image kernels are refused by name', () => {
  const image = tf.ones([1, 2, 2, 1]);
  const box = {
    boxes: tf.ones([1, 4]),
    boxInd: tf.tensor([0], [1], 'int32'),
    scores: tf.ones([1]),
  };
  const valid = {
    ...{ size: [2, 2], cropSize: [2, 2], method: 'nearest', radians: 1, center: 0.5, fillValue: 0 },
    ...{ interpolation: 'nearest', fillMode: 'wrap', depthRadius: 1, bias: 1, alpha: 1, beta: 1 },
    ...{ maxOutputSize: 1, iouThreshold: 0.5, scoreThreshold: 0 },
  };
  for (const [name, inputs, attrs, cause] of [
    ['ResizeBilinear', { images: image }, { size: [1e5, 1e5] }, '10000000000 elements'],
    ['ResizeBilinear', { images: image }, { size: [-1, 2] }, 'negative'],
    ['ResizeBilinear', { images: tf.ones([1, 0, 2, 1]) }, {}, 'no pixels'],
    ['ResizeNearestNeighbor', { images: image }, { size: [2] }, 'height, width'],
    ['ResizeBilinearGrad', { images: image, dy: tf.ones([2, 2, 2, 1]) }, {}, 'dy must'],
    ['CropAndResize', { image, ...box, boxInd: tf.tensor([-1], [1], 'int32') }, {}, 'image -1'],
    ['CropAndResize', { image, ...box, boxes: tf.ones([1, 3]) }, {}, 'boxes must'],
    ['CropAndResize', { image: tf.complex(image, image), ...box }, {}, 'complex64'],
    ['Transform', { image, transforms: tf.ones([2, 8]) }, {}, 'transforms must'],
    ['Transform', { image, transforms: tf.ones([1, 8]) }, { fillMode: 'x' }, 'fillMode'],
    ['RotateWithOffset', { image }, { fillValue: [] }, 'fillValue'],
    ['RotateWithOffset', { image }, { center: [] }, 'center'],
    ['LRN', { x: image }, { depthRadius: -1 }, 'depthRadius'],
    ['LRNGrad', { x: image, y: image, dy: tf.ones([4]) }, {}, 'dy must'],
    ['NonMaxSuppressionV3', { ...box, scores: tf.ones([2]) }, {}, 'boxes must'],
    ['NonMaxSuppressionV4', box, { maxOutputSize: -1 }, 'maxOutputSize'],
  ]) {
    assert.throws(() => run(name, inputs, { ...valid, ...attrs }), RegExp(`${name}: .*${cause}`));
  }
});

test('draw paints a canvas and leaves no tensor behind', () => {
  let painted;
  const context = {
    createImageData: (width, height) => ({ data: new Uint8ClampedArray(4 * width * height) }),
    putImageData: ({ data }) => {
      painted = [...data];
    },
  };
  const canvas = { getContext: () => context };
  const grey = tf.tensor([[0.2, 1]]);
  const before = tf.memory().numTensors;
  tf.browser.draw(grey, canvas, { imageOptions: { alpha: 0.4 } });
  assert.equal(tf.memory().numTensors, before);
  assert.deepEqual(painted, [51, 51, 51, 102, 255, 255, 255, 102]);
  assert.deepEqual([canvas.height, canvas.width], [1, 2]);
  tf.browser.draw(tf.tensor([1, 2, 3, 4], [1, 1, 4], 'int32'), canvas);
  assert.deepEqual(painted, [1, 2, 3, 4]);
  assert.throws(() => tf.browser.draw(tf.tensor([[2]]), canvas), /Draw: .*range/);
  assert.throws(() => run('Draw', { image: grey }, {}), /Draw: canvas/);
  const image = ag.tensor([1], [1, 1], 'float64');
  assert.throws(() => run('Draw', { image }, { canvas }), /Draw: .*float64/);
});
