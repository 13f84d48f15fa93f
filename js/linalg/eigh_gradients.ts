// The gradients of the Hermitian eigenproblem a v = b v diag(w), in which b may be absent.
import type { Tensor } from '@tensorflow/tfjs-core';
import { where } from '../api/logic.js';
import { add, div, mul, neg, sub } from '../api/math.js';
import { matMul } from '../api/products.js';
import { sumTo } from '../gradients/broadcast.js';
import type { Rule, Rules } from '../gradients/rule.js';
import { marksOf, sharedAmongTies } from './ambiguity.js';
import { runFunction } from './kernels.js';
import {
  adjointTimes,
  asColumn,
  asRow,
  foldedDown,
  isOnDiagonal,
  joined,
  skewPart,
  timesAdjoint,
} from './matrices.js';

/** The gradient x vᴴ, for an operand that may have been broadcast. */
const gradientFor = ({ shape }: Tensor, x: Tensor, v: Tensor) =>
  foldedDown(sumTo(timesAdjoint(x, v), shape));

const eigvalsh: Rule = ({ inputs, y, dy }) => {
  const [, v] = runFunction<Tensor[]>('eigh', inputs);
  const stretching = mul(v, asRow(sharedAmongTies(y, dy)));
  return {
    a: () => gradientFor(inputs.a, stretching, v),
    b: () => gradientFor(inputs.b, mul(stretching, asRow(neg(y))), v),
  };
};

const eigh: Rule = ({ inputs: { a, b }, ys: [w, v], dys: [dw, dv] }) => {
  const turns = adjointTimes(v, dv);
  const values = joined([asRow(w), asRow(dw)], -2);
  const vanishes = marksOf('eigh', 'vanishingTerms', { values, turns }, [v]);
  const mixing = div(skewPart(turns), where(vanishes, Infinity, sub(asRow(w), asColumn(w))));
  // The gradient with respect to vᴴ a v.
  const inner = where(isOnDiagonal(turns), asRow(sharedAmongTies(w, dw)), mixing);
  return {
    a: () => gradientFor(a, matMul(v, inner), v),
    b: () => {
      // The term of `turns` is the change that keeps vᴴ b v the identity.
      const doubled = add(mul(inner, add(asRow(w), asColumn(w))), turns);
      return gradientFor(b, matMul(v, mul(doubled, -0.5)), v);
    },
  };
};

export const EIGH_RULES: Rules = { Eigvalsh: eigvalsh, Eigh: eigh };
