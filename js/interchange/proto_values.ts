// The values of a TensorProto, from tensor_content or from the field of its dtype.
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { fail } from './errors.js';
import { dataViewOf } from './files.js';
import { eachField, type Message, payloadOf, readWire } from './proto_message.js';
import { valueFieldOf } from './proto_schema.js';
import { partBytesOf } from './types.js';

function checkCount({ caller, type, shape, size }: Message, count: number): void {
  if (count <= size) return;
  fail(caller, `${valueFieldOf(type).name} has more values than shape [${shape}] holds`);
}

function checkContentLength({ caller, type, shape, content }: Message, needed: number): void {
  if (content.length === needed) return;
  const cause = content.length < needed ? 'is truncated' : 'has more values than the shape holds';
  const need = `shape [${shape}] of ${type.name} needs ${needed} bytes`;
  fail(caller, `tensor_content ${cause}: ${need}, not ${content.length}`);
}

const endsVarint = (byte: number) => byte < 0x80;

/**
 * The values as one packed field. Protobuf also allows several packed fields, or one field for each
 * value.
 */
function packedValues({ caller, file, type }: Message): Uint8Array {
  const { number, name, coding } = valueFieldOf(type);
  const width = partBytesOf(type);
  const fixedType = width === 4 ? WireType.Bit32 : WireType.Bit64;
  const unpackedType = coding === 'varint' ? WireType.Varint : fixedType;
  // One run is the usual case, and needs no copy.
  let first: Uint8Array | undefined;
  let joined: BinaryWriter | undefined;
  eachField(caller, file, (field) => {
    if (field.number !== number || field.payload.length === 0) return;
    const isPacked = field.wireType === WireType.LengthDelimited;
    const run = isPacked ? field.payload : payloadOf(caller, field, unpackedType);
    const isWhole =
      coding === 'varint' ? endsVarint(run[run.length - 1]) : run.length % width === 0;
    if (!isWhole) fail(caller, `${name} is truncated inside a value`);
    if (first) {
      joined ??= new BinaryWriter().raw(first);
      joined.raw(run);
    }
    first ??= run;
  });
  return joined?.finish() ?? first ?? new Uint8Array(0);
}

/** As TensorFlow does, keeps the low bits of a value that is wider than its dtype. */
function expandVarints({ caller, type }: Message, packed: Uint8Array, count: number): Uint8Array {
  const reader = new BinaryReader(packed);
  const bytes = new Uint8Array(count * type.bytes);
  const view = dataViewOf(bytes);
  const isBool = type.name === 'bool';
  return readWire(caller, () => {
    for (let at = 0; at < bytes.length; at += type.bytes) {
      if (type.bytes === 8) view.setBigInt64(at, BigInt(reader.int64()), true);
      else if (type.bytes === 4) view.setInt32(at, reader.int32(), true);
      else if (type.bytes === 2) view.setInt16(at, reader.int32(), true);
      else view.setInt8(at, isBool ? Number(reader.bool()) : reader.int32());
    }
    return bytes;
  });
}

/** Little-endian elements of the message's type: as many as its shape holds, or fewer. */
export function readNumbers(message: Message): Uint8Array {
  const { caller, type, size, content } = message;
  if (content.length > 0) {
    checkContentLength(message, size * type.bytes);
    return content;
  }
  const { name, coding } = valueFieldOf(type);
  const packed = packedValues(message);
  if (coding === 'varint') {
    let count = 0;
    for (let i = 0; i < packed.length; i++) if (endsVarint(packed[i])) count++;
    checkCount(message, count);
    return expandVarints(message, packed, count);
  }
  if (packed.length % type.bytes !== 0) {
    const count = packed.length / partBytesOf(type);
    fail(caller, `${name} must hold pairs, but has an odd count of values, ${count}`);
  }
  checkCount(message, packed.length / type.bytes);
  return packed;
}

/** In tensor_content, all the lengths come first, as varints, and then all the text. */
function stringsOfContent(message: Message): Uint8Array[] {
  const { caller, size, content } = message;
  const reader = new BinaryReader(content);
  const lengths: number[] = [];
  readWire(caller, () => {
    while (lengths.length < size) lengths.push(reader.uint32());
  });
  let end = reader.pos;
  checkContentLength(
    message,
    lengths.reduce((sum, length) => sum + length, end),
  );
  return lengths.map((length) => {
    end += length;
    return content.slice(end - length, end);
  });
}

/** Copies of the strings: as many as the shape holds, or fewer. */
export function readStrings(message: Message): Uint8Array[] {
  if (message.content.length > 0) return stringsOfContent(message);
  const { caller, file, type } = message;
  const { number } = valueFieldOf(type);
  const strings: Uint8Array[] = [];
  eachField(caller, file, (field) => {
    if (field.number !== number) return;
    checkCount(message, strings.push(payloadOf(caller, field, WireType.LengthDelimited).slice()));
  });
  return strings;
}
