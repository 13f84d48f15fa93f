// A product of two dequantised operands becomes a product of their integers, whose sums are scaled.
import { FLOAT32, isByte } from './element_types.js';
import type { Node, Operator, Wire } from './graph.js';
import { areEqual } from './layout.js';
import { CONVOLUTIONS } from './ops/convolutions.js';
import { PRODUCTS } from './ops/products.js';
import { DEQUANTIZE_LINEAR, OF_DEQUANTIZED, QUANTIZE_LINEAR } from './ops/quantized.js';

/** A deeper sum of products of two differences of bytes could overflow int32. */
const MOST_DEPTH = 33025;

const REPLACEMENTS = new Map<Operator, Operator>([
  [CONVOLUTIONS.Conv, OF_DEQUANTIZED.Conv],
  [PRODUCTS.MatMul, OF_DEQUANTIZED.MatMul],
  [PRODUCTS.Gemm, OF_DEQUANTIZED.Gemm],
]);

/**
 * Whether it turns 8-bit integers into float32, by constants. It must have one scale, or one for
 * each slice along `axis` of `shape`.
 */
function isPlain({ operator, inputs, attributes }: Node, shape: number[] = [], axis = 0): boolean {
  const [x, scale, zero] = inputs.map((wire) => wire?.constant);
  const levels = inputs[2] ? zero : x;
  if (operator !== DEQUANTIZE_LINEAR || !levels || !scale || attributes.block_size) return false;
  const isOnAxis = [axis, axis - shape.length].includes(attributes.axis as number);
  return (
    isByte(levels.type) &&
    [scale.type, attributes.output_dtype ?? FLOAT32].every((type) => type === FLOAT32) &&
    [scale, zero ?? scale].every(
      (each) => each.size === 1 || (isOnAxis && areEqual(each.shape, [shape[axis]])),
    )
  );
}

/** Changes the nodes in place. The DequantizeLinear nodes stay, for any other readers. */
export function fuseDequantizedProducts(nodes: Node[]): void {
  const writers = new Map<Wire | undefined, Node>(nodes.map((node) => [node.outputs[0], node]));
  for (const node of nodes) {
    const replacement = REPLACEMENTS.get(node.operator);
    const [left, right] = [0, 1].map((at) => writers.get(node.inputs[at]));
    if (!replacement || !left || !right) continue;
    // A model that was trained for quantisation may hold float weights, and quantise them itself.
    const source = writers.get(right.inputs[0]);
    const weights = (source?.operator === QUANTIZE_LINEAR ? source : right).inputs[0]?.constant;
    if (!weights || weights.rank < 2) continue;
    const { shape, rank, size } = weights;
    const isConv = replacement === OF_DEQUANTIZED.Conv;
    const axis = isConv || node.attributes.transB ? 0 : rank - 1;
    const depth = axis === 0 ? size / shape[0] : shape[axis - 1];
    if (!(depth <= MOST_DEPTH && isPlain(left) && isPlain(right, shape, axis))) continue;
    const operands = [left, right].flatMap(({ inputs }) => [inputs[0], inputs[1], inputs[2]]);
    node.operator = replacement;
    node.inputs = [...operands, node.inputs[2]];
  }
}
