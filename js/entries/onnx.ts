// The entry for ONNX models. It has no binary of its own.
export * from '../onnx/exports.js';
