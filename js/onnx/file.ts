// From a file's bytes to ONNX's messages, which still refer to those bytes.
import { fromBinary } from '@bufbuild/protobuf';
import type { GraphProto, ModelProto } from 'onnx-buf';
import { describeForeignFile, startsWith } from '../interchange/files.js';
import { refuse } from './errors.js';
import { MAX_MODEL_BYTES, MAX_NESTING } from './limits.js';
import { MODEL_SCHEMA } from './schema.js';

/** A subgraph is three messages deeper than its parent, and the type of a value takes a few more. */
const MAX_MESSAGE_DEPTH = 3 * MAX_NESTING + 10;

function refuseFile(bytes: Uint8Array, cause: string): never {
  const isOrt = startsWith(bytes.subarray(4), 'ORTM');
  const kind = isOrt ? "one in onnxruntime's own .ort format" : describeForeignFile(bytes);
  refuse(
    kind
      ? `this is not an ONNX model but ${kind}`
      : `the file is truncated, damaged or not an ONNX model: ${cause}`,
  );
}

export function parseModel(bytes: Uint8Array): ModelProto & { graph: GraphProto } {
  if (bytes.length > MAX_MODEL_BYTES) refuse('the file is over the limit of 2 GiB');
  let model: ModelProto;
  try {
    model = fromBinary(MODEL_SCHEMA, bytes, { recursionLimit: MAX_MESSAGE_DEPTH });
  } catch (error) {
    const { message } = error as Error;
    if (message.includes('recursion'))
      refuse(`graphs are nested deeper than the limit of ${MAX_NESTING}`);
    refuseFile(bytes, message);
  }
  const { graph, opsetImport } = model;
  if (!graph) refuseFile(bytes, 'it has no graph');
  if (opsetImport.length === 0) refuseFile(bytes, 'it names no opset');
  return { ...model, graph };
}
