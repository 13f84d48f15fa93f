// The entry for ONNX models by script tag, which comes after the backend's.
import { loadOnnx } from '../onnx/exports.js';

const { tf } = globalThis as { tf?: { wasm?: object } };
if (!tf?.wasm) throw new Error("loadOnnx: load the backend's own script before this one.");
Object.assign(tf.wasm, { loadOnnx });
