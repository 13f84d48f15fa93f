// What a compiled function knows about each signature that it has lately been called with.
import { dispose, type Optimizer, type Tensor } from '@tensorflow/tfjs-core';
import type { Program } from './program.js';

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
}

export class SignatureCache {
  /** The most recently used is last. */
  readonly entries = new Map<string, Entry>();
  private latest: Entry | undefined;

  /** The signature's entry, which is new if it had none. */
  use(signature: string): Entry {
    const entry = this.entries.get(signature) ?? { runs: 0, heldCopies: [], optimizers: [] };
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
    const bytesOf = ([signature, { program }]: [string, Entry]) =>
      signature.length + (program?.bytes ?? 0);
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
