import assert from 'node:assert/strict';
import { arrayOf, inexactOf, listOf, moved, sumOf, tabulate } from '../support/arrays.mjs';
import { asOnCpu } from '../support/cpu.mjs';
import { anyValues } from './movement.mjs';

const extentOf = (g) => g.integer(1, g.isLarge ? 90 : 9);
const shapeOf = (g) => [g.count(2), extentOf(g), extentOf(g), g.pick([1, 2, 3, 4, 5, 9])];
const modeOf = (g) => g.pick([{}, { alignCorners: true }, { halfPixelCenters: true }]);

/** A coordinate's rounding grows with the image. */
const accuracyOf = ([, height, width]) => ({ ulps: 8 + 2 * (height + width), floor: 1 });

/** The pixels, with their weights, that position `i` of `to` reads along an axis of `from`. */
function sourcesOf(i, from, to, { alignCorners, halfPixelCenters }, isNearest) {
  const scale = alignCorners && to > 1 ? (from - 1) / (to - 1) : from / to;
  if (isNearest) {
    // TensorFlow does this in float32, which decides the ties.
    const at = Math.fround((halfPixelCenters ? i + 0.5 : i) * Math.fround(scale));
    return [[Math.min(alignCorners ? Math.round(at) : Math.floor(at), from - 1), 1]];
  }
  const at = Math.max(halfPixelCenters ? (i + 0.5) * scale - 0.5 : i * scale, 0);
  return [
    [Math.floor(at), 1 - (at % 1)],
    [Math.min(Math.ceil(at), from - 1), at % 1],
  ];
}

const resize = (isNearest, isGradient) => (g) => {
  const moves = isNearest && !isGradient;
  const images = moves ? anyValues(g, shapeOf(g)) : g.array(shapeOf(g));
  const [batch, height, width, channels] = images.shape;
  const size = [extentOf(g), extentOf(g)];
  const attrs = { size, ...modeOf(g) };
  const dy = g.array([batch, ...size, channels]);
  const down = listOf(size[0], (y) => sourcesOf(y, height, size[0], attrs, isNearest));
  const across = listOf(size[1], (x) => sourcesOf(x, width, size[1], attrs, isNearest));
  if (moves) {
    const source = ([n, y, x, c]) => [n, down[y][0][0], across[x][0][0], c];
    return { inputs: { images }, attrs, expected: () => moved(images, dy.shape, source) };
  }
  const expected = () => {
    const dtype = inexactOf(g.dtype);
    const [resized, dx] = [dy, images].map(({ shape }) => tabulate(dtype, shape, () => 0));
    tabulate(dtype, dy.shape, ([n, y, x, c], o) => {
      for (const [row, a] of down[y]) {
        for (const [column, b] of across[x]) {
          const i = ((n * height + row) * width + column) * channels + c;
          for (const plane of images.im ? ['re', 'im'] : ['re']) {
            resized[plane][o] += a * b * images[plane][i];
            dx[plane][i] += a * b * dy[plane][o];
          }
        }
      }
    });
    return isGradient ? dx : resized;
  };
  const floor = isGradient ? 1 + Math.sqrt((size[0] * size[1]) / (height * width)) : 1;
  const inputs = isGradient ? { images, dy } : { images };
  return { inputs, attrs, expected, ...accuracyOf(dy.shape), floor };
};

const suppression = (more, dtypesOf) => (g, name) => {
  const count = g.count(g.isLarge ? 500 : 30);
  const inputs = { boxes: g.array([count, 4]), scores: g.array([count], { low: 0 }) };
  const attrs = {
    maxOutputSize: g.count(20),
    iouThreshold: g.real(0, 1),
    scoreThreshold: g.real(0, 0.5),
    ...more(g),
  };
  return asOnCpu(name, inputs, attrs, dtypesOf(g), { ulps: 8 });
};

function localResponse(g) {
  const x = g.array([g.count(2), g.count(4), g.count(4), g.count(20)]);
  const attrs = {
    depthRadius: g.integer(0, 5),
    bias: g.real(1, 2),
    alpha: g.real(0, 1),
    beta: g.real(0, 1),
  };
  const channels = x.shape[3];
  const near = (i) =>
    listOf(channels, (c) => i - (i % channels) + c).filter(
      (j) => Math.abs(i - j) <= attrs.depthRadius,
    );
  const norm = (i) => attrs.bias + attrs.alpha * sumOf(near(i).map((j) => x.re[j] ** 2));
  return {
    x,
    attrs,
    near,
    norm,
    result: (at) => tabulate(inexactOf(g.dtype), x.shape, (_, i) => at(i)),
  };
}

