// What an audio node and its processor say to each other.
import type { Data, StreamPlan } from './runner.js';

/** Two versions of the package may share an audio context. */
export const PROCESSOR_NAME = `argand-stream-${PACKAGE_VERSION}`;

export type Command =
  | { kind: 'open'; compiled: WebAssembly.Module; plan: StreamPlan; blockLength: number }
  | { kind: 'setState'; index: number; data: Data }
  | { kind: 'reset' }
  | { kind: 'measureLoad'; seconds: number }
  | { kind: 'dispose' };

export interface Request {
  id: number;
  command: Command;
}

/** The answer to a request, or a failure, after which the processor is silent. */
export type Report = { id: number; value: number } | { failure: string };
