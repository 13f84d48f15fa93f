import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { labelAxes, labelsOf, runEinsum } from '../api/einsum_labels.js';
import { run } from '../tfjs/engine.js';
import { conjIfComplex } from './arithmetic.js';
import { broadcastTo, sumTo } from './broadcast.js';
import { withBias } from './fusion.js';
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
          ? product(conjIfComplex(b), transposeB, dy, true)
          : product(dy, false, conjIfComplex(b), !transposeB),
        a.shape,
      ),
    b: () =>
      sumTo(
        transposeB
          ? product(dy, true, conjIfComplex(a), transposeA)
          : product(conjIfComplex(a), !transposeA, dy, false),
        b.shape,
      ),
  };
};

/** An operand's gradient is the same sum, with that operand and the output changing places. */
const einsum: Rule<{ equation: string }> = ({ inputs, attrs, dy }) => {
  const [terms, output] = labelAxes(attrs.equation, Object.values(inputs));
  return eachInput(inputs, ({ shape }, name) => {
    const at = Number(name);
    const factors = terms.map(({ tensor, labels }, i) =>
      i === at ? { tensor: dy, labels: output } : { tensor: conjIfComplex(tensor), labels },
    );
    // Along an axis that only this operand has, the gradient is constant.
    const isShared = terms[at].labels.map((label) => labelsOf(factors).includes(label));
    const shared = terms[at].labels.filter((_, axis) => isShared[axis]);
    const kept = shape.map((extent, axis) => (isShared[axis] ? extent : 1));
    return broadcastTo(reshape(runEinsum(factors, shared), kept), shape);
  });
};

export const PRODUCTS: Rules = {
  BatchMatMul: matMul,
  _FusedMatMul: withBias(matMul),
  Einsum: einsum,
};
