// Branch cuts, signed zeros, infinities and NaN. NumPy takes these from Annex G of the C standard.
import assert from 'node:assert/strict';
import { ag } from './support/backend.mjs';
import { test } from './support/check.mjs';

const { PI, LN2, SQRT2, SQRT1_2 } = Math;
const INF = Infinity;
const NAN = Number.NaN;

/** Rows of operands and result. Where the standard leaves a sign open, there is no row. */
const KNOWN = {
  sqrt: [
    [
      [-4, 0],
      [0, 2],
    ],
    [
      [-4, -0],
      [0, -2],
    ],
    [
      [4, -0],
      [2, -0],
    ],
    [
      [0, 0],
      [0, 0],
    ],
    [
      [-0, -0],
      [0, -0],
    ],
    [
      [0, 2],
      [1, 1],
    ],
    [
      [1, INF],
      [INF, INF],
    ],
    [
      [NAN, -INF],
      [INF, -INF],
    ],
    [
      [-INF, 1],
      [0, INF],
    ],
    [
      [-INF, -1],
      [0, -INF],
    ],
    [
      [INF, -1],
      [INF, -0],
    ],
    [
      [INF, NAN],
      [INF, NAN],
    ],
    [
      [NAN, 1],
      [NAN, NAN],
    ],
  ],
  log: [
    [
      [-1, 0],
      [0, PI],
    ],
    [
      [-1, -0],
      [0, -PI],
    ],
    [
      [1, -0],
      [0, -0],
    ],
    [
      [0, 0],
      [-INF, 0],
    ],
    [
      [-0, 0],
      [-INF, PI],
    ],
    [
      [-0, -0],
      [-INF, -PI],
    ],
    [
      [1, INF],
      [INF, PI / 2],
    ],
    [
      [-INF, 1],
      [INF, PI],
    ],
    [
      [-INF, INF],
      [INF, 0.75 * PI],
    ],
    [
      [INF, NAN],
      [INF, NAN],
    ],
    [
      [NAN, INF],
      [INF, NAN],
    ],
    [
      [NAN, 1],
      [NAN, NAN],
    ],
  ],
  exp: [
    [
      [0, 0],
      [1, 0],
    ],
    [
      [-0, -0],
      [1, -0],
    ],
    [
      [INF, 0],
      [INF, 0],
    ],
    [
      [1000, 0],
      [INF, 0],
    ],
    [
      [-INF, 2],
      [-0, 0],
    ],
    [
      [INF, 2],
      [-INF, INF],
    ],
    [
      [1, INF],
      [NAN, NAN],
    ],
    [
      [NAN, 0],
      [NAN, 0],
    ],
    [
      [NAN, 1],
      [NAN, NAN],
    ],
  ],
  sinh: [
    [
      [0, 0],
      [0, 0],
    ],
    [
      [-0, -0],
      [-0, -0],
    ],
    [
      [INF, 0],
      [INF, 0],
    ],
    [
      [-INF, 2],
      [INF, INF],
    ],
    [
      [1, INF],
      [NAN, NAN],
    ],
    [
      [NAN, 0],
      [NAN, 0],
    ],
  ],
  cosh: [
    [
      [0, 0],
      [1, 0],
    ],
    [
      [-0, 0],
      [1, -0],
    ],
    [
      [INF, 0],
      [INF, 0],
    ],
    [
      [INF, 2],
      [-INF, INF],
    ],
    [
      [1, INF],
      [NAN, NAN],
    ],
  ],
  tanh: [
    [
      [0, 0],
      [0, 0],
    ],
    [
      [-0, -0],
      [-0, -0],
    ],
    [
      [INF, 1],
      [1, 0],
    ],
    [
      [-INF, 2],
      [-1, -0],
    ],
    [
      [1000, 1],
      [1, 0],
    ],
    [
      [1, INF],
      [NAN, NAN],
    ],
    [
      [NAN, 0],
      [NAN, 0],
    ],
  ],
  sin: [
    [
      [-0, 0],
      [-0, 0],
    ],
    [
      [0, INF],
      [0, INF],
    ],
    [
      [2, INF],
      [INF, -INF],
    ],
    [
      [INF, 1],
      [NAN, NAN],
    ],
  ],
  cos: [
    [
      [0, 0],
      [1, -0],
    ],
    [
      [0, INF],
      [INF, -0],
    ],
    [
      [INF, 1],
      [NAN, NAN],
    ],
  ],
  tan: [
    [
      [-0, 0],
      [-0, 0],
    ],
    [
      [1, INF],
      [0, 1],
    ],
    [
      [1, -1000],
      [0, -1],
    ],
  ],
  abs: [
    [[-0, -0], [0]],
    [[3, -4], [5]],
    [[-INF, NAN], [INF]],
    [[NAN, INF], [INF]],
    [[NAN, 1], [NAN]],
  ],
  angle: [
    [[-1, 0], [PI]],
    [[-1, -0], [-PI]],
    [[0, 0], [0]],
    [[0, -0], [-0]],
    [[-0, 0], [PI]],
    [[-0, -0], [-PI]],
    [[INF, INF], [PI / 4]],
    [[-INF, -1], [-PI]],
    [[NAN, 1], [NAN]],
  ],
  conj: [
    [
      [1, 0],
      [1, -0],
    ],
    [
      [NAN, -INF],
      [NAN, INF],
    ],
  ],
  neg: [
    [
      [0, -0],
      [-0, 0],
    ],
  ],
  mul: [
    [
      [0, 1],
      [0, 1],
      [-1, 0],
    ],
    [
      [INF, 0],
      [1, 0],
      [INF, NAN],
    ],
  ],
  div: [
    [
      [1, -1],
      [0, 0],
      [INF, -INF],
    ],
    [
      [1, 0],
      [0, 0],
      [INF, NAN],
    ],
    [
      [0, 0],
      [0, 0],
      [NAN, NAN],
    ],
    [
      [1, 1],
      [INF, 0],
      [0, 0],
    ],
    [
      [1, 0],
      [0, 1],
      [0, -1],
    ],
    [
      [1, 1],
      [NAN, 0],
      [NAN, NAN],
    ],
  ],
  pow: [
    [
      [0, 1],
      [2, 0],
      [-1, 0],
    ],
    [
      [0, 0],
      [0, 0],
      [1, 0],
    ],
    [
      [NAN, 1],
      [0, 0],
      [1, 0],
    ],
    [
      [0, 0],
      [2.5, 0],
      [0, 0],
    ],
    [
      [0, 0],
      [-1, 0],
      [NAN, NAN],
    ],
    [
      [-8, 0],
      [1 / 3, 0],
      [1, Math.sqrt(3)],
    ],
    [
      [-8, -0],
      [1 / 3, 0],
      [1, -Math.sqrt(3)],
    ],
  ],
};

