import type { WasmModule } from '../runtime/module.js';
import { bytesOf, download, upload } from '../transfer.js';

/** The kernels that compare strings, and so need equal strings to have equal numbers. */
const COMPARING = new Set(['Equal', 'NotEqual', 'Unique']);

/** Stands numbers in for strings during one call, so that the C++ kernels can move and compare them. */
export class StringNumbers {
  private readonly strings: Uint8Array[] = [new Uint8Array(0)];
  private readonly known: Map<string, number> | undefined;
  private readonly handles: number[] = [];

  constructor(
    private readonly wasm: WasmModule,
    kernelName: string,
  ) {
    if (COMPARING.has(kernelName)) this.known = new Map();
  }

  private numberOf(bytes: Uint8Array): number {
    if (!this.known) return this.strings.push(bytes) - 1;
    // Not decoded: different invalid UTF-8 would become the same text.
    const key = bytes.join();
    const number = this.known.get(key) ?? this.strings.push(bytes) - 1;
    this.known.set(key, number);
    return number;
  }

  /** A handle that is good until `release`. */
  upload(strings: Uint8Array[]): number {
    const numbers = Int32Array.from(strings, (bytes) => this.numberOf(bytes));
    const handle = upload(this.wasm, bytesOf(numbers), 'string');
    this.handles.push(handle);
    return handle;
  }

  /** Takes over the handle. */
  download(handle: number): Uint8Array[] {
    this.handles.push(handle);
    return Array.from(download(this.wasm, handle, 'string'), (number) => this.strings[number]);
  }

  release(): void {
    for (const handle of this.handles) this.wasm.release(handle);
  }
}
