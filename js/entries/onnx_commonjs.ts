// The entry for ONNX models in CommonJS, which has its own copy of protobuf.
import './text_encoding.js';

export * from '../onnx/exports.js';
