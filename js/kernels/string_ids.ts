import type { DataStore, Stored } from '../store.js';
import { bytesOf, download, upload } from '../transfer.js';

/**
 * A tensor with at least this many strings keeps its ids between calls, so that gathering a few
 * does not upload them all again.
 */
const LEAST_TO_KEEP_IDS = 1024;

const EMPTY = /* @__PURE__ */ new Uint8Array(0);

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, i) => byte !== b[i]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

/**
 * Gives each string an integer id during one call, so that the C++ kernels can move and compare them.
 * Id 0 is the empty string. The first tensor's strings are numbered from 1, and the others follow.
 */
export class StringIds {
  private first: Uint8Array[] | undefined;
  private readonly others: Uint8Array[] = [];
  private readonly ranks = new Map<Uint8Array, number>();
  private readonly handles: number[] = [];

  /**
   * For a kernel that compares strings, `compared` has them all. Ids are then in sorted order, and
   * equal strings share one.
   */
  constructor(
    private readonly store: DataStore,
    compared: Uint8Array[],
  ) {
    if (compared.length === 0) return;
    this.first = [];
    for (const bytes of compared.sort(compareBytes)) {
      if (compareBytes(bytes, this.others.at(-1) ?? EMPTY) !== 0) this.others.push(bytes);
      this.ranks.set(bytes, this.others.length);
    }
  }

  private uploadIds(strings: Uint8Array[], idOf: (bytes: Uint8Array, i: number) => number): number {
    return upload(this.store.wasm, bytesOf(Int32Array.from(strings, idOf)), 'string');
  }

  private temporary(handle: number): number {
    this.handles.push(handle);
    return handle;
  }

  /** The handle of a tensor of ids, valid until `release`. */
  upload(stored: Stored): number {
    const strings = stored.values as Uint8Array[];
    if (this.first) {
      const offset = this.first.length;
      return this.temporary(
        this.uploadIds(
          strings,
          (bytes) => this.ranks.get(bytes) ?? offset + this.others.push(bytes),
        ),
      );
    }
    this.first = strings;
    const numbered = () => this.uploadIds(strings, (_, i) => i + 1);
    if (strings.length < LEAST_TO_KEEP_IDS) return this.temporary(numbered());
    stored.idsHandle ??= numbered();
    return stored.idsHandle;
  }

  /** The strings of a tensor of ids. `release` will free its handle. */
  download(handle: number): Uint8Array[] {
    const { first = [], others } = this;
    const ids = download(this.store.wasm, this.temporary(handle), 'string');
    return Array.from(ids, (id) => first[id - 1] ?? others[id - 1 - first.length] ?? EMPTY);
  }

  release(): void {
    for (const handle of this.handles) this.store.wasm._releaseTensor(handle);
  }
}
