// The converter holds every float as float32 and every integer as int32. This adds nodes to a graph,
// so that each of TensorFlow's other dtypes gives TensorFlow's values, or else an Error.
import { CAST, CHECK_INTEGERS, REFUSE } from './casts.js';
// biome-ignore format: a list of names
import {
  type Body, DOUBLES, dtypeName, mapReferences, NARROW_INTEGERS, type NodeDef, WIDE_INTEGERS,
} from './topology.js';

const words = (text: string) => new Set(text.trim().split(/\s+/));

/** The ops whose values come from outside the graph, and so arrive as float32 or int32. */
const SOURCES = words('Const Placeholder PlaceholderWithDefault');

/** The ops whose integer results can be larger than their operands. */
const GROWING = words(`
  Abs Add AddN AddV2 BatchMatMul BatchMatMulV2 BatchMatMulV3 BiasAdd Bincount Cumprod Cumsum
  DenseBincount Div Einsum FloorDiv MatMul Mul Neg Pow Prod ScatterNd Square SquaredDifference Sub Sum`);

/** The other ops that give double results for double operands. */
const TAKING_DOUBLES = words(`
  Acos Acosh Angle Asin Asinh Atan Atan2 Atanh Cast Ceil ClipByValue Complex ComplexAbs Conj Cos Cosh
  DivNoNan Erf Erfc Exp Expm1 Floor FloorMod Imag Log Log1p Maximum Minimum Mod Real RealDiv
  Reciprocal Relu Relu6 Round Rsqrt Selu Sigmoid Sign Sin Sinh Softplus Sqrt Tan Tanh
  Equal Greater GreaterEqual IsFinite IsInf IsNan Less LessEqual NotEqual Select SelectV2
  ArgMax ArgMin Max Mean Min TopKV2
  FFT FFT2D FFT3D FFTND IFFT IFFT2D IFFT3D IFFTND RFFT RFFT2D RFFT3D RFFTND
  IRFFT IRFFT2D IRFFT3D IRFFTND
  BatchToSpaceND BroadcastTo Concat ConcatV2 ConjugateTranspose DepthToSpace EnsureShape ExpandDims Fill
  Gather GatherNd GatherV2 MatrixBandPart MatrixDiagPartV3 MatrixDiagV3 MatrixSetDiagV3 MirrorPad OneHot
  OnesLike Pack Pad PadV2 Rank Reshape ReverseV2 Roll Shape ShapeN Size Slice SpaceToBatchND Split SplitV
  Squeeze StridedSlice TensorScatterUpdate Tile Transpose Unpack ZerosLike
  Enter Exit Identity IdentityN If Merge NextIteration Snapshot StatelessIf StatelessWhile StopGradient
  Switch While`);

/**
 * For the ops that also take axes, indices or sizes, the position of the operand that holds the
 * data.
 */
const DATA_OPERAND: Record<string, number | undefined> = {
  Bincount: 2,
  Cumprod: 0,
  Cumsum: 0,
  DenseBincount: 2,
  Prod: 0,
  ScatterNd: 1,
  Sum: 0,
};

const resultDtype = ({ attr = {} }: NodeDef) =>
  dtypeName((attr.DstT ?? attr.Tout ?? attr.dtype ?? attr.T)?.type);

const dtypesIn = ({ attr = {} }: NodeDef) =>
  Object.values(attr).flatMap(({ type, list }) => (list?.type ?? [type]).map(dtypeName));

/** The name of a node that is added for `node`. TensorFlow's names have no `#`. */
const partName = (node: NodeDef, part: string) => `${node.name}#${part}`;

const castNode = (name: string, input: string, type: string): NodeDef => ({
  name,
  op: CAST,
  input: [input],
  attr: { DstT: { type } },
});

/** The attributes from which an added node words its error. */
const description = (node: NodeDef, type: string) => ({
  original_op: { s: btoa(node.op) },
  dtype: { type },
});

