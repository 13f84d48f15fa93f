// ONNX's schema, less the field `float_data`. Some exporters put all weights there, and protobuf
// would make an array of numbers of them. As an unknown field they stay bytes in the file.
import { createFileRegistry } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { file_onnx, ModelProtoSchema, type TensorProto, TensorProtoSchema } from 'onnx-buf';
import { refuse } from './errors.js';

const FLOAT_DATA = TensorProtoSchema.field.floatData.number;

/** A shallow copy. A message has the defaults of its fields in its prototype. */
const changed = <T extends object>(message: T, fields: Partial<T>): T =>
  Object.setPrototypeOf({ ...message, ...fields }, Object.getPrototypeOf(message));

function withoutFloatData(): typeof ModelProtoSchema {
  const messageType = file_onnx.proto.messageType.map((message) =>
    message.name === TensorProtoSchema.name
      ? changed(message, { field: message.field.filter(({ number }) => number !== FLOAT_DATA) })
      : message,
  );
  const registry = createFileRegistry(changed(file_onnx.proto, { messageType }), () => undefined);
  return registry.getMessage(ModelProtoSchema.typeName) as typeof ModelProtoSchema;
}

export const MODEL_SCHEMA = withoutFloatData();

/** The field is usually packed in one piece, but may come in several, or value by value. */
export function floatDataOf({ $unknown = [] }: TensorProto): Uint8Array {
  const pieces = $unknown
    .filter(({ no }) => no === FLOAT_DATA)
    .map(({ wireType, data }) => {
      if (wireType === WireType.LengthDelimited) return new BinaryReader(data).bytes();
      return wireType === WireType.Bit32 ? data : refuse('its float_data is damaged');
    });
  if (pieces.length === 1) return pieces[0];
  const joined = new Uint8Array(pieces.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const piece of pieces) {
    joined.set(piece, at);
    at += piece.length;
  }
  return joined;
}
