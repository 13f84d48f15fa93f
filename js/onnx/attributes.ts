// From the attributes of a node in a file to plain values.
import { getTextEncoding } from '@bufbuild/protobuf/wire';
import {
  type AttributeProto,
  type GraphProto,
  type NodeProto,
  AttributeProto_AttributeType as Type,
} from 'onnx-buf';
import { FLOAT32, INT64 } from './element_types.js';
import { refuse } from './errors.js';
import type { AttributeKind, Graph } from './graph.js';
import type { Scope, ScopedAttribute } from './scope.js';
import { Value } from './value.js';
import { numberOfInt64, type WeightReader } from './weights.js';

const TYPES: Record<AttributeKind, Type> = {
  int: Type.INT,
  float: Type.FLOAT,
  string: Type.STRING,
  ints: Type.INTS,
  floats: Type.FLOATS,
  strings: Type.STRINGS,
  tensor: Type.TENSOR,
  graph: Type.GRAPH,
};

/** By name. One that refers to an attribute of a function's call is that one, or absent. */
export function attributesOf(node: NodeProto, scope: Scope): Map<string, ScopedAttribute> {
  const attributes = new Map<string, ScopedAttribute>();
  for (const proto of node.attribute) {
    const meant = proto.refAttrName
      ? scope.callAttributes.get(proto.refAttrName)
      : { proto, scope };
    if (meant) attributes.set(proto.name, meant);
  }
  return attributes;
}

/** A tensor or numbers, as the value of an input. */
export function constantOf(proto: AttributeProto, weights: WeightReader, name: string): Value {
  if (proto.type === Type.TENSOR && proto.t) return weights.read(proto.t, name);
  if (proto.type === Type.INT) return Value.known(INT64, [numberOfInt64(proto.i)], []);
  if (proto.type === Type.INTS) return Value.known(INT64, proto.ints.map(numberOfInt64));
  if (proto.type === Type.FLOAT) return Value.known(FLOAT32, [proto.f], []);
  if (proto.type === Type.FLOATS) return Value.known(FLOAT32, proto.floats);
  refuse(`a constant of type ${Type[proto.type]} is not supported`);
}

const textOf = (bytes: Uint8Array) => getTextEncoding().decodeUtf8(bytes);

export function decodeAttribute(
  kind: AttributeKind,
  proto: AttributeProto,
  weights: WeightReader,
  buildGraph: (graph: GraphProto) => Graph,
): unknown {
  if (proto.type !== TYPES[kind])
    refuse(`it must be ${Type[TYPES[kind]]}, not ${Type[proto.type]}`);
  switch (kind) {
    case 'int':
      return numberOfInt64(proto.i);
    case 'float':
      return proto.f;
    case 'string':
      return textOf(proto.s);
    case 'ints':
      return proto.ints.map(numberOfInt64);
    case 'floats':
      return proto.floats;
    case 'strings':
      return proto.strings.map(textOf);
    case 'tensor':
      return constantOf(proto, weights, proto.name);
    case 'graph':
      return buildGraph(proto.g ?? refuse('it has no graph'));
  }
}
