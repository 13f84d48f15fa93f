// The optional module for ONNX models.
export { type Feeds, loadOnnx, type OnnxModel, type OnnxOptions, type ValueInfo } from './model.js';
export type { ExternalData } from './weights.js';
