// Writes ONNX models. An array is `{type, shape, values}`, with a type as NumPy names it.
import { create, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as Attribute,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
} from 'onnx-buf';

export const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  // The values of these two are their bits.
  float16: Uint16Array,
  bfloat16: Uint16Array,
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
};

export const INT64_MAX = 2n ** 63n - 1n;

export const codeOf = (type) =>
  DataType[{ float32: 'FLOAT', float64: 'DOUBLE' }[type] ?? type.toUpperCase()];

export const array = (type, values, shape = [values.length]) => ({ type, shape, values });
export const scalar = (type, value) => array(type, [value], []);
export const int64s = (...values) => array('int64', values);

export const typedArrayOf = ({ type, values }) =>
  ARRAY_TYPES[type].from(values, /int64/.test(type) ? BigInt : Number);

export const rawOf = (x) => new Uint8Array(typedArrayOf(x).buffer);

/** The array's `fields` take the place of its raw data. */
export function tensorOf(x, name = '') {
  const fields = x.fields ?? { rawData: rawOf(x) };
  return { name, dataType: codeOf(x.type), dims: x.shape.map(BigInt), ...fields };
}

/** An array whose values are in another file. */
export function external(type, shape, entries) {
  const externalData = Object.entries(entries).map(([key, value]) => ({ key, value: `${value}` }));
  return { type, shape, fields: { dataLocation: 1, externalData } };
}

/** In a function's body, an attribute of its call. */
export const reference = (refAttrName, type) => ({ refAttrName, type: Attribute[type] });

const isWhole = (value) => typeof value === 'bigint' || Number.isInteger(value);
const bytesOfText = (text) => new TextEncoder().encode(text);

/** Whole numbers are ints. A float that may be whole is given as a Float32Array, or by `float`. */
function attributeOf(value) {
  if (typeof value === 'string') return { type: Attribute.STRING, s: bytesOfText(value) };
  if (isWhole(value)) return { type: Attribute.INT, i: BigInt(value) };
  if (typeof value === 'number') return float(value);
  if (value instanceof Float32Array) return { type: Attribute.FLOATS, floats: [...value] };
  if (value.node) return { type: Attribute.GRAPH, g: value };
  if (value.shape) return { type: Attribute.TENSOR, t: tensorOf(value) };
  if (!Array.isArray(value)) return value;
  if (value.every(isWhole)) return { type: Attribute.INTS, ints: value.map(BigInt) };
  return { type: Attribute.STRINGS, strings: value.map(bytesOfText) };
}

export const float = (f) => ({ type: Attribute.FLOAT, f });

export const attributesOf = (attributes) =>
  Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ name, ...attributeOf(value) }));

const namesOf = (names) => (typeof names === 'string' ? names.split(' ').filter(Boolean) : names);

/** The op may have a domain before it. Inputs and outputs are lists of names, or words. */
export function node(op, inputs, outputs, attributes = {}) {
  const words = op.split('.');
  return {
    opType: words.pop(),
    domain: words.join('.'),
    input: namesOf(inputs),
    output: namesOf(outputs),
    attribute: attributesOf(attributes),
  };
}

function lengthOf(length) {
  if (length === null) return {};
  if (typeof length === 'string') return { value: { case: 'dimParam', value: length } };
  return { value: { case: 'dimValue', value: BigInt(length) } };
}

function portsOf(ports) {
  if (typeof ports === 'string' || Array.isArray(ports))
    return namesOf(ports).map((name) => ({ name }));
  return Object.entries(ports).map(([name, [type, shape]]) => {
    const value = { elemType: codeOf(type), shape: shape && { dim: shape.map(lengthOf) } };
    return { name, type: { value: { case: 'tensorType', value } } };
  });
}

/** Inputs and outputs are names, or `{name: [type, shape?]}`. */
export const graph = (inputs, nodes, outputs, weights = {}) => ({
  name: 'graph',
  input: portsOf(inputs),
  node: nodes,
  output: portsOf(outputs),
  initializer: Object.entries(weights).map(([name, x]) => tensorOf(x, name)),
});

const importsOf = (opset) =>
  Object.entries({ '': opset, 'com.microsoft': 1, local: 1 }).map(([domain, version]) => ({
    domain,
    version: BigInt(version),
  }));

/** One of a model's own functions, which a node calls as `local.name`. */
export const localFunction = (name, inputs, nodes, outputs, defaults = {}, attribute = []) => ({
  name,
  domain: 'local',
  input: namesOf(inputs),
  node: nodes,
  output: namesOf(outputs),
  attribute,
  attributeProto: attributesOf(defaults),
  opsetImport: importsOf(21),
});

export const messageOf = (main, { opset = 21, functions = [] } = {}) =>
  create(ModelProtoSchema, {
    irVersion: 10n,
    opsetImport: importsOf(opset),
    graph: main,
    functions,
  });

export const fileOf = (main, options) => toBinary(ModelProtoSchema, messageOf(main, options));

const ADDING = graph('sum term', [node('Add', 'sum term', 'next')], 'next next');

/** For the tests of packaging. Its Scan needs the main module's `scan` and `compile`. */
export const RUNNING_SUM = fileOf(
  graph(
    { x: ['float32'] },
    [node('Scan', 'zero x', ['', 'y'], { body: ADDING, num_scan_inputs: 1 })],
    'y',
    { zero: scalar('float32', 0) },
  ),
);
