// Where tfjs's specs demand a gradient that is not TensorFlow's. Each exception is kept to the kind
// of call that its spec makes, and docs/gradients.md lists them.
import type { Tensor } from '@tensorflow/tfjs-core';
import { listOf } from '../api/axes.js';
import type { Recorded } from '../tfjs/tape.js';
import { isChannelsFirst, type WindowAttrs } from './attributes.js';

/** A spec demands that the gradient of such a vector ignore its reflections. */
export function isPinnedMirrorPad({
  inputs: { x },
  attrs: { paddings, mode },
}: Recorded<{ paddings: number[][]; mode?: string }>): boolean {
  const isVector = x.dtype === 'float32' && x.rank === 1;
  return isVector && mode === 'reflect' && paddings[0][0] !== paddings[0][1];
}

let hasWarned = false;

export function warnOfPinnedMirrorPad(): void {
  if (hasWarned) return;
  hasWarned = true;
  console.warn(
    "mirrorPad: tfjs's specs make the gradient ignore the reflections of a float32 vector with " +
      'unequal margins. Pad it as a matrix of one row to get the true gradient.',
  );
}

/** A spec demands core's refusal of dilations, for a filter that spans more than its image. */
export function isPinnedDepthwise({
  inputs: { x, filter },
  attrs,
}: Recorded<WindowAttrs>): boolean {
  const dilations = listOf(attrs.dilations ?? 1);
  const overhangs = (axis: number) =>
    (filter.shape[axis] - 1) * (dilations[axis] ?? dilations[0]) >= x.shape[axis + 1];
  return !isChannelsFirst(attrs) && overhangs(0) && overhangs(1);
}

/** TensorFlow divides the gradient of `max` and `min` among equal values. Specs give each all of it. */
export const sharesTies = (x: Tensor): boolean => x.dtype !== 'float32';
