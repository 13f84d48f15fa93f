// Convolution and its two gradients as plain loops in double, over any number of spatial axes.
import { listOf, mapIndices, offsetOf, sizeOf } from './arrays.mjs';

/** The output's extents, and the padding before each axis, for 'same' or 'valid'. */
function geometryOf({ input, filter, stride = 1, dilation = 1, pad }) {
  const axes = input.slice(1, -1).map((extent, axis) => {
    const reach = (filter[axis] - 1) * dilation + 1;
    const outputs = Math.ceil((pad === 'same' ? extent : extent - reach + 1) / stride);
    const padding = pad === 'same' ? Math.max((outputs - 1) * stride + reach - extent, 0) : 0;
    return { outputs, before: Math.floor(padding / 2) };
  });
  return { extents: axes.map((axis) => axis.outputs), before: axes.map((axis) => axis.before) };
}

export function outputShapeOf(layer) {
  const [inputs, last] = layer.filter.slice(-2);
  return [layer.input[0], ...geometryOf(layer).extents, layer.isDepthwise ? inputs * last : last];
}

/** Calls `visit(x, w, y)` with the offsets of each input, weight and output that a term joins. */
function forEachTerm(layer, visit) {
  const { input, filter, stride = 1, dilation = 1, isDepthwise } = layer;
  const { before } = geometryOf(layer);
  const output = outputShapeOf(layer);
  const [inputs, last] = filter.slice(-2);
  const outputsInGroup = last / (input.at(-1) / inputs);
  mapIndices(output.slice(0, -1), ([image, ...place], pixel) =>
    mapIndices(filter.slice(0, -2), (tap, tapNumber) => {
      const source = place.map((at, axis) => at * stride + tap[axis] * dilation - before[axis]);
      if (source.some((at, axis) => at < 0 || at >= input[axis + 1])) return;
      const x = offsetOf(input, [image, ...source, 0]);
      const [w, y] = [tapNumber * inputs * last, pixel * output.at(-1)];
      for (let c = 0; c < inputs; c++) {
        for (let k = 0; k < last; k++) {
          const channel = Math.floor(k / outputsInGroup) * inputs + c;
          visit(x + channel, w + c * last + k, y + (isDepthwise ? c * last : 0) + k);
        }
      }
    }),
  );
}

/**
 * Given two of `x`, `w` and `y`, makes the third: the convolution, or a gradient for `y` as dy.
 * Returns each result, and the sum of the magnitudes of its terms. Padding adds no terms.
 */
export function convolvePlainly(layer, { x, w, y }) {
  const shape = (!y && outputShapeOf(layer)) || (!x && layer.input) || layer.filter;
  const [sums, magnitudes] = listOf(2, () => new Float64Array(sizeOf(shape)));
  const add = (at, term) => {
    sums[at] += term;
    magnitudes[at] += Math.abs(term);
  };
  forEachTerm(layer, (atX, atW, atY) => {
    if (!y) add(atY, x[atX] * w[atW]);
    else if (!x) add(atX, w[atW] * y[atY]);
    else add(atW, x[atX] * y[atY]);
  });
  return { sums, magnitudes };
}