/** For a size whose square overflows or vanishes, 2 to the given power. */
function extremesOf(exponent) {
  const s = 2 ** exponent;
  const root = Math.sqrt(s);
  return {
    abs: [[[0.75 * s, -s], [1.25 * s]]],
    sqrt: [
      [
        [0.75 * s, s],
        [root, root / 2],
      ],
      [
        [0, -s],
        [root * SQRT1_2, -root * SQRT1_2],
      ],
      [
        [-s, 0],
        [0, root],
      ],
    ],
    log: [
      [
        [1.5 * s, 1.5 * s],
        [exponent * LN2 + Math.log(1.5 * SQRT2), PI / 4],
      ],
      [
        [s, s],
        [exponent * LN2 + Math.log(SQRT2), PI / 4],
      ],
    ],
    div: [
      [
        [s, s],
        [s, s],
        [1, 0],
      ],
      [
        [s, s / 2],
        [s, -s],
        [0.25, 0.75],
      ],
      [
        [s, s],
        [1, 1],
        [s, 0],
      ],
    ],
  };
}

/** Each row goes into every lane, among ordinary values. */
function assertRow(name, row, dtype, tolerance) {
  const LENGTH = 5;
  const expected = row.at(-1);
  for (let lane = 0; lane < LENGTH; lane++) {
    const operands = row
      .slice(0, -1)
      .map((pair) =>
        ag.tensor(
          Array.from({ length: LENGTH }, (_, i) => (i === lane ? pair : [0.5, 0.25])).flat(),
          [LENGTH],
          dtype,
        ),
      );
    const values = ag[name](...operands).dataSync();
    const actual = [...values.subarray(lane * expected.length, (lane + 1) * expected.length)];
    const isRight = (want, i) =>
      Number.isFinite(want) && want !== 0
        ? Math.abs(actual[i] / want - 1) <= tolerance
        : Object.is(actual[i], want);
    if (!expected.every(isRight))
      assert.deepEqual(
        { operands: row.slice(0, -1), result: actual },
        { operands: row.slice(0, -1), result: expected },
      );
  }
}

for (const [dtype, tolerance, exponents] of [
  ['complex64', 4e-7, [127, 80, -80, -140]],
  ['complex128', 8e-16, [1023, 600, -600, -1060]],
]) {
  for (const [name, rows] of Object.entries(KNOWN)) {
    test(`${name} has NumPy's special values in ${dtype}`, () => {
      for (const row of rows) assertRow(name, row, dtype, tolerance);
    });
  }
  for (const exponent of exponents) {
    for (const [name, rows] of Object.entries(extremesOf(exponent))) {
      test(`${name} of ${dtype} values near 2^${exponent} neither overflows nor vanishes`, () => {
        for (const row of rows) assertRow(name, row, dtype, tolerance);
      });
    }
  }
}
