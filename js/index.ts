import { install } from './install.js';

export * from './api/formats.js';
export * from './api/math.js';
export type { ComplexNumber, Operand } from './api/operands.js';
export * from './api/spectral.js';
export { cast, complex, tensor, zeros } from './api/tensors.js';
export { BackendWasm, type WasmMemoryInfo } from './backend.js';
export { getThreadsCount } from './current_backend.js';
export type { DType } from './dtypes.js';
export { type Converter, type GraphNode, registerGraphOps } from './graph.js';
export type { FileBytes } from './interchange/files.js';
export { decodeNpy, encodeNpy } from './interchange/npy.js';
export { decodeTensorProto } from './interchange/proto_decode.js';
export { encodeTensorProto, type TensorProtoOptions } from './interchange/proto_encode.js';
export { type DTypeInfo, dtypeInfo } from './interchange/types.js';
export { setThreadsCount, setWasmPath, setWasmPaths } from './runtime/settings.js';

/** The package's version. */
export const version_wasm: string = PACKAGE_VERSION;

install();
