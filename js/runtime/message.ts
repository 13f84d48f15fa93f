import type { WasmModule } from './module.js';

/**
 * The array in the heap that carries calls and replies. Growing it may move it, so each module
 * instance must have only one `Message`.
 */
export class Message {
  /** Growth of the heap detaches the view, which then has length 0. */
  numbers: Float64Array = new Float64Array(0);

  constructor(readonly wasm: WasmModule) {}

  /** Makes `numbers` at least this long, and keeps its contents. `caller` is for the error. */
  reserve(caller: string, length: number): void {
    if (length <= this.numbers.length) return;
    const numbers = this.wasm.message(2 * length + 256);
    if (!numbers) throw new Error(`${caller}: out of memory for its arguments.`);
    this.numbers = numbers;
  }

  /** Writes a whole message, in two parts, and returns its length. */
  write(caller: string, head: number[], body?: Float64Array): number {
    const length = head.length + (body?.length ?? 0);
    this.reserve(caller, length + 1);
    for (let i = 0; i < head.length; i++) this.numbers[i] = head[i];
    if (body) this.numbers.set(body, head.length);
    return length;
  }
}

/** Throws the module's error if a call has failed. */
export function checked(wasm: WasmModule, status: number): number {
  if (status < 0) throw new Error(wasm.error());
  return status;
}
