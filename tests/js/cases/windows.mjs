// Convolution, pooling and dilation, forward and backward, all from one list of what touches what.
import {
  arrayOf,
  listOf,
  mapIndices,
  offsetOf,
  range,
  sizeOf,
  transposed,
} from '../support/arrays.mjs';
import { NON_FINITE } from '../support/draws.mjs';
import { dotAccuracy, fusionOf } from './matrix.mjs';

/** `shared` is the padding of both ends, unless it is 'same' or given as pairs. */
function axisOf(g, { filter, stride, dilation, most }, padKind, rounding, shared) {
  const reach = (filter - 1) * dilation + 1;
  if (padKind === 'same') {
    const input = g.integer(1, most);
    const output = Math.ceil(input / stride);
    return { input, output, before: Math.max((output - 1) * stride + reach - input, 0) >> 1 };
  }
  const [before, after] = listOf(2, () =>
    padKind === 'pairs' ? g.integer(0, filter - 1) : shared,
  );
  const input = Math.max(reach - before - after, 1) + g.integer(0, most - 1);
  const output = Math[rounding ?? 'floor']((input + before + after - reach) / stride) + 1;
  return { input, output, before, after };
}

/**
 * A random window over `rank` spatial axes. Large ones are mostly the shapes that have paths of
 * their own: square filters of side 1, 3 or 5, with strides of 1 or 2.
 */
function windowOf(g, rank, { dilates = true, formats = rank === 2, pads } = {}) {
  const isUsual = g.chance(g.isLarge ? 0.85 : 0.3);
  const [side, step] = [g.pick(rank === 2 ? [1, 3, 3, 3, 5] : [1, 3]), g.pick([1, 1, 2])];
  const isDilated = dilates && !isUsual && g.flag();
  const most = rank === 2 ? (g.isLarge ? 26 : 9) : g.isLarge ? 7 : 4;
  const settings = listOf(rank, () => ({
    filter: isUsual ? side : g.integer(1, rank === 2 ? 5 : 3),
    stride: isUsual ? step : g.integer(1, 4),
    dilation: isDilated ? g.integer(1, 3) : 1,
    most,
  }));
  const [filter, strides, dilations] = ['filter', 'stride', 'dilation'].map((key) =>
    settings.map((setting) => setting[key]),
  );
  const padKind = g.pick(
    pads ?? ['same', 'same', 'valid', 'number', ...(rank === 2 ? ['pairs'] : [])],
  );
  const isGiven = padKind === 'number' || padKind === 'pairs';
  const dimRoundingMode =
    isGiven && dilates ? g.pick([undefined, 'floor', 'round', 'ceil']) : undefined;
  const shared = padKind === 'number' ? g.integer(0, Math.min(...filter) - 1) : 0;
  const axes = settings.map((setting) => axisOf(g, setting, padKind, dimRoundingMode, shared));

  const isChannelsFirst = formats && g.chance(0.3);
  const order = isChannelsFirst ? [0, 3, 1, 2] : range(rank + 2);
  const reordered = (list) => order.map((axis) => list[axis]);
  const pairs = reordered([[0, 0], ...axes.map(({ before, after }) => [before, after]), [0, 0]]);
  const batch = g.count(2);
  const [input, output] = ['input', 'output'].map((key) => [
    batch,
    ...axes.map((axis) => axis[key]),
  ]);
  const taps = mapIndices(filter, (tap) => [...tap]);

  /** For each output pixel, the taps that fall inside, as [input pixel, tap]. */
  const links = () =>
    mapIndices(output, ([n, ...at]) =>
      taps.flatMap((tap, t) => {
        const place = at.map((o, i) => o * strides[i] + tap[i] * dilations[i] - axes[i].before);
        const isInside = place.every((p, i) => p >= 0 && p < axes[i].input);
        return isInside ? [[offsetOf(input, [n, ...place]), t]] : [];
      }),
    );
  const attrs = {
    strides,
    pad: { number: shared, pairs }[padKind] ?? padKind,
    dimRoundingMode,
    ...(dilates && { dilations }),
    ...(formats && { dataFormat: isChannelsFirst ? 'NCHW' : 'NHWC' }),
  };
  const laidOut = (x) => (isChannelsFirst ? transposed(x, order) : x);
  return { input, output, filter, attrs, links, laidOut, reordered };
}

