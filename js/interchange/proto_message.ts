// Walks the fields of a TensorProto. Values are left as views of the file.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { TypeRow } from '../runtime/module.js';
import { fail } from './errors.js';
import { checkedSize, checkRank } from './limits.js';
import {
  DimField,
  ShapeField,
  TensorField,
  UNSUPPORTED_TYPE_NAMES,
  VALUE_FIELDS,
  valueFieldOf,
} from './proto_schema.js';
import { findType } from './types.js';

export interface Field {
  number: number;
  wireType: WireType;
  /** Without the tag, and without the length if it has one. */
  payload: Uint8Array;
}

export interface Message {
  /** The public function that errors name. */
  caller: string;
  file: Uint8Array;
  type: TypeRow;
  shape: number[];
  size: number;
  /** tensor_content. If it is not empty, the other fields of values do not count. */
  content: Uint8Array;
}

/** Runs calls of protobuf's reader, and rethrows its errors with the caller's name. */
export function readWire<Result>(caller: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) fail(caller, 'the message is truncated');
    fail(caller, `the message is malformed: ${(error as Error).message}`);
  }
}

export function eachField(
  caller: string,
  message: Uint8Array,
  visit: (field: Field) => void,
): void {
  const reader = new BinaryReader(message);
  const next = (): Field => {
    const [number, wireType] = reader.tag();
    const hasLength = wireType === WireType.LengthDelimited;
    return {
      number,
      wireType,
      payload: hasLength ? reader.bytes() : reader.skip(wireType, number),
    };
  };
  while (reader.pos < reader.len) visit(readWire(caller, next));
}

export function payloadOf(caller: string, field: Field, wireType: WireType): Uint8Array {
  if (field.wireType === wireType) return field.payload;
  fail(caller, `the message is malformed: field ${field.number} has wire type ${field.wireType}`);
}

function integerOf(caller: string, field: Field): number {
  const reader = new BinaryReader(payloadOf(caller, field, WireType.Varint));
  return Number(readWire(caller, () => reader.int64()));
}

/** Appends, because protobuf merges a message that occurs twice. */
function readShape(caller: string, message: Uint8Array, shape: number[]): void {
  eachField(caller, message, (field) => {
    if (field.number === ShapeField.unknownRank && integerOf(caller, field) !== 0) {
      fail(caller, 'the shape has an unknown rank');
    }
    if (field.number !== ShapeField.dim) return;
    let extent = 0;
    eachField(caller, payloadOf(caller, field, WireType.LengthDelimited), (inner) => {
      if (inner.number === DimField.size) extent = integerOf(caller, inner);
    });
    checkRank(caller, shape.push(extent));
  });
}

function typeOfNumber(caller: string, number: number): TypeRow {
  if (number === 0) fail(caller, 'the message has no dtype');
  return (
    findType(caller, ({ tensorflow }) => tensorflow === number) ??
    fail(caller, `dtype ${UNSUPPORTED_TYPE_NAMES[number] ?? `number ${number}`} is not supported`)
  );
}

/**
 * Guesses whether a file is a TensorProto, since protobuf has no magic number. Writers start with
 * the dtype or the shape, and a message in any other order must still have a dtype. A damaged
 * message counts as one too, so that its error describes the damage.
 */
export function resemblesMessage(caller: string, file: Uint8Array): boolean {
  const isDtype = (number: number, wireType: WireType) =>
    number === TensorField.dtype && wireType === WireType.Varint;
  const [first, itsWireType] = [file[0] >> 3, file[0] & 7];
  if (isDtype(first, itsWireType)) return true;
  if (first === TensorField.shape && itsWireType === WireType.LengthDelimited) return true;
  let hasDtype = false;
  try {
    eachField(caller, file, ({ number, wireType }) => {
      hasDtype ||= isDtype(number, wireType);
    });
  } catch {
    return false;
  }
  return hasDtype;
}

/** Reads all but the repeated values. Those are read later, because they may come before the dtype. */
export function readMessage(caller: string, file: Uint8Array): Message {
  let dtype = 0;
  let content = file.subarray(0, 0);
  const shape: number[] = [];
  const used = new Set<number>();
  eachField(caller, file, (field) => {
    const { number } = field;
    if (number === TensorField.dtype) dtype = integerOf(caller, field);
    if (number === TensorField.shape)
      readShape(caller, payloadOf(caller, field, WireType.LengthDelimited), shape);
    if (number === TensorField.content)
      content = payloadOf(caller, field, WireType.LengthDelimited);
    if (field.payload.length > 0 && VALUE_FIELDS.some((known) => known.number === number)) {
      used.add(number);
    }
  });
  const type = typeOfNumber(caller, dtype);

  // Values in another dtype's field are an error. TensorFlow gives zeros, which hides the writer's
  // mistake.
  const own = valueFieldOf(type);
  const other = VALUE_FIELDS.find(({ number }) => used.has(number));
  if (content.length === 0 && other && !used.has(own.number)) {
    fail(caller, `the values of ${type.tensorflowName} belong in ${own.name}, not ${other.name}`);
  }
  return { caller, file, type, shape, size: checkedSize(caller, shape, type.heldAs), content };
}
