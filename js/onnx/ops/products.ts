import type { Tensor } from '@tensorflow/tfjs-core';
import { einsum } from '../../api/einsum.js';
import { add, mul } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { commonTypeOf, elementwise } from '../broadcast.js';
import { byPackedMatrices } from '../bytes.js';
import { PACKED } from '../element_types.js';
import { refuse } from '../errors.js';
import type { Traits } from '../graph.js';
import { inDoubles, inOwnWidth, sumInOwnWidth } from '../integers.js';
import { areEqual, rowMajor } from '../layout.js';
import { type AttributesOf, flag, float, type Operators, operator, required } from '../operator.js';
import { Value } from '../value.js';
import { withoutAxes, withUnitAxes } from './shapes.js';

export function withLastAxesSwapped<T>(list: T[]): T[] {
  return [...list.slice(0, -2), ...list.slice(-2).reverse()];
}

/** As `numpy.matmul`. */
export function matMul(a: Value, b: Value): Value {
  if (a.rank === 0 || b.rank === 0) refuse('it does not take scalars');
  if (a.rank === 1) {
    const y = matMul(withUnitAxes(a, [0]), b);
    return withoutAxes(y, [Math.max(b.rank - 2, 0)]);
  }
  if (b.rank === 1) return withoutAxes(matMul(a, withUnitAxes(b, [1])), [a.rank - 1]);
  if (a.shape.at(-1) !== b.shape.at(-2))
    refuse(`shapes [${a.shape}] and [${b.shape}] cannot be multiplied`);

  const last = a.rank - 1;
  // One matrix multiplies rows in whatever order they lie.
  const rowsFirst = [...a.order.filter((axis) => axis !== last), last];
  const order = b.rank === 2 ? rowsFirst : undefined;
  const left = a.inOrder(order ?? rowMajor(a.rank));
  if (b.type === PACKED) return Value.of(a.type, byPackedMatrices(left, b), order);
  const type = commonTypeOf([a, b]);
  const transposeB = !b.liesIn(rowMajor(b.rank)) && b.placeOf(b.rank - 2) > b.placeOf(b.rank - 1);
  const right = b.inOrder(transposeB ? withLastAxesSwapped(rowMajor(b.rank)) : rowMajor(b.rank));
  const multiply = (x: Tensor, y: Tensor) => run('BatchMatMul', { a: x, b: y }, { transposeB });
  return Value.of(type, sumInOwnWidth(type, [left, right], multiply), order);
}

export const scaled = (x: Value, factor: number): Value =>
  factor === 1 ? x : x.like(inDoubles(x.type, [x.held()], (y) => mul(y, factor)));

export const GEMM = { alpha: float(1), beta: float(1), transA: flag(), transB: flag() };

/** One row streams through a matrix of [depth, columns] twice as fast as through its transpose. */
export const GEMM_WEIGHTS: Traits = {
  weights: {
    inputs: [1],
    order: (rank, { transB }) => (transB ? withLastAxesSwapped(rowMajor(rank)) : rowMajor(rank)),
  },
};

export const turned = (x: Value, isTransposed: unknown): Value =>
  isTransposed ? x.transposed([1, 0]) : x;

export function gemm(
  a: Value,
  b: Value,
  c: Value | undefined,
  given: AttributesOf<typeof GEMM>,
  multiply = matMul,
): Value {
  if (a.rank !== 2 || b.rank !== 2)
    refuse(`it needs matrices, not shapes [${a.shape}] and [${b.shape}]`);
  const product = scaled(multiply(turned(a, given.transA), turned(b, given.transB)), given.alpha);
  if (!c || given.beta === 0) return product;
  const type = commonTypeOf([product, c]);
  const y = elementwise([product, scaled(c, given.beta)], (...terms) =>
    inOwnWidth(type, terms, add),
  );
  return areEqual(y.shape, product.shape)
    ? y
    : refuse(`C of shape [${c.shape}] does not suit [${product.shape}]`);
}

export const PRODUCTS: Operators = {
  MatMul: operator('a b', {}, ([a, b]) => matMul(a, b)),
  Gemm: operator('a b c?', GEMM, ([a, b, c], given) => gemm(a, b, c, given), GEMM_WEIGHTS),
  Einsum: operator('...operands', { equation: required('string') }, (operands, { equation }) => {
    const [type, tensors] = [commonTypeOf(operands), operands.map((x) => x.dense())];
    return Value.of(
      type,
      sumInOwnWidth(type, tensors, (...factors) => einsum(equation, ...factors)),
    );
  }),
};
