import type { Tensor } from '@tensorflow/tfjs-core';
import { tensorFromBytes } from '../api/operands.js';
import { roundedTo } from '../api/values.js';
import { transpose } from '../kernels/movement.js';
import { MAX_RANK } from '../runtime/protocol.js';
import { run } from '../tfjs/engine.js';
import { bytesOf } from '../transfer.js';
import { dtypeFor, type ElementType, isByte, isUnsigned, isWide, PACKED } from './element_types.js';
import { refuse } from './errors.js';
import {
  areEqual,
  inverseOf,
  orderAfterReshape,
  permuted,
  rowMajor,
  sizeOf,
  withoutUnitAxes,
} from './layout.js';
import { MAX_READ } from './limits.js';
import { runPrivate } from './private_kernels.js';

/** Shapes, axes and the like have at most this many integers, and are computed as numbers. */
const MAX_KNOWN = 64;

export const suitsNumbers = (type: ElementType, size: number): boolean =>
  type !== PACKED && size <= (type.integers ? MAX_KNOWN : 1);

export const withShape = (x: Tensor, shape: number[]): Tensor =>
  areEqual(x.shape, shape) ? x : run('Reshape', { x }, { shape });

export function tensorOfNumbers(type: ElementType, flat: ArrayLike<number>, shape: number[]) {
  const dtype = dtypeFor(type, flat);
  return tensorFromBytes('run', bytesOf(roundedTo('run', flat, dtype)), shape, dtype);
}

/**
 * What flows along an edge of an ONNX graph. It is a tensor, or a few numbers that are known
 * without one.
 *
 * The tensor's axes may lie in any `order`, so a Transpose or a Reshape copies nothing, and a
 * channels-first network stays channels-last from one convolution to the next.
 *
 * A constant of 8-bit integers is stored as bytes, in a bool tensor, and is widened when it is read.
 */
export class Value {
  /** The tensor has the elements in `order`, but may have any shape. Numbers are row-major. */
  private constructor(
    readonly type: ElementType,
    readonly shape: number[],
    readonly order: number[],
    private readonly data: Tensor | number[],
  ) {
    if (shape.length > MAX_RANK) refuse(`rank ${shape.length} is over the limit of ${MAX_RANK}`);
  }

  /** The tensor's first axis is the value's axis `order[0]`, and so on. */
  static of(type: ElementType, tensor: Tensor, order = rowMajor(tensor.rank)): Value {
    if (tensor.dtype !== type.dtype && !(tensor.dtype === 'float64' && isWide(type)))
      refuse(`it is not defined for ${type.name}`);
    return Value.ofStored(type, tensor, order);
  }

  /** The same for a tensor that may also hold bytes, or packed weights of some other `shape`. */
  static ofStored(
    type: ElementType,
    tensor: Tensor,
    order = rowMajor(tensor.rank),
    shape = permuted(tensor.shape, inverseOf(order)),
  ): Value {
    return new Value(type, shape, order, tensor);
  }

  static known(type: ElementType, numbers: number[], shape = [numbers.length]): Value {
    return new Value(type, shape, rowMajor(shape.length), numbers);
  }

  get rank(): number {
    return this.shape.length;
  }

  get size(): number {
    return sizeOf(this.shape);
  }

  get numbers(): number[] | undefined {
    return Array.isArray(this.data) ? this.data : undefined;
  }

  /** The tensor that must live as long as the value does. */
  get storage(): Tensor | undefined {
    return Array.isArray(this.data) ? undefined : this.data;
  }

  get isBytes(): boolean {
    return isByte(this.type) && this.storage?.dtype === 'bool';
  }

  /**
   * A tensor with the axes in this order. It is a copy only if they lie in another, or are bytes.
   * A program widens those at each run if it computes `after`, and otherwise keeps them wide.
   */
  inOrder(order: number[], after?: Tensor): Tensor {
    const x = this.stored(order);
    if (!this.isBytes) return x;
    return runPrivate('widenBytes', { x }, { isSigned: !isUnsigned(this.type), after });
  }

  /** The same, but bytes stay bytes. Only a kernel that moves or packs them may read those. */
  stored(order = this.order): Tensor {
    const { type, shape, data } = this;
    const tensor = Array.isArray(data) ? tensorOfNumbers(type, data, shape) : data;
    if (this.liesIn(order)) return withShape(tensor, permuted(shape, order));
    const places = permuted(inverseOf(this.order), order);
    return transpose(withShape(tensor, permuted(shape, this.order)), places);
  }

  liesIn(order: number[]): boolean {
    return areEqual(withoutUnitAxes(this.shape, this.order), withoutUnitAxes(this.shape, order));
  }

  /** A tensor of the value's own shape. */
  dense(): Tensor {
    return this.inOrder(rowMajor(this.rank));
  }

  /** A tensor with the axes as they lie. */
  held(): Tensor {
    return this.inOrder(this.order);
  }

  /** Which axis of `held()` this one is. */
  placeOf(axis: number): number {
    return this.order.indexOf(axis);
  }

  /** The result of an op on `held()` that keeps the axes in their places. */
  like(tensor: Tensor, type = this.type): Value {
    return Value.of(type, tensor, this.order);
  }

  /** The same value, copied if need be so that it lies in this order. */
  laidOut(order: number[]): Value {
    return Value.of(this.type, this.inOrder(order), order);
  }

  transposed(axes: number[]): Value {
    const order = permuted(inverseOf(axes), this.order);
    return new Value(this.type, permuted(this.shape, axes), order, this.storage ?? this.held());
  }

  reshaped(shape: number[]): Value {
    if (
      sizeOf(shape) !== this.size ||
      shape.some((extent) => !Number.isInteger(extent) || extent < 0)
    )
      refuse(`a tensor of shape [${this.shape}] cannot take the shape [${shape}]`);
    const order = orderAfterReshape(this.shape, this.order, shape);
    if (order) return new Value(this.type, shape, order, this.data);
    return new Value(this.type, shape, rowMajor(shape.length), this.dense());
  }

  /** With leading axes of length 1, as broadcasting adds them. */
  withRank(rank: number): Value {
    if (rank <= this.rank) return this;
    return this.reshaped([...new Array(rank - this.rank).fill(1), ...this.shape]);
  }

  /** Its elements. A model cannot be compiled if it reads some that depend on a fed tensor's. */
  read(): number[] {
    if (this.size > MAX_READ) refuse(`it takes at most ${MAX_READ} numbers, not ${this.size}`);
    return this.numbers ?? Array.from(this.dense().dataSync());
  }

  readOne(): number {
    if (this.size !== 1) refuse(`it needs one number, not a tensor of shape [${this.shape}]`);
    return this.read()[0];
  }
}
