// Resamples a signal that comes in pieces.
import { keep, type Rank, type Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { type Operand, withTensors } from '../api/operands.js';
import { requireWhole } from '../api/options.js';
import { checked } from '../arguments.js';
import { lengthOf, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import type { ResampleOptions } from './resample.js';

/** Joined along the last axis, the results are `resample` of all that was pushed. */
export interface Resampler {
  /** Gives the samples that this piece completes. Pieces differ only in their last axis. */
  push<R extends Rank = Rank>(x: Operand<R>): Tensor<R>;
  /** Ends the signal, and gives its last samples. The next piece starts a new signal. */
  flush<R extends Rank = Rank>(): Tensor<R>;
  dispose(): void;
}

class PieceResampler implements Resampler {
  /** The latest inputs, which outputs to come still need. */
  private held: Tensor | undefined;
  private position = 0;
  private isDisposed = false;

  constructor(private readonly rates: ResampleOptions) {}

  push<R extends Rank>(x: Operand<R>): Tensor<R> {
    return withTensors('push', [x], ([piece]) => this.advance('push', piece) as Tensor<R>);
  }

  flush<R extends Rank>(): Tensor<R> {
    return withTensors('flush', [], () => {
      const nothing = this.held ? sliceAxis(this.held, -1, 0, 0) : zeros([0]);
      return this.advance('flush', nothing) as Tensor<R>;
    });
  }

  dispose(): void {
    this.hold(undefined, 0);
    this.isDisposed = true;
  }

  private advance(caller: 'push' | 'flush', x: Tensor): Tensor {
    if (this.isDisposed) throw new Error(`${caller}: the resampler is disposed.`);
    const { held, position } = this;
    const isLast = caller === 'flush';
    const attrs = { ...this.rates, position, isLast };
    const [y, rest] = run<Tensor[]>('ResamplePiece', { x, ...(held && { held }) }, attrs);
    if (isLast) this.hold(undefined, 0);
    else this.hold(keep(rest), position + lengthOf(x));
    return y;
  }

  private hold(inputs: Tensor | undefined, position: number): void {
    this.held?.dispose();
    this.held = inputs;
    this.position = position;
  }
}

/** `resample` for a signal that is too long to hold, or has not all arrived. `tidy` does not free it. */
export const createResampler = /* @__PURE__ */ checked(
  'createResampler({from, to})',
  ({ from, to }: ResampleOptions): Resampler => {
    requireWhole('createResampler', 'from', from);
    requireWhole('createResampler', 'to', to);
    return new PieceResampler({ from, to });
  },
);
