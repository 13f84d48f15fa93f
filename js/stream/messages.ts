// What an audio node and its processor say to each other.
import type { Values } from '../dtypes.js';
import type { Data, StreamPlan } from './runner.js';

/** Two versions of the package may share an audio context. */
export const PROCESSOR_NAME = `argand-stream-${PACKAGE_VERSION}`;

export type Command =
  | { kind: 'open'; compiled: WebAssembly.Module; plan: StreamPlan; blockLength: number }
  | { kind: 'getState'; index: number }
  | { kind: 'setState'; index: number; data: Data }
  | { kind: 'reset' }
  | { kind: 'measureLoad'; seconds: number }
  | { kind: 'dispose' };

export interface Request {
  id: number;
  command: Command;
}

/** The reports of consecutive frames. For each tensor, `bytes` has its values frame by frame. */
export interface Reports {
  firstFrame: number;
  frames: number;
  bytes: Uint8Array[];
}

export type Answer = number | Values;

/** After a failure, the processor is silent. */
export type News = { id: number; answer: Answer } | Reports | { failure: string };
