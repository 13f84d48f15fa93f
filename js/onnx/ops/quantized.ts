import type { Tensor } from '@tensorflow/tfjs-core';
import { arange } from '../../api/create.js';
import { equal, where } from '../../api/logic.js';
import { add, div, maximum, minimum, mul, round, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { alongAxis, elementwise, reduced, reducerOf } from '../broadcast.js';
import { checkedBytes, packedFilter, packedMatrices } from '../bytes.js';
import { type ElementType, FLOAT32, INT32, isWide, PACKED, UINT8 } from '../element_types.js';
import { refuse } from '../errors.js';
import type { Traits } from '../graph.js';
import { cast } from '../integers.js';
import { areEqual, axisIn, rowMajor } from '../layout.js';
import {
  type AttributesOf,
  choice,
  elementType,
  flag,
  int,
  type Operators,
  operator,
} from '../operator.js';
import { tensorOfNumbers, Value } from '../value.js';
import { castTo } from './arithmetic.js';
import { CONVOLUTION, checkBias, convolved } from './convolutions.js';
import { gathered } from './indexing.js';
import { GEMM, gemm, matMul, turned } from './products.js';

const GRANULARITY = { axis: int(1), block_size: int(0), output_dtype: elementType };

/** A scale or zero point for the whole tensor, each slice or each block, ready to broadcast. */
function spread(parameter: Value, x: Value, given: AttributesOf<typeof GRANULARITY>): Value {
  if (parameter.size === 1) return parameter.reshaped([]);
  const axis = axisIn(x.rank, given.axis);
  const [length, block] = [x.shape[axis], given.block_size];
  const shape = block > 0 ? x.shape.with(axis, Math.ceil(length / block)) : [length];
  if (!areEqual(parameter.shape, shape))
    refuse(`scales and zero points must have shape [${shape}], not [${parameter.shape}]`);
  if (block <= 0) return alongAxis(parameter, axis, x.rank);
  const blocks = run('FloorDiv', {
    a: arange(0, length, 1, 'int32'),
    b: tensorOfNumbers(INT32, [block], []),
  });
  return gathered(parameter, axis, Value.of(INT32, blocks));
}

const isZero = (zero?: Value) => !zero || zero.numbers?.every((value) => value === 0);

/** Less its zero point, as `type`, which is int32 or a float. */
function centred(x: Value, zero: Value | undefined, type: ElementType): Value {
  if (!x.type.integers || isWide(x.type)) refuse(`it is not defined for ${x.type.name}`);
  const y = castTo(type, x);
  return zero && !isZero(zero) ? elementwise([y, castTo(type, zero)], sub) : y;
}

/** Halves round to the even neighbour, and then the type's range clamps. */
function toLevels(x: Value, zero: Value | undefined, type: ElementType): Value {
  const { low, count } = (!isWide(type) && type.integers) || refuse(`it cannot give ${type.name}`);
  const rounded = elementwise([x], round);
  const shifted =
    zero && !isZero(zero) ? elementwise([rounded, castTo(x.type, zero)], add) : rounded;
  const bounds = { clipValueMin: low, clipValueMax: low + count - 1 };
  return elementwise([shifted], (y) => cast(run('ClipByValue', { x: y }, bounds), 'int32'), type);
}

const quantized = (x: Value, scale: Value, zero: Value | undefined, type: ElementType) =>
  toLevels(elementwise([castTo(scale.type, x), scale], div), zero, type);

/** The uint8 values, their scale and their zero point. */
export function quantizedDynamically(x: Value): Value[] {
  const extreme = (kernel: string) =>
    reduced(x, rowMajor(x.rank), reducerOf(kernel)).reshaped([]).dense();
  const [low, high] = [minimum(extreme('Min'), 0), maximum(extreme('Max'), 0)];
  const step: Tensor = where(equal(low, high), 1, div(sub(high, low), 255));
  const scale = Value.of(x.type, step);
  const zero = quantized(Value.of(x.type, sub(0, low)), scale, undefined, UINT8);
  return [quantized(x, scale, zero, UINT8), scale, zero];
}

/** A vector has an element for each row of the left operand. */
const perRow = (parameter: Value) =>
  parameter.rank === 1 && parameter.size > 1
    ? parameter.reshaped([parameter.size, 1])
    : asScalarIfOne(parameter);

const asScalarIfOne = (parameter: Value) =>
  parameter.size === 1 ? parameter.reshaped([]) : parameter;

export const withMatricesAt = (...inputs: [number, number][]): Traits => ({
  packed: { inputs, pack: packedMatrices },
});

const packFilter = (filter: Value, zero: Value | undefined, { group }: Record<string, unknown>) =>
  packedFilter(filter, zero, group as number);

const withFilterAt = (...input: [number, number]): Traits => ({
  packed: { inputs: [input], pack: packFilter },
});

function integerProduct(a: Value, b: Value, aZero?: Value, bZero?: Value): Value {
  return matMul(centred(checkedBytes(a), aZero && perRow(aZero), INT32), packedMatrices(b, bZero));
}

function scaledSums(sums: Value, ...scales: Value[]): Value {
  const scale = elementwise(scales, mul);
  return elementwise([castTo(scale.type, sums), scale], mul);
}

export function productToFloat([a, b, aScale, bScale]: Value[], aZero?: Value, bZero?: Value) {
  return scaledSums(integerProduct(a, b, aZero, bZero), perRow(aScale), asScalarIfOne(bScale));
}

/** The sums are int32, or for a depthwise filter whole numbers in float32. */
function integerConvolution(
  x: Value,
  w: Value,
  [xZero, wZero]: (Value | undefined)[],
  given: AttributesOf<typeof CONVOLUTION>,
): Value {
  const filter = packedFilter(w, wZero, given.group);
  const isPacked = filter.type === PACKED;
  const input = centred(checkedBytes(x), xZero?.reshaped([]), isPacked ? INT32 : FLOAT32);
  if (isPacked) return convolved(input, filter, undefined, given);
  const wide = filter.like(filter.inOrder(filter.order, input.storage));
  const taps = centred(wide, wZero && alongAxis(wZero, 0, w.rank), FLOAT32);
  return convolved(input, taps, undefined, given);
}

/** `scales` are those of the two operands, and then that of the result. */
function requantized(sums: Value, scales: Value[], zero: Value): Value {
  const factor = elementwise(scales, (a, b, y) => div(mul(a, b), y));
  return toLevels(
    elementwise([castTo(factor.type, sums), factor], mul),
    zero.reshaped([]),
    zero.type,
  );
}

export const QUANTIZE_LINEAR = operator(
  'x scale zero?',
  { ...GRANULARITY, saturate: flag(true), precision: choice(0, 1) },
  ([x, scale, zero], given) =>
    quantized(
      x,
      spread(scale, x, given),
      zero && spread(zero, x, given),
      zero?.type ?? given.output_dtype ?? UINT8,
    ),
);

export const DEQUANTIZE_LINEAR = operator(
  'x scale zero?',
  GRANULARITY,
  ([x, scale, zero], given) => {
    const steps = centred(x, zero && spread(zero, x, given), scale.type);
    return elementwise([steps, spread(scale, x, given)], mul, given.output_dtype ?? scale.type);
  },
);

export const QUANTIZED: Operators = {
  QuantizeLinear: QUANTIZE_LINEAR,
  DequantizeLinear: DEQUANTIZE_LINEAR,
  DynamicQuantizeLinear: operator('x', {}, ([x]) => quantizedDynamically(x), { outputs: 3 }),
  MatMulInteger: operator(
    'a b aZero? bZero?',
    {},
    (inputs) => integerProduct(...inputs),
    withMatricesAt([1, 3]),
  ),
  QLinearMatMul: operator(
    'a aScale aZero b bScale bZero scale zero',
    {},
    ([a, aScale, aZero, b, bScale, bZero, scale, zero]) =>
      requantized(
        integerProduct(a, b, aZero, bZero),
        [perRow(aScale), asScalarIfOne(bScale), scale.reshaped([])],
        zero,
      ),
    withMatricesAt([3, 5]),
  ),
  ConvInteger: operator(
    'x w xZero? wZero?',
    CONVOLUTION,
    ([x, w, ...zeros], given) => castTo(INT32, integerConvolution(x, w, zeros, given)),
    withFilterAt(1, 3),
  ),
  QLinearConv: operator(
    'x xScale xZero w wScale wZero scale zero b?',
    CONVOLUTION,
    ([x, xScale, xZero, w, wScale, wZero, scale, zero, bias], given) => {
      const sums = castTo(INT32, integerConvolution(x, w, [xZero, wZero], given));
      const biased = bias ? elementwise([sums, alongAxis(bias, 1, x.rank)], add) : sums;
      return requantized(
        biased,
        [xScale.reshaped([]), alongAxis(wScale, 1, x.rank), scale.reshaped([])],
        zero,
      );
    },
    withFilterAt(3, 5),
  ),
};

const DEQUANTIZED = 'x xScale xZero? w wScale wZero? b?';

/** What dequantized_products.ts puts in the place of these operators. */
export const OF_DEQUANTIZED: Operators = {
  Conv: operator(
    DEQUANTIZED,
    CONVOLUTION,
    ([x, xScale, xZero, w, wScale, wZero, bias], given) => {
      const sums = integerConvolution(x, w, [xZero, wZero], given);
      const y = scaledSums(sums, xScale.reshaped([]), alongAxis(wScale, 1, x.rank));
      checkBias(bias, w.shape[0]);
      return bias ? elementwise([y, alongAxis(bias, 1, x.rank)], add) : y;
    },
    withFilterAt(3, 5),
  ),
  MatMul: operator(
    DEQUANTIZED,
    {},
    ([x, xScale, xZero, w, wScale, wZero]) => productToFloat([x, w, xScale, wScale], xZero, wZero),
    withMatricesAt([3, 5]),
  ),
  Gemm: operator(
    DEQUANTIZED,
    GEMM,
    ([x, xScale, xZero, w, wScale, wZero, c], given) =>
      gemm(x, w, c, given, (a, b) => productToFloat([a, b, xScale, wScale], xZero, wZero)),
    {
      packed: {
        inputs: [[3, 5]],
        pack: (w, zero, { transB }) => turned(packedMatrices(turned(w, transB), zero), transB),
      },
    },
  ),
};
