import type { WasmModule } from '../runtime/module.js';
import { bytesOf, download, upload } from '../transfer.js';

/** The kernels that compare strings, and so need their numbers to be in the same order. */
const COMPARING = /^(Equal|NotEqual|Less|LessEqual|Greater|GreaterEqual|Unique)$/;

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, i) => byte !== b[i]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

/** Stands numbers in for strings during one call, so that the C++ kernels can move and compare them. */
export class StringNumbers {
  private readonly strings: Uint8Array[] = [new Uint8Array(0)];
  private readonly ranks = new Map<Uint8Array, number>();
  private readonly handles: number[] = [];

  constructor(
    private readonly wasm: WasmModule,
    kernelName: string,
    allStrings: () => Uint8Array[],
  ) {
    if (!COMPARING.test(kernelName)) return;
    for (const bytes of allStrings().sort(compareBytes)) {
      if (compareBytes(bytes, this.strings[this.strings.length - 1]) !== 0)
        this.strings.push(bytes);
      this.ranks.set(bytes, this.strings.length - 1);
    }
  }

  private numberOf(bytes: Uint8Array): number {
    return this.ranks.get(bytes) ?? this.strings.push(bytes) - 1;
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
