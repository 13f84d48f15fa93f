// A new tensor that a function both keeps and returns may be its own state, which the caller must
// not dispose, or may be meant for the caller, who must. Only the next call shows which.
import type { Tensor } from '@tensorflow/tfjs-core';
import { isScopeOpen, run } from '../tfjs/engine.js';
import { watch } from '../tfjs/watch.js';

/** A kept result, of which the caller got a clone. */
class Withheld {
  readonly clone: Tensor;
  readonly stopWatching: () => void;
  private isUsed = false;

  constructor(
    private readonly original: Tensor,
    private readonly callerScope: number | undefined,
  ) {
    this.clone = run('Identity', { x: original });
    this.stopWatching = watch(original, 'dataId', () => {
      this.isUsed = true;
    });
  }

  get isAbandoned(): boolean {
    return !this.isUsed && !this.original.isDisposed;
  }

  /** Had the caller got the kept original, a `tidy` would not have disposed it. So it must then stay. */
  followClone(): void {
    const { callerScope } = this;
    const hasTidyEnded = callerScope !== undefined && !isScopeOpen(callerScope);
    if (this.clone.isDisposed && !hasTidyEnded) this.original.dispose();
  }
}

export class KeptResults {
  private readonly withheld = new Map<string, Withheld>();
  /** The positions among the results that have turned out to be the caller's. */
  private readonly forCaller = new Set<number>();

  /** What the caller gets for `x`. A function may keep a cache for each signature. */
  resultFor(x: Tensor, position: number, signature: string, callerScope?: number): Tensor {
    const key = `${signature} #${position}`;
    const earlier = this.withheld.get(key);
    this.withheld.delete(key);
    earlier?.stopWatching();
    if (earlier?.isAbandoned) {
      this.forCaller.add(position);
      earlier.followClone();
    }
    if (this.forCaller.has(position)) return x;
    const withheld = new Withheld(x, callerScope);
    this.withheld.set(key, withheld);
    return withheld.clone;
  }
}
