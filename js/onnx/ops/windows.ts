// What convolutions and pools share: the attributes of a sliding window, and the padding that
// follows from them.
import { refuse } from '../errors.js';
import { type AttributesOf, choice, optional, refined } from '../operator.js';
import type { Value } from '../value.js';

const atLeast = (least: number) =>
  refined(optional('ints'), (list) =>
    list?.some((item) => item < least) ? refuse(`[${list}] must not go below ${least}`) : list,
  );

export const WINDOW = {
  auto_pad: choice('NOTSET', 'VALID', 'SAME_UPPER', 'SAME_LOWER'),
  kernel_shape: atLeast(1),
  strides: atLeast(1),
  dilations: atLeast(1),
  pads: atLeast(0),
};

export type WindowAttributes = AttributesOf<typeof WINDOW>;

export interface WindowAxis {
  length: number;
  stride: number;
  dilation: number;
  /** From the first tap to the last. */
  reach: number;
  before: number;
  after: number;
}

/** An attribute with an entry for each spatial axis, or for each side of each. */
export function listFor(
  count: number,
  name: string,
  list: number[] | undefined,
  fallback: number,
): number[] {
  if (!list?.length) return new Array(count).fill(fallback);
  return list.length === count ? list : refuse(`${name} [${list}] must have ${count} entries`);
}

/** Shares a total padding between both sides. The odd one goes after if `isUpper`. */
export function shared(total: number, isUpper: boolean): { before: number; after: number } {
  const before = (isUpper ? Math.floor : Math.ceil)(total / 2);
  return { before, after: total - before };
}

/** With the padding that `pads` gives. */
export function declaredWindow(
  { shape }: Value,
  kernel: number[],
  given: WindowAttributes,
): WindowAxis[] {
  const count = shape.length - 2;
  if (count < 1 || count > 3) refuse(`it takes one to three spatial axes, not shape [${shape}]`);
  if (kernel.length !== count || `${given.kernel_shape ?? kernel}` !== `${kernel}`)
    refuse(
      `a kernel of shape [${kernel}] does not suit its attributes and an input of shape [${shape}]`,
    );
  const strides = listFor(count, 'strides', given.strides, 1);
  const dilations = listFor(count, 'dilations', given.dilations, 1);
  const pads = listFor(2 * count, 'pads', given.auto_pad === 'NOTSET' ? given.pads : [], 0);
  return kernel.map((taps, at) => ({
    length: shape[at + 2],
    stride: strides[at],
    dilation: dilations[at],
    reach: (taps - 1) * dilations[at] + 1,
    before: pads[at],
    after: pads[at + count],
  }));
}

export function windowOf(x: Value, kernel: number[], given: WindowAttributes): WindowAxis[] {
  return declaredWindow(x, kernel, given).map((axis) => {
    if (!given.auto_pad.startsWith('SAME')) return axis;
    const { length, stride, reach } = axis;
    const total = Math.max((Math.ceil(length / stride) - 1) * stride + reach - length, 0);
    return { ...axis, ...shared(total, given.auto_pad === 'SAME_UPPER') };
  });
}

/** As the kernels take it, for channels last. */
export const kernelAttributesOf = (window: WindowAxis[]) => ({
  strides: window.map(({ stride }) => stride),
  dilations: window.map(({ dilation }) => dilation),
  pad: [[0, 0], ...window.map(({ before, after }) => [before, after]), [0, 0]],
});