const zeros = (shape) =>
  arrayOf(
    'float32',
    shape,
    listOf(sizeOf(shape), () => 0),
  );

/** `role` is what is computed: 'y', 'fused', or the gradient 'dx' or 'dw'. */
const convolution = (rank, isDepthwise, role) => (g) => {
  const window = windowOf(g, rank);
  const channels = g.isLarge ? g.integer(12, g.pick([20, 40, 72])) : g.count(g.pick([3, 9, 20]));
  const perInput = isDepthwise
    ? g.pick([1, 1, 1, 2, 3])
    : g.isLarge
      ? g.integer(
          ...g.pick([
            [1, 7],
            [12, 40],
            [12, 40],
          ]),
        )
      : g.count(g.pick([3, 20]));
  const outputs = isDepthwise ? channels * perInput : perInput;
  // An infinite weight would meet the zeros of the padding, which TensorFlow leaves undefined.
  const x = g.array([...window.input, channels], { specials: NON_FINITE });
  const filter = g.array([...window.filter, channels, perInput]);
  const dy = g.array([...window.output, outputs], { specials: role === 'dx' && NON_FINITE });

  const summed = (shape, add) => {
    const result = zeros(shape);
    for (const [pixel, links] of window.links().entries()) {
      for (const [source, tap] of links) {
        for (let c = 0; c < channels; c++) {
          const first = pixel * outputs + (isDepthwise ? c * perInput : 0);
          const weights = (tap * channels + c) * perInput;
          for (let k = 0; k < perInput; k++)
            add(result.re, source * channels + c, weights + k, first + k);
        }
      }
    }
    return result;
  };
  const { laidOut, attrs } = window;
  if (role === 'dx') {
    return {
      inputs: { dy: laidOut(dy), filter },
      attrs: { ...attrs, inputShape: window.reordered(x.shape) },
      expected: () =>
        laidOut(
          summed(x.shape, (dx, i, w, o) => {
            dx[i] += dy.re[o] * filter.re[w];
          }),
        ),
      ...dotAccuracy(sizeOf(window.filter) * perInput),
    };
  }
  if (role === 'dw') {
    return {
      inputs: { x: laidOut(x), dy: laidOut(dy) },
      attrs: { ...attrs, filterShape: filter.shape },
      expected: () =>
        summed(filter.shape, (dw, i, w, o) => {
          dw[w] += x.re[i] * dy.re[o];
        }),
      ...dotAccuracy(sizeOf(window.output)),
    };
  }
  const fusion = role === 'fused' ? fusionOf(g, dy.shape) : { apply: (sums) => sums };
  return {
    inputs: { x: laidOut(x), filter, ...fusion.inputs },
    attrs: { ...attrs, ...fusion.attrs },
    expected: () =>
      laidOut(
        fusion.apply(
          summed(dy.shape, (y, i, w, o) => {
            y[o] += x.re[i] * filter.re[w];
          }),
        ),
      ),
    ...dotAccuracy(sizeOf(window.filter) * (isDepthwise ? 1 : channels)),
  };
};

/** Operands for a window within each channel, and for each output the [input, weight] under it. */
function channelwise(g, rank, options, specials) {
  const window = windowOf(g, rank, { dilates: false, formats: false, ...options });
  const channels = g.count(g.isLarge ? 70 : 10);
  const x = g.array([...window.input, channels], { specials });
  const dy = g.array([...window.output, channels]);
  const groups = () =>
    window
      .links()
      .flatMap((links) =>
        listOf(channels, (c) =>
          links.map(([source, tap]) => [source * channels + c, tap * channels + c]),
        ),
      );
  const mapGroups = (dtype, value) => arrayOf(dtype, dy.shape, groups().map(value));
  /** Adds each output's gradient to the places that `targets` gives, in equal shares. */
  const spread = (shape, targets) => {
    const result = zeros(shape);
    for (const [o, group] of groups().entries()) {
      const places = targets(group);
      for (const place of places) result.re[place] += dy.re[o] / places.length;
    }
    return result;
  };
  const attrs = { ...window.attrs, filterSize: window.filter };
  return { window, channels, x, dy, attrs, mapGroups, spread };
}

/** tfjs's specs have NaN ignored. */
const largest = (group, value) => Math.max(...group.map(value).filter((x) => !Number.isNaN(x)));
const firstLargest = (group, value) => {
  const best = largest(group, value);
  return group.filter((link) => value(link) === best).slice(0, 1);
};

