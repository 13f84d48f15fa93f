import { install } from './install.js';

export * from './api/formats.js';
export * from './api/math.js';
export type { ComplexNumber, Operand } from './api/operands.js';
export * from './api/spectral.js';
export { cast, complex, tensor, zeros } from './api/tensors.js';
export { BackendWasm, type WasmMemoryInfo } from './backend.js';
export { getThreadsCount } from './current_backend.js';
export type { DType } from './dtypes.js';
export { type Converter, type GraphNode, registerGraphOps } from './graph/index.js';
export * from './interchange/index.js';
export { setThreadsCount, setWasmPath, setWasmPaths } from './runtime/settings.js';

/** The package's version. */
export const version_wasm: string = PACKAGE_VERSION;

install();
