import type { KernelBackend } from '@tensorflow/tfjs-core';
import type { DataStore } from '../store.js';
import type { Caller } from './caller.js';

/** What a kernel needs of the backend that runs it. */
export interface KernelHost extends KernelBackend {
  readonly caller: Caller;
  readonly store: DataStore;
}
