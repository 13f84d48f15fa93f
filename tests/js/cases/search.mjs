import assert from 'node:assert/strict';
import {
  arrayOf,
  intsOf,
  listOf,
  mapIndices,
  mapLines,
  moved,
  pairAt,
  plus,
  sumOf,
} from '../support/arrays.mjs';
import { asOnCpu } from '../support/cpu.mjs';
import { scattered, zero } from './indexing.mjs';

/** Few distinct values. In double precision, float32 could not tell them apart. */
export function crowded(g, shape, most) {
  const x = g.ints(shape, 0, g.dtype === 'bool' ? 1 : most, g.dtype);
  if (!['float64', 'complex128'].includes(g.dtype)) return x;
  return { ...x, re: x.re.map((value) => 1 + value * 2 ** -40) };
}

const bincount = (isDense) => (g) => {
  const shape = isDense && g.flag() ? [g.count(4), g.count(30)] : [g.count(60)];
  const size = g.count(9);
  const x = g.ints(shape, 0, size + 1);
  const weights = g.array(g.flag() ? shape : [0]);
  const binaryOutput = isDense && g.chance(0.3);
  const bins = x.re.map((value, i) =>
    value < size ? Math.floor(i / shape.at(-1)) * size + value : -1,
  );
  const terms =
    weights.re.length > 0
      ? weights
      : arrayOf(
          g.dtype,
          shape,
          x.re.map(() => 1),
        );
  return {
    inputs: { x, weights },
    attrs: { size, binaryOutput },
    expected: () =>
      scattered(shape.with(-1, size), zero, bins, terms, binaryOutput ? () => [1, 0] : plus),
    ulps: 8,
    floor: 4,
  };
};

export const SEARCH = {
  Unique(g) {
    const rest = listOf(g.integer(0, 2), () => g.count(2));
    const axis = g.axis(rest.length + 1);
    const x = crowded(g, rest.toSpliced(axis, 0, g.count(g.isLarge ? 3000 : 40)), g.pick([1, 5]));
    const expected = () => {
      const keys = listOf(x.shape[axis], () => '');
      mapIndices(x.shape, (index, i) => {
        keys[index[axis]] += `${pairAt(x, i)};`;
      });
      const distinct = [...new Set(keys)];
      const source = (index) => index.with(axis, keys.indexOf(distinct[index[axis]]));
      return [
        moved(x, x.shape.with(axis, distinct.length), source),
        intsOf(keys.map((key) => distinct.indexOf(key))),
      ];
    };
    return { inputs: { x }, attrs: { axis }, expected };
  },
  SearchSorted(g, name) {
    const [rows, length] = [g.count(3), g.count(40)];
    const ascending = (line) => line.sort(([a], [b]) => a - b);
    const sortedSequence = mapLines(crowded(g, [rows, length], 20), 1, length, g.dtype, ascending);
    const values = crowded(g, [rows, g.count(9)], 21);
    return asOnCpu(name, { sortedSequence, values }, { side: g.pick(['left', 'right']) }, [
      'int32',
    ]);
  },
  Bincount: bincount(false),
  DenseBincount: bincount(true),
  Multinomial(g) {
    const [rows, outcomes, numSamples] = [g.count(3), g.integer(2, 6), 1000];
    const logits = g.array([rows, outcomes]);
    // Rounding to float32 would make these all equal.
    if (g.dtype === 'float64') logits.re = logits.re.map((logit) => 2 ** 40 + 3 * logit);
    const verify = ([drawn]) => {
      assert.deepEqual([drawn.dtype, drawn.shape], ['int32', [rows, numSamples]]);
      for (let row = 0; row < rows; row++) {
        const line = logits.re.slice(row * outcomes, (row + 1) * outcomes);
        const weights = line.map((logit) => Math.exp(logit - line[0]));
        const samples = drawn.re.slice(row * numSamples, (row + 1) * numSamples);
        assert(samples.every((sample) => sample >= 0 && sample < outcomes));
        for (const [outcome, weight] of weights.entries()) {
          const share = samples.filter((sample) => sample === outcome).length / numSamples;
          // Seven standard deviations.
          assert(
            Math.abs(share - weight / sumOf(weights)) < 0.11,
            `outcome ${outcome} has share ${share}`,
          );
        }
      }
    };
    return { inputs: { logits }, attrs: { numSamples, seed: g.unit(), normalized: false }, verify };
  },
};
