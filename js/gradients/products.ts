import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { withBias } from './fusion.js';
import { broadcastTo, conj, run, sumTo } from './ops.js';
import { eachInput, type Rule, type Rules } from './rule.js';

const product = (a: Tensor, transposeA: boolean, b: Tensor, transposeB: boolean) =>
  run('BatchMatMul', { a, b }, { transposeA, transposeB });

const matMul: Rule<{ transposeA?: boolean; transposeB?: boolean }> = ({ inputs, attrs, dy }) => {
  const { a, b } = inputs;
  const { transposeA = false, transposeB = false } = attrs;
  return {
    a: () =>
      sumTo(
        transposeA
          ? product(conj(b), transposeB, dy, true)
          : product(dy, false, conj(b), !transposeB),
        a.shape,
      ),
    b: () =>
      sumTo(
        transposeB
          ? product(dy, true, conj(a), transposeA)
          : product(conj(a), !transposeA, dy, false),
        b.shape,
      ),
  };
};

/** An operand's gradient is the same sum, with that operand and the output changing places. */
const einsum: Rule<{ equation: string }> = ({ inputs, attrs, dy }) =>
  eachInput(inputs, ({ shape }, name) => {
    const [left, output] = attrs.equation.replace(/\s/g, '').split('->');
    const terms = left.split(',');
    const at = Number(name);
    const operands = Object.values(inputs).map((operand, i) => (i === at ? dy : conj(operand)));
    const labels = terms.with(at, output);
    // Along an axis that only this operand has, the gradient is constant.
    const isShared = [...terms[at]].map((label) => labels.some((term) => term.includes(label)));
    const shared = [...terms[at]].filter((_, axis) => isShared[axis]).join('');
    const gradient = run('Einsum', operands, { equation: `${labels.join()}->${shared}` });
    const kept = shape.map((extent, axis) => (isShared[axis] ? extent : 1));
    return broadcastTo(reshape(gradient, kept), shape);
  });

export const PRODUCTS: Rules = {
  BatchMatMul: matMul,
  _FusedMatMul: withBias(matMul),
  Einsum: einsum,
};
