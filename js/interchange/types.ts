// Look-ups in the dtype table of src/core/dtype.cpp.

import { checked } from '../arguments.js';
import { activeBackend } from '../current_backend.js';
import { isComplex, type NumericDType } from '../dtypes.js';
import type { TypeRow } from '../runtime/module.js';
import { fail } from './errors.js';

export interface DTypeInfo {
  name: NumericDType;
  /** NumPy's code for little-endian values, such as '<c8'. */
  numpy: string;
  /** The number in TensorFlow's `DataType` enum. */
  tensorflow: number;
  /** The size of one element, with both parts if it is complex. */
  bytes: number;
  isComplex: boolean;
}

export function findType(caller: string, matches: (type: TypeRow) => boolean): TypeRow | undefined {
  return activeBackend(caller).typeTable.find(matches);
}

export function numpyCodeOf(type: TypeRow): string {
  return `${type.bytes === 1 ? '|' : '<'}${type.numpy}`;
}

export function withoutByteOrder(code: string): string {
  return code.replace(/^[<>=|]/, '');
}

export function hasNumpyCode(type: TypeRow, code: string): boolean {
  return type.numpy !== '' && type.numpy === withoutByteOrder(code);
}

/** Bytes of one number: half an element if that is complex. */
export function partBytesOf(type: TypeRow): number {
  return isComplex(type.name) ? type.bytes / 2 : type.bytes;
}

/** Describes a numeric dtype, given as 'complex64', '<c8', 'c8', 8 or 'DT_COMPLEX64'. */
export const dtypeInfo = /* @__PURE__ */ checked(
  'dtypeInfo(key)',
  (key: string | number): DTypeInfo => {
    activeBackend('dtypeInfo');
    const type = findType(
      'dtypeInfo',
      (row) =>
        [row.name, row.tensorflow, row.tensorflowName].includes(key) ||
        (typeof key === 'string' && hasNumpyCode(row, key)),
    );
    if (!type) fail('dtypeInfo', `unknown dtype '${String(key)}'`);
    if (type.heldAs === 'string') fail('dtypeInfo', 'dtype string is not numeric');
    if (type.heldAs !== type.name) {
      fail('dtypeInfo', `no tensor has dtype ${type.name}: it is decoded as ${type.heldAs}`);
    }
    return {
      name: type.heldAs,
      numpy: numpyCodeOf(type),
      tensorflow: type.tensorflow,
      bytes: type.bytes,
      isComplex: isComplex(type.name),
    };
  },
);
