import { channelsLast, type WindowAttrs } from './attributes.js';
import { sumTo } from './broadcast.js';
import type { Rule } from './rule.js';

/**
 * Adds the bias's gradient to a rule. While it takes a gradient, tfjs-core fuses the bias but never
 * an activation.
 */
export function withBias<Attrs>(
  unfused: Rule<Attrs>,
): Rule<Attrs & WindowAttrs & { activation?: string }> {
  return (call) => {
    const { kernel, inputs, attrs, dy } = call;
    if ((attrs.activation ?? 'linear') !== 'linear') {
      throw new Error(`Cannot compute the gradient of ${kernel}: it has none with an activation.`);
    }
    return { ...unfused(call), bias: () => sumTo(channelsLast(dy, attrs), inputs.bias.shape) };
  };
}
