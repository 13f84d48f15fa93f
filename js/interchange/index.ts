export { decodeTensorFile, type TensorFile, type TensorFileOptions } from './any_format.js';
export type { FileBytes, StoredArray } from './files.js';
export { decodeNpy, encodeNpy } from './npy.js';
export { decodeNpz, encodeNpz, type NpzOptions } from './npz.js';
export { decodeTensorProto } from './proto_decode.js';
export { encodeTensorProto, type TensorProtoOptions } from './proto_encode.js';
export { type DTypeInfo, dtypeInfo } from './types.js';
