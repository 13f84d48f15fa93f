// What JavaScript and C++ must agree on. tests/js/protocol.test.mjs compares each with its source.
import type { DType } from '../dtypes.js';

/** `DType` in src/core/dtype.h. A dtype crosses as its position here. */
export const DTYPES: readonly DType[] = [
  'bool',
  'int32',
  'float32',
  'float64',
  'complex64',
  'complex128',
  'string',
];

/** `DataFormat` in src/core/data_format.h. */
export const DATA_FORMATS = ['NHWC', 'NCHW'] as const;

/** `Tag` in bindings/arguments.h, which describes the message. */
export const Tag = {
  absent: 0,
  number: 1,
  list: 2,
  text: 3,
  tensor: 4,
  tensors: 5,
  other: 6,
} as const;

/** `Reply` in bindings/session.h, which describes the reply. */
export const Reply = { tensor: 0, tensors: 1, numbers: 2 } as const;

/** The row in bindings/kernels/extension.cpp. */
export const EXTENSION_ROW = 'extension';

/** In src/core/shape.h. */
export const MAX_RANK = 16;
export const MAX_ELEMENTS = 2 ** 31 - 1;

/** In src/core/thread_pool.h. */
export const MAX_THREADS = 64;

/** In pages of 64 KiB, as linked in cmake/wasm.cmake. */
export const MEMORY_PAGES = { initial: 256, maximum: 65536 };
