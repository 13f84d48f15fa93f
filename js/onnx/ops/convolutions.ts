import { add } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import { alongAxis, commonTypeOf, elementwise } from '../broadcast.js';
import { byPackedFilter } from '../bytes.js';
import { PACKED } from '../element_types.js';
import { refuse } from '../errors.js';
import type { Traits } from '../graph.js';
import { channelsLast, filterOrder } from '../layout.js';
import {
  type AttributesOf,
  int,
  type Operators,
  operator,
  optional,
  positive,
} from '../operator.js';
import { Value } from '../value.js';
import { paddedWith } from './movement.js';
import {
  declaredWindow,
  kernelAttributesOf,
  listFor,
  shared,
  WINDOW,
  type WindowAxis,
  windowOf,
} from './windows.js';

export const FILTER: Traits = { weights: { inputs: [1], order: filterOrder } };

export const CONVOLUTION = { ...WINDOW, group: positive(int(1)) };

function refuseFilter(x: Value, filter: Value, group: number): never {
  refuse(
    `a filter of shape [${filter.shape}] in ${group} groups does not suit an input of shape [${x.shape}]`,
  );
}

export function checkBias(bias: Value | undefined, channels: number): void {
  if (bias && bias.size !== channels)
    refuse(`a bias of shape [${bias.shape}] does not suit ${channels} channels`);
}

export function convolved(
  x: Value,
  filter: Value,
  bias: Value | undefined,
  given: AttributesOf<typeof CONVOLUTION>,
): Value {
  const [channels, inGroup, ...kernel] = filter.shape;
  const window = windowOf(x, kernel, given);
  if (x.shape[1] !== inGroup * given.group) refuseFilter(x, filter, given.group);
  checkBias(bias, channels);
  const order = channelsLast(x.rank);
  const attrs = kernelAttributesOf(window);
  if (filter.type === PACKED) return byPackedFilter(x, filter, given.group, attrs);
  const inputs = { x: x.inOrder(order), filter: filter.inOrder(filterOrder(x.rank)) };
  const y = bias
    ? run('FusedConv2D', { ...inputs, bias: bias.reshaped([channels]).dense() }, attrs)
    : run('Conv2D', inputs, attrs);
  return Value.of(commonTypeOf([x, filter]), y, order);
}

const TRANSPOSED = {
  ...CONVOLUTION,
  output_padding: optional('ints'),
  output_shape: optional('ints'),
};

/** How many outputs the taps reach, before any are cropped. */
const fullLengthOf = ({ length, stride, reach }: WindowAxis) => (length - 1) * stride + reach;

/** Here padding crops the output, and may be negative. */
function transposedWindow(
  x: Value,
  kernel: number[],
  given: AttributesOf<typeof TRANSPOSED>,
): WindowAxis[] {
  const extras = listFor(kernel.length, 'output_padding', given.output_padding, 0);
  // Some files also give the batch and the channels.
  const lengths = listFor(
    kernel.length,
    'output_shape',
    given.output_shape?.slice(-kernel.length),
    NaN,
  );
  return declaredWindow(x, kernel, given).map((axis, at) => {
    const same = given.auto_pad.startsWith('SAME') ? axis.length * axis.stride : NaN;
    const length = Number.isNaN(lengths[at]) ? same : lengths[at];
    if (Number.isNaN(length)) return { ...axis, after: axis.after - extras[at] };
    const total = fullLengthOf(axis) + extras[at] - length;
    const { before } = shared(Math.max(total, 0), given.auto_pad === 'SAME_UPPER');
    return { ...axis, before, after: fullLengthOf(axis) - length - before };
  });
}

function convolvedTransposed(
  x: Value,
  filter: Value,
  bias: Value | undefined,
  given: AttributesOf<typeof TRANSPOSED>,
): Value {
  const [inputs, inGroup, ...kernel] = filter.shape;
  const wanted = transposedWindow(x, kernel, given);
  if (x.shape[1] !== inputs || inputs % given.group !== 0) refuseFilter(x, filter, given.group);
  checkBias(bias, inGroup * given.group);
  // The kernel can add less than a stride of outputs that no tap reaches. Zeros make up the rest.
  const unreached = wanted.map(({ after, stride }) => Math.max(1 - stride - after, 0));
  const lengths = wanted.map(
    (axis, at) => fullLengthOf(axis) - axis.before - axis.after - unreached[at],
  );
  const window = wanted.map((axis) => ({ ...axis, after: Math.max(axis.after, 0) }));
  const order = channelsLast(x.rank);
  const sums = run(
    'Conv2DBackpropInput',
    { dy: x.inOrder(order), filter: filter.inOrder(filterOrder(x.rank)) },
    { ...kernelAttributesOf(window), inputShape: [x.shape[0], ...lengths, inGroup * given.group] },
  );
  const margins = [0, 0, ...unreached].map((after): [number, number] => [0, after]);
  const y = paddedWith(Value.of(commonTypeOf([x, filter]), sums, order), margins, 0);
  return bias ? elementwise([y, alongAxis(bias, 1, y.rank)], add) : y;
}

export const CONVOLUTIONS: Operators = {
  Conv: operator('x w b?', CONVOLUTION, ([x, w, b], given) => convolved(x, w, b, given), FILTER),
  ConvTranspose: operator(
    'x w b?',
    TRANSPOSED,
    ([x, w, b], given) => convolvedTransposed(x, w, b, given),
    FILTER,
  ),
};
