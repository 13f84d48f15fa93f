// From the tensors of a file to values.
import { TensorProto_DataLocation as Location, type TensorProto } from 'onnx-buf';
import { tensorFromBytes } from '../api/operands.js';
import { arrayTypeOf, bytesPerElement } from '../dtypes.js';
import { quoted } from '../interchange/errors.js';
import { type FileBytes, kindOf, viewOfFile } from '../interchange/files.js';
import { checkedSize } from '../interchange/limits.js';
import { findType } from '../interchange/types.js';
import { widen } from '../interchange/values.js';
import type { TypeRow } from '../runtime/module.js';
import { type ElementType, elementTypeOf, INT64, isByte } from './element_types.js';
import { concerning, refuse } from './errors.js';
import { sizeOf } from './layout.js';
import { MAX_MODEL_BYTES } from './limits.js';
import { floatDataOf } from './schema.js';
import { suitsNumbers, Value } from './value.js';

/** The bytes of each location that a model names. */
export type ExternalData = Record<string, FileBytes> | Map<string, FileBytes>;

/**
 * Models write "to the end" as the largest int64, or nearly, which no float64 holds. Infinity
 * stands for it: a Slice takes that, and arithmetic refuses it.
 */
export function numberOfInt64(value: bigint): number {
  const number = Number(value);
  if (BigInt(number) === value) return number;
  if (Math.abs(number) === 2 ** 63) return number * Number.POSITIVE_INFINITY;
  refuse(`the int64 ${value} does not fit in int32, and float64 cannot hold it exactly`);
}

/** The values of the typed field that ONNX prescribes, as they would lie in `raw_data`. */
function fieldOf(proto: TensorProto, { name, bytes }: TypeRow): ArrayBufferView {
  if (name === 'float64') return new Float64Array(proto.doubleData);
  if (name === 'int64') return new BigInt64Array(proto.int64Data);
  if (name === 'uint64') return new BigUint64Array(proto.uint64Data);
  if (name === 'uint32') return Uint32Array.from(proto.uint64Data, Number);
  return new [Int8Array, Int16Array, Int32Array][Math.log2(bytes)](proto.int32Data);
}

/** It also checks the type and the shape. */
function bytesToHold({ name, dataType, dims }: TensorProto): number {
  return concerning(`tensor ${quoted(name, 200)}`, () => {
    const type = elementTypeOf(dataType);
    const size = checkedSize('its shape', dims.map(Number), type.dtype);
    return isByte(type) ? size : size * bytesPerElement(type.dtype);
  });
}

export class WeightReader {
  private heldBytes = 0;
  private readonly files: Map<string, FileBytes>;

  constructor(externalData: ExternalData) {
    const kind = kindOf(externalData);
    if (kind !== 'Map' && kind !== 'Object')
      refuse(`externalData must be an object or a Map from locations to bytes, not ${kind}`);
    this.files =
      kind === 'Map'
        ? (externalData as Map<string, FileBytes>)
        : new Map(Object.entries(externalData));
  }

  /** Many tensors may name the same external bytes, so a small file can go over the limit. */
  checkRoomFor(protos: TensorProto[]): void {
    const total = protos.reduce((sum, proto) => sum + bytesToHold(proto), this.heldBytes);
    if (total > MAX_MODEL_BYTES) refuse('the weights are over the limit of 2 GiB');
  }

  read(proto: TensorProto, name = proto.name): Value {
    this.checkRoomFor([proto]);
    this.heldBytes += bytesToHold(proto);
    return concerning(`tensor ${quoted(name, 200)}`, () => {
      const type = elementTypeOf(proto.dataType);
      const row = findType('loadOnnx', (each) => each.name === type.name) as TypeRow;
      const shape = proto.dims.map(Number);
      const size = sizeOf(shape);
      const bytes = this.bytesOf(proto, row, size * row.bytes);
      if (bytes.length !== size * row.bytes)
        refuse(
          `shape [${shape}] needs ${size * row.bytes} bytes, but its data has ${bytes.length}`,
        );
      return valueOfBytes(type, row, bytes, shape, suitsNumbers(type, size));
    });
  }

  private bytesOf(proto: TensorProto, row: TypeRow, needed: number): Uint8Array {
    if (proto.dataLocation === Location.EXTERNAL) return this.externalBytesOf(proto, needed);
    if (proto.rawData.length > 0) return proto.rawData;
    return row.name === 'float32' ? floatDataOf(proto) : new Uint8Array(fieldOf(proto, row).buffer);
  }

  private externalBytesOf(proto: TensorProto, needed: number): Uint8Array {
    const entry = (name: string) => proto.externalData.find(({ key }) => key === name)?.value;
    const location = entry('location') ?? '';
    const [offset, length] = [Number(entry('offset') ?? 0), Number(entry('length') ?? needed)];
    const name = `the external data ${quoted(location, 200)}`;
    const given = this.files.get(location) ?? refuse(`${name} is missing: pass it in externalData`);
    const file = viewOfFile(name, given);
    if (
      ![offset, length].every((n) => Number.isInteger(n) && n >= 0) ||
      offset + length > file.length
    )
      refuse(
        `${name} has ${file.length} bytes, which do not include ${length} at offset ${offset}`,
      );
    return file.subarray(offset, offset + length);
  }
}

function valueOfBytes(
  type: ElementType,
  row: TypeRow,
  bytes: Uint8Array,
  shape: number[],
  asNumbers: boolean,
): Value {
  if (asNumbers && type === INT64)
    return Value.known(
      type,
      Array.from(new BigInt64Array(bytes.slice().buffer), numberOfInt64),
      shape,
    );
  if (!asNumbers && isByte(type))
    return Value.ofStored(type, tensorFromBytes('its data', bytes, shape, 'bool'));
  const { dtype, values } = widen('its data', bytes, row, shape);
  if (asNumbers)
    return Value.known(type, Array.from(new (arrayTypeOf(dtype))(values.slice().buffer)), shape);
  return Value.of(type, tensorFromBytes('its data', values, shape, dtype));
}
