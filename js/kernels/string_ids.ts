import type { WasmModule } from '../runtime/module.js';
import { bytesOf, download, upload } from '../transfer.js';

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, i) => byte !== b[i]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

/** Gives each string an integer id during one call, so that the C++ kernels can move and compare them. */
export class StringIds {
  private readonly strings: Uint8Array[] = [new Uint8Array(0)];
  private readonly ranks = new Map<Uint8Array, number>();
  private readonly handles: number[] = [];

  /** The ids of the strings in `compared` are in their order, and equal for equal strings. */
  constructor(
    private readonly wasm: WasmModule,
    compared: Uint8Array[],
  ) {
    for (const bytes of compared.sort(compareBytes)) {
      if (compareBytes(bytes, this.strings[this.strings.length - 1]) !== 0)
        this.strings.push(bytes);
      this.ranks.set(bytes, this.strings.length - 1);
    }
  }

  private idOf(bytes: Uint8Array): number {
    return this.ranks.get(bytes) ?? this.strings.push(bytes) - 1;
  }

  /** The handle of a tensor of ids, valid until `release`. */
  upload(strings: Uint8Array[]): number {
    const ids = Int32Array.from(strings, (bytes) => this.idOf(bytes));
    const handle = upload(this.wasm, bytesOf(ids), 'string');
    this.handles.push(handle);
    return handle;
  }

  /** The strings of a tensor of ids. `release` will free its handle. */
  download(handle: number): Uint8Array[] {
    this.handles.push(handle);
    return Array.from(download(this.wasm, handle, 'string'), (id) => this.strings[id]);
  }

  release(): void {
    for (const handle of this.handles) this.wasm.release(handle);
  }
}
