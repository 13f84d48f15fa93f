// Convolutions and poolings. Each rule passes every attribute on to its kernels.
import { reshape, type Tensor } from '@tensorflow/tfjs-core';
import { zeros } from '../api/create.js';
import { run } from '../tfjs/engine.js';
import { channelsLast, type WindowAttrs } from './attributes.js';
import { withBias } from './fusion.js';
import type { Rule, Rules } from './rule.js';
import { gatherOrZero } from './scatter.js';

/**
 * `sum(conv(x, filter) * dy)` is linear in each of `x`, `filter` and `dy`, and its three
 * derivatives are the convolution and its two gradient kernels. So the gradients of any one of
 * these kernels are the other two.
 */
function convolutions(forward: string, toInput: string, toFilter: string): Record<string, Rule> {
  const rule =
    (missing: 'x' | 'filter' | 'dy'): Rule =>
    ({ inputs, attrs, dy: incoming }) => {
      const { x, filter, dy } = { ...inputs, [missing]: incoming } as Record<string, Tensor>;
      return {
        dy: () => run(forward, { x, filter }, attrs),
        x: () => run(toInput, { dy, filter }, { ...attrs, inputShape: x.shape }),
        filter: () => run(toFilter, { x, dy }, { ...attrs, filterShape: filter.shape }),
      };
    };
  return { [forward]: rule('dy'), [toInput]: rule('x'), [toFilter]: rule('filter') };
}

const DENSE = convolutions('Conv2D', 'Conv2DBackpropInput', 'Conv2DBackpropFilter');
const DEPTHWISE = convolutions(
  'DepthwiseConv2dNative',
  'DepthwiseConv2dNativeBackpropInput',
  'DepthwiseConv2dNativeBackpropFilter',
);

function pooling(gradientKernel: string): Rule {
  return ({ inputs: { x }, attrs, dy }) => ({
    x: () => run(gradientKernel, { dy, input: x }, attrs),
  });
}

function averagingGradient(forward: string): Rule {
  return ({ inputs, attrs, dy }) => ({
    dy: () => run(forward, { x: dy }, attrs),
    input: () => zeros(inputs.input.shape),
  });
}

const maxPoolGradient: Rule<WindowAttrs> = ({ inputs: { input, output }, attrs, dy }) => ({
  dy: () => {
    const located = { ...attrs, includeBatchInIndex: true };
    const [, maxima] = run<Tensor[]>('MaxPoolWithArgmax', { x: input }, located);
    return gatherOrZero(reshape(channelsLast(dy, attrs), [dy.size]), maxima);
  },
  input: () => zeros(input.shape),
  output: () => zeros(output.shape),
});

const dilation: Rule = ({ inputs, attrs, dy }) => ({
  x: () => run('Dilation2DBackpropInput', { ...inputs, dy }, attrs),
  filter: () => run('Dilation2DBackpropFilter', { ...inputs, dy }, attrs),
});

export const CONVOLUTION: Rules = {
  ...DENSE,
  ...DEPTHWISE,
  ...convolutions('Conv3D', 'Conv3DBackpropInputV2', 'Conv3DBackpropFilterV2'),
  FusedConv2D: withBias(DENSE.Conv2D),
  FusedDepthwiseConv2D: withBias(DEPTHWISE.DepthwiseConv2dNative),
  MaxPool: pooling('MaxPoolGrad'),
  MaxPoolWithArgmax: pooling('MaxPoolGrad'),
  MaxPool3D: pooling('MaxPool3DGrad'),
  AvgPool: pooling('AvgPoolGrad'),
  AvgPool3D: pooling('AvgPool3DGrad'),
  MaxPoolGrad: maxPoolGradient,
  AvgPoolGrad: averagingGradient('AvgPool'),
  AvgPool3DGrad: averagingGradient('AvgPool3D'),
  Dilation2D: dilation,
};
