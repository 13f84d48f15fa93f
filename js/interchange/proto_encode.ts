import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { Tensor } from '@tensorflow/tfjs-core';
import { checked } from '../arguments.js';
import type { TypeRow } from '../runtime/module.js';
import { fail } from './errors.js';
import { dataViewOf, joinBytes } from './files.js';
import { DimField, ShapeField, TensorField, valueFieldOf } from './proto_schema.js';
import { bytesOfTensor, stringsOfTensor, typeOfTensor } from './values.js';

export interface TensorProtoOptions {
  /** 'content' writes tensor_content; 'fields' writes float_val, scomplex_val and the like. */
  encoding?: 'content' | 'fields';
}

/** As proto3 does, leaves out a size of 0, but not an empty shape or dimension. */
function writeTypeAndShape(type: TypeRow, shape: number[]): BinaryWriter {
  const writer = new BinaryWriter().tag(TensorField.dtype, WireType.Varint).int32(type.tensorflow);
  writer.tag(TensorField.shape, WireType.LengthDelimited).fork();
  for (const extent of shape) {
    writer.tag(ShapeField.dim, WireType.LengthDelimited).fork();
    if (extent !== 0) writer.tag(DimField.size, WireType.Varint).int64(extent);
    writer.join();
  }
  return writer.join();
}

function varintsOf(int32s: Uint8Array): Uint8Array {
  const writer = new BinaryWriter();
  const view = dataViewOf(int32s);
  for (let at = 0; at < int32s.length; at += 4) writer.int32(view.getInt32(at, true));
  return writer.finish();
}

/** The bytes of `tf.io.serialize_tensor`, which puts strings in string_val whatever the encoding. */
export const encodeTensorProto = /* @__PURE__ */ checked(
  'encodeTensorProto(x, {encoding})',
  (x: Tensor, options: TensorProtoOptions = {}): Uint8Array<ArrayBuffer> => {
    const caller = 'encodeTensorProto';
    const { encoding = 'content' } = options;
    const type = typeOfTensor(caller, x);
    if (encoding !== 'content' && encoding !== 'fields') {
      fail(caller, `the encoding must be 'content' or 'fields', not '${encoding}'`);
    }
    const writer = writeTypeAndShape(type, x.shape);
    const field = valueFieldOf(type);
    if (x.size === 0) return writer.finish();
    if (x.dtype === 'string') {
      for (const text of stringsOfTensor(caller, x)) {
        writer.tag(field.number, WireType.LengthDelimited).bytes(text);
      }
      return writer.finish();
    }

    // Packed floats and bools are the same bytes as tensor_content.
    const content = bytesOfTensor(caller, x);
    const body = encoding === 'fields' && x.dtype === 'int32' ? varintsOf(content) : content;
    writer.tag(
      encoding === 'fields' ? field.number : TensorField.content,
      WireType.LengthDelimited,
    );
    return joinBytes(writer.uint32(body.length).finish(), body);
  },
);