export const IMAGE = {
  ResizeBilinear: resize(false, false),
  ResizeBilinearGrad: resize(false, true),
  ResizeNearestNeighbor: resize(true, false),
  ResizeNearestNeighborGrad: resize(true, true),

  CropAndResize(g, name) {
    const image = g.array(shapeOf(g).with(0, 2));
    const count = g.count(4);
    const boxes = g.array([count, 4], { type: 'float32', low: -0.2, high: 1.2 });
    const attrs = {
      cropSize: [extentOf(g), extentOf(g)],
      method: g.pick(['bilinear', 'nearest']),
      extrapolationValue: g.real(-1, 1),
    };
    const inputs = { image, boxes, boxInd: g.ints([count], 0, 1) };
    return asOnCpu(name, inputs, attrs, [inexactOf(g.dtype)], accuracyOf(image.shape));
  },
  Transform(g, name) {
    const image = g.array(shapeOf(g));
    const rows = listOf(g.flag() ? 1 : image.shape[0], () =>
      [...listOf(6, () => g.real(-2, 2)), g.real(0, 0.02), g.real(0, 0.02)].map(Math.fround),
    );
    const attrs = {
      interpolation: g.pick(['nearest', 'bilinear']),
      fillMode: g.pick(['constant', 'reflect', 'wrap', 'nearest']),
      fillValue: g.integer(0, 1),
      outputShape: [extentOf(g), extentOf(g)],
    };
    const dtype = inexactOf(g.dtype);
    const matrices = (list) => arrayOf('float32', [list.length, 8], list.flat());
    // The cpu backend stops after the first image of a batch.
    const alone = (n) => {
      const one = moved(image, image.shape.with(0, 1), (index) => index.with(0, n));
      const inputs = { image: one, transforms: matrices([rows[n] ?? rows[0]]) };
      return asOnCpu(name, inputs, attrs, [dtype]).expected()[0].re;
    };
    const shape = image.shape.toSpliced(1, 2, ...attrs.outputShape);
    const expected = () => arrayOf(dtype, shape, listOf(shape[0], alone).flat());
    return {
      inputs: { image, transforms: matrices(rows) },
      attrs,
      expected,
      ...accuracyOf(image.shape),
    };
  },
  RotateWithOffset(g, name) {
    const image = g.array(shapeOf(g).with(3, 3));
    const fillValue = g.flag() ? g.integer(0, 1) : listOf(3, () => g.integer(0, 1));
    const center = g.flag() ? g.real(0, 1) : [g.real(0, 1), g.real(0, 1)];
    return asOnCpu(name, { image }, { radians: g.real(-7, 7), fillValue, center }, [
      inexactOf(g.dtype),
    ]);
  },
  FlipLeftRight: (g, name) => asOnCpu(name, { image: anyValues(g, shapeOf(g)) }, {}, [g.dtype]),

  NonMaxSuppressionV3: suppression(
    () => ({}),
    () => ['int32'],
  ),
  NonMaxSuppressionV4: suppression(
    (g) => ({ padToMaxOutputSize: g.flag() }),
    () => ['int32', 'int32'],
  ),
  NonMaxSuppressionV5: suppression(
    (g) => ({ softNmsSigma: g.pick([0, g.real(0.1, 1)]) }),
    (g) => ['int32', inexactOf(g.dtype)],
  ),

  LRN(g) {
    const { x, attrs, norm, result } = localResponse(g);
    const expected = () => result((i) => x.re[i] / norm(i) ** attrs.beta);
    return { inputs: { x }, attrs, expected, ulps: 16 };
  },
  LRNGrad(g) {
    const { x, attrs, near, norm, result } = localResponse(g);
    const [y, dy] = [g.array(x.shape), g.array(x.shape)];
    const { alpha, beta } = attrs;
    const throughNorms = (i) => sumOf(near(i).map((j) => (dy.re[j] * y.re[j]) / norm(j)));
    const expected = () =>
      result((i) => dy.re[i] / norm(i) ** beta - 2 * alpha * beta * x.re[i] * throughNorms(i));
    return { inputs: { x, y, dy }, attrs, expected, ulps: 16, floor: 4 };
  },

  Draw(g) {
    const [height, width, depth] = [g.integer(1, 6), g.integer(1, 6), g.pick([1, 3, 4])];
    const image = g.array([height, width, depth], { low: 0 });
    let painted;
    const context = {
      createImageData: (w, h) => ({ data: new Uint8ClampedArray(4 * w * h) }),
      putImageData: ({ data }) => {
        painted = [...data];
      },
    };
    const levelAt = ([pixel, c]) => {
      if (c === 3 && depth < 4) return 255;
      return Math.round(
        image.re[pixel * depth + (depth === 1 ? 0 : c)] * (g.dtype === 'int32' ? 1 : 255),
      );
    };
    return {
      inputs: { image },
      attrs: { canvas: { getContext: () => context } },
      verify: () => assert.deepEqual(painted, tabulate('int32', [height * width, 4], levelAt).re),
    };
  },
};
