import type { Tensor } from '@tensorflow/tfjs-core';
import { nextTensorId } from '../tfjs/engine.js';
import type { Value } from './value.js';

/**
 * Disposes a tensor as soon as no value needs it, since several values may share one. Tensors that
 * are older than the holdings belong to someone else.
 */
export class Holdings {
  private readonly firstId = nextTensorId();
  private readonly counts = new Map<Tensor, number>();

  hold(value: Value): void {
    this.count(value, 1);
  }

  release(value: Value): void {
    this.count(value, -1);
  }

  get tensors(): Tensor[] {
    return [...this.counts.keys()];
  }

  private count({ storage }: Value, change: number): void {
    if (!storage || storage.id < this.firstId) return;
    const count = (this.counts.get(storage) ?? 0) + change;
    this.counts.set(storage, count);
    if (count > 0) return;
    this.counts.delete(storage);
    storage.dispose();
  }
}