const maxPool = (rank) => (g) => {
  const { x, attrs, mapGroups } = channelwise(g, rank, {}, NON_FINITE);
  const expected = () => mapGroups(g.dtype, (group) => largest(group, ([i]) => x.re[i]));
  return { inputs: { x }, attrs, expected };
};

const maxPoolGradient = (rank) => (g) => {
  const { x, dy, attrs, spread } = channelwise(g, rank, {}, [Infinity, -Infinity]);
  const expected = () =>
    spread(x.shape, (group) => firstLargest(group, ([i]) => x.re[i]).map(([i]) => i));
  return { inputs: { dy, input: x }, attrs, expected, ...dotAccuracy(25) };
};

const avgPool = (rank) => (g) => {
  const { x, attrs, mapGroups } = channelwise(g, rank, {}, NON_FINITE);
  const mean = (group) => group.reduce((sum, [i]) => sum + x.re[i], 0) / group.length;
  return { inputs: { x }, attrs, expected: () => mapGroups('float32', mean), ulps: 4, floor: 1 };
};

const avgPoolGradient = (rank) => (g) => {
  const { x, dy, attrs, spread } = channelwise(g, rank);
  const expected = () => spread(x.shape, (group) => group.map(([i]) => i));
  return { inputs: { dy, input: x }, attrs, expected, ...dotAccuracy(25) };
};

/** `target` is 0 for the input's gradient and 1 for the filter's. */
const dilation = (target) => (g) => {
  const options = { dilates: true, pads: ['same', 'valid'] };
  const { window, channels, x, dy, mapGroups, spread } = channelwise(g, 2, options);
  const filter = g.array([...window.filter, channels]);
  const value = ([i, w]) => Math.fround(x.re[i] + filter.re[w]);
  const { attrs } = window;
  if (target === undefined) {
    const expected = () => mapGroups('float32', (group) => largest(group, value));
    return { inputs: { x, filter }, attrs, expected };
  }
  const targets = (group) => firstLargest(group, value).map((link) => link[target]);
  const expected = () => spread([x, filter][target].shape, targets);
  return { inputs: { x, filter, dy }, attrs, expected, ...dotAccuracy(sizeOf(window.output)) };
};

export const WINDOWS = {
  Conv2D: convolution(2, false, 'y'),
  FusedConv2D: convolution(2, false, 'fused'),
  Conv2DBackpropInput: convolution(2, false, 'dx'),
  Conv2DBackpropFilter: convolution(2, false, 'dw'),
  Conv3D: convolution(3, false, 'y'),
  Conv3DBackpropInputV2: convolution(3, false, 'dx'),
  Conv3DBackpropFilterV2: convolution(3, false, 'dw'),
  DepthwiseConv2dNative: convolution(2, true, 'y'),
  FusedDepthwiseConv2D: convolution(2, true, 'fused'),
  DepthwiseConv2dNativeBackpropInput: convolution(2, true, 'dx'),
  DepthwiseConv2dNativeBackpropFilter: convolution(2, true, 'dw'),

  MaxPool: maxPool(2),
  MaxPool3D: maxPool(3),
  MaxPoolGrad: maxPoolGradient(2),
  MaxPool3DGrad: maxPoolGradient(3),
  AvgPool: avgPool(2),
  AvgPool3D: avgPool(3),
  AvgPoolGrad: avgPoolGradient(2),
  AvgPool3DGrad: avgPoolGradient(3),
  MaxPoolWithArgmax(g) {
    const { x, attrs, mapGroups } = channelwise(g, 2, {}, [Infinity, -Infinity]);
    const includeBatchInIndex = g.flag();
    const value = ([i]) => x.re[i];
    const period = sizeOf(x.shape.slice(includeBatchInIndex ? 0 : 1));
    const expected = () => [
      mapGroups(g.dtype, (group) => largest(group, value)),
      mapGroups('int32', (group) => firstLargest(group, value)[0][0] % period),
    ];
    return { inputs: { x }, attrs: { ...attrs, includeBatchInIndex }, expected };
  },

  Dilation2D: dilation(),
  Dilation2DBackpropInput: dilation(0),
  Dilation2DBackpropFilter: dilation(1),
};