function refused(node: NodeDef, type: string): NodeDef[] {
  return [{ name: node.name, op: REFUSE, input: node.input, attr: description(node, type) }];
}

/** Arithmetic in int32 is right modulo 2^32, and so modulo 2^8 and 2^16. */
function wrapped(node: NodeDef, type: string): NodeDef[] {
  const inInt32 = { ...node, name: partName(node, 'int32') };
  return [inInt32, castNode(node.name, inInt32.name, type)];
}

/** Runs the op in int32 and again in double, and compares the two to detect an overflow. */
function overflowChecked(node: NodeDef, type: string): NodeDef[] {
  const inInt32 = { ...node, name: partName(node, 'int32') };
  const widened: NodeDef[] = [];
  const input = node.input?.map((operand, i) => {
    if (operand.startsWith('^') || (DATA_OPERAND[node.op] ?? i) !== i) return operand;
    widened.push(castNode(partName(node, `operand${i}`), operand, 'DT_DOUBLE'));
    return partName(node, `operand${i}`);
  });
  const inDouble = { ...node, name: partName(node, 'double'), input };
  const check = {
    name: node.name,
    op: CHECK_INTEGERS,
    input: [inInt32.name, inDouble.name],
    attr: description(node, type),
  };
  return [inInt32, ...widened, inDouble, check];
}

/** The nodes that compute `node`. The last has its name. */
function expanded(node: NodeDef, isUsersOp: (op: string) => boolean): NodeDef[] {
  const { op, attr } = node;
  if (SOURCES.has(op)) return [node];
  const double = dtypesIn(node).find((type) => DOUBLES[type]);
  if (double) {
    const isComputed = GROWING.has(op) || TAKING_DOUBLES.has(op) || isUsersOp(op);
    return isComputed ? [node] : refused(node, double);
  }
  if (op === 'StringToHashBucketFast' && Number(attr?.num_buckets?.i) > 2 ** 31)
    return refused(node, 'DT_INT64');
  const type = resultDtype(node);
  if (!GROWING.has(op)) return [node];
  if (NARROW_INTEGERS[type]) return wrapped(node, type);
  return WIDE_INTEGERS[type] ? overflowChecked(node, type) : [node];
}

/**
 * Whether a constant or placeholder needs a cast after it: to widen it to double, or to refuse an
 * unsigned value that is negative as an int32.
 */
function needsCast(node: NodeDef): boolean {
  const type = resultDtype(node);
  return SOURCES.has(node.op) && (type in DOUBLES || WIDE_INTEGERS[type]?.isSigned === false);
}

/**
 * Removes the dtype from a placeholder of doubles, so that the converter accepts an input of either
 * precision.
 */
function takingEitherPrecision(node: NodeDef): NodeDef {
  if (!node.op.startsWith('Placeholder') || !DOUBLES[resultDtype(node)]) return node;
  const { dtype: _, ...attr } = node.attr ?? {};
  return { ...node, attr };
}

/**
 * Rewrites a body to follow TensorFlow's dtypes. Ops for which `isUsersOp` holds were registered by
 * the program, and are assumed to handle doubles.
 */
export function withTrueDtypes(body: Body, isUsersOp: (op: string) => boolean): Body {
  const sources = new Map(body.nodes.filter(needsCast).map((node) => [node.name, node]));
  // Only a source that is read gets a cast, since a node without readers would be an output.
  const casts = new Map<string, NodeDef>();
  const { nodes, results } = mapReferences(body, (reference) => {
    const source = sources.get(reference.split(':')[0]);
    if (!source) return reference;
    const name = partName(source, 'cast');
    casts.set(name, castNode(name, source.name, resultDtype(source)));
    return name;
  });
  const computed = nodes.flatMap((node) => expanded(takingEitherPrecision(node), isUsersOp));
  return { nodes: [...computed, ...casts.values()], results };
}
