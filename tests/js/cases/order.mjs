import { floatOf, intsOf, mapLines, moved } from '../support/arrays.mjs';
import { medianPositionAt, orderOf, peaksOf, quantileOf } from '../support/order.mjs';
import { crowded } from './search.mjs';

const valuesOf = (g, shape) =>
  g.flag() ? crowded(g, shape, 9) : g.array(shape, { specials: true });

/** Applies `change` to the real values of each line. */
const onLines = (x, axis, length, dtype, change) =>
  mapLines(x, axis, length, dtype, (line) => change(line.map(([value]) => value)));

function picked(x, axis, places) {
  let i = 0;
  return moved(x, places.shape, (index) => index.with(axis, places.re[i++]));
}

/** For a kernel that gives the positions that `placesIn(line, size)` finds, or the values there. */
const picking = (placesIn, givesValues) => (g) => {
  const shape = g.shape(1);
  const [x, axis, size] = [valuesOf(g, shape), g.axis(shape.length), 2 * g.count(6) + 1];
  const along = (axis + shape.length) % shape.length;
  const expected = () => {
    const places = onLines(x, along, shape[along], 'int32', (line) => placesIn(line, size));
    return givesValues ? picked(x, along, places) : places;
  };
  return { inputs: { x }, attrs: { axis, size }, expected };
};

const ascending = (line) => orderOf(line);
const medians = (line, size) => line.map((_, i) => medianPositionAt(line, size, i));

export const ORDER = {
  Sort: picking(ascending, true),
  Argsort: picking(ascending, false),
  MedianFilter: picking(medians, true),
  MedianFilterPositions: picking(medians, false),
  TopK(g) {
    const shape = g.shape(1);
    const x = valuesOf(g, shape);
    const k = g.integer(0, g.flag() ? shape.at(-1) : Math.min(shape.at(-1), 5));
    const expected = () => {
      const places = onLines(x, shape.length - 1, k, 'int32', (line) => orderOf(line, -1));
      return [picked(x, -1, places), places];
    };
    return { inputs: { x }, attrs: { k, sorted: true }, expected };
  },
  Quantile(g) {
    const shape = g.shape(1);
    const [x, axis, q] = [valuesOf(g, shape), g.axis(shape.length), g.pick([0, 0.5, 1, g.unit()])];
    const along = (axis + shape.length) % shape.length;
    const expected = () => ({
      ...onLines(x, along, 1, floatOf(g.dtype), (line) => [quantileOf(line, q)]),
      shape: shape.toSpliced(along, 1),
    });
    return { inputs: { x }, attrs: { q, axis }, expected, ulps: 1 };
  },
  FindPeaks(g) {
    const x = valuesOf(g, [g.count(g.isLarge ? 2000 : 70)]);
    const sometimes = (value) => (g.flag() ? value : undefined);
    const attrs = {
      height: sometimes(g.integer(-1, 1)),
      distance: sometimes(1 + 8 * g.unit()),
      prominence: sometimes(g.pick([0, 2 ** -38, 1, 4])),
    };
    return { inputs: { x }, attrs, expected: () => intsOf(peaksOf(x.re, attrs)) };
  },
};
