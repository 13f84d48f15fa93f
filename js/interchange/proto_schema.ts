// Field numbers from tensor.proto and tensor_shape.proto in tensorflow/core/framework.
import type { TypeRow } from '../runtime/module.js';

export const TensorField = { dtype: 1, shape: 2, content: 4 } as const;
export const ShapeField = { dim: 2, unknownRank: 3 } as const;
export const DimField = { size: 1 } as const;

/** A repeated field that holds values, when tensor_content does not. */
export interface ValueField {
  number: number;
  name: string;
  /** How one value is written: as it is in memory, as a varint, or with its length before it. */
  coding: 'fixed' | 'varint' | 'bytes';
  types: string[];
}

export const VALUE_FIELDS: ValueField[] = [
  { number: 5, name: 'float_val', coding: 'fixed', types: ['float32'] },
  { number: 6, name: 'double_val', coding: 'fixed', types: ['float64'] },
  {
    number: 7,
    name: 'int_val',
    coding: 'varint',
    types: ['int32', 'int16', 'uint16', 'int8', 'uint8'],
  },
  { number: 8, name: 'string_val', coding: 'bytes', types: ['string'] },
  { number: 9, name: 'scomplex_val', coding: 'fixed', types: ['complex64'] },
  { number: 10, name: 'int64_val', coding: 'varint', types: ['int64'] },
  { number: 11, name: 'bool_val', coding: 'varint', types: ['bool'] },
  { number: 12, name: 'dcomplex_val', coding: 'fixed', types: ['complex128'] },
  { number: 13, name: 'half_val', coding: 'varint', types: ['float16', 'bfloat16'] },
  { number: 16, name: 'uint32_val', coding: 'varint', types: ['uint32'] },
  { number: 17, name: 'uint64_val', coding: 'varint', types: ['uint64'] },
];

export function valueFieldOf(type: TypeRow): ValueField {
  return VALUE_FIELDS.find(({ types }) => types.includes(type.name)) as ValueField;
}

/** The rest of TensorFlow's `DataType`, only so that an error can name it. */
export const UNSUPPORTED_TYPE_NAMES: Record<number, string | undefined> = {
  11: 'DT_QINT8',
  12: 'DT_QUINT8',
  13: 'DT_QINT32',
  15: 'DT_QINT16',
  16: 'DT_QUINT16',
  20: 'DT_RESOURCE',
  21: 'DT_VARIANT',
  24: 'DT_FLOAT8_E5M2',
  25: 'DT_FLOAT8_E4M3FN',
  26: 'DT_FLOAT8_E4M3FNUZ',
  27: 'DT_FLOAT8_E4M3B11FNUZ',
  28: 'DT_FLOAT8_E5M2FNUZ',
  29: 'DT_INT4',
  30: 'DT_UINT4',
  31: 'DT_INT2',
  32: 'DT_UINT2',
};
