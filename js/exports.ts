// The public API. Each entry exports all of it.
export * from './api/arrays.js';
export * from './api/create.js';
export type { DoubleTensor } from './api/double_tensor.js';
export { einsum } from './api/einsum.js';
export * from './api/formats.js';
export * from './api/logic.js';
export * from './api/math.js';
export type { Operand } from './api/operands.js';
export * from './api/products.js';
export * from './api/spectral.js';
export * from './api/tensors.js';
export type { ComplexNumber } from './api/values.js';
export { BackendWasm, type WasmMemoryInfo } from './backend.js';
export { type Compiled, type CompileOptions, compile } from './compile/compile.js';
export { getThreadsCount } from './current_backend.js';
export type { DType } from './dtypes.js';
export { type Converter, type GraphNode, registerGraphOps } from './graph/index.js';
export * from './interchange/index.js';
export { setThreadsCount, setWasmPath, setWasmPaths } from './runtime/settings.js';
export { type ButterOptions, butter } from './signal/butter.js';
export * from './signal/convolve.js';
export * from './signal/dct.js';
export * from './signal/fast_length.js';
export * from './signal/firwin.js';
export type { StftOptions } from './signal/framing.js';
export * from './signal/hilbert.js';
export * from './signal/iir.js';
export * from './signal/mel.js';
export * from './signal/resample.js';
export * from './signal/stft.js';
export * from './signal/welch.js';
export { getWindow, type Window, type WindowName, type WindowOptions } from './signal/windows.js';
export * from './stream/audio_node.js';
export type { StreamOptions, StreamProcess } from './stream/plan.js';
export * from './stream/stream.js';

/** The package's version. */
export const version_wasm: string = PACKAGE_VERSION;
