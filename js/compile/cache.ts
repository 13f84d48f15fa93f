// What a compiled function knows about each signature that it has lately been called with.
import { dispose, type Optimizer, type Tensor } from '@tensorflow/tfjs-core';
import type { Program } from './program.js';
import { areSame, type Snapshot } from './typed_arrays.js';

const MIN_ENTRIES = 8;
const MAX_ENTRIES = 64;
const MAX_BYTES = 256 * 2 ** 20;

export interface Entry {
  /** How often the function itself has run without giving a program. */
  runs: number;
  program?: Program;
  /** Why there will be no program. */
  whyUncompiled?: string;
  heldCopies: Tensor[];
  /** The optimisers that the function used in its last run. */
  optimizers: Optimizer[];
  /** Of the typed arrays that the signature does not spell out. */
  snapshots: Snapshot[];
}

export class SignatureCache {
  /** The most recently used is last. */
  readonly entries = new Map<string, Entry>();
  private latest: Entry | undefined;

  get latestSnapshots(): Snapshot[] | undefined {
    return this.latest?.snapshots;
  }

  /** The signature's entry, which is new if it had none, or one for other arrays of the same hash. */
  use(signature: string, snapshots: Snapshot[] = []): Entry {
    let entry = this.entries.get(signature);
    if (!entry || !areSame(snapshots, entry.snapshots)) {
      this.remove(signature);
      entry = { runs: 0, heldCopies: [], optimizers: [], snapshots };
    }
    if (entry === this.latest) return entry;
    this.latest = entry;
    this.entries.delete(signature);
    this.entries.set(signature, entry);
    this.trim();
    return entry;
  }

  clear(): void {
    for (const signature of this.entries.keys()) this.remove(signature);
    this.latest = undefined;
  }

  private trim(): void {
    if (this.entries.size <= MIN_ENTRIES) return;
    const bytesOf = ([signature, { program, snapshots }]: [string, Entry]) =>
      snapshots.reduce((sum, { words }) => sum + words.byteLength, signature.length) +
      (program?.bytes ?? 0);
    let bytes = 0;
    for (const item of this.entries) bytes += bytesOf(item);
    for (const item of this.entries) {
      const { size } = this.entries;
      if (size <= MIN_ENTRIES || (size <= MAX_ENTRIES && bytes <= MAX_BYTES)) return;
      bytes -= bytesOf(item);
      this.remove(item[0]);
    }
  }

  private remove(signature: string): void {
    const entry = this.entries.get(signature);
    entry?.program?.dispose();
    dispose(entry?.heldCopies);
    this.entries.delete(signature);
  }
}
