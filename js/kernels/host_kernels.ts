import {
  type NamedAttrMap,
  type NamedTensorInfoMap,
  type TensorInfo,
  util,
} from '@tensorflow/tfjs-core';
import { draw } from './draw.js';
import { HostCall } from './host_call.js';
import type { KernelHost } from './kernel_host.js';
import { stringNGrams } from './n_grams.js';
import { staticRegexReplace, stringSplit, stringToHashBucketFast } from './strings.js';

export type HostKernel = (
  backend: KernelHost,
  inputs: NamedTensorInfoMap,
  attrs: NamedAttrMap,
) => TensorInfo | TensorInfo[];

/** The message cannot carry arbitrary text, so a string value becomes a tensor, which is tiled. */
const fill: HostKernel = (backend, _inputs, attrs) => {
  if (typeof attrs.value !== 'string') return backend.caller.callByName('Fill', attrs);
  if ((attrs.dtype ?? 'string') !== 'string') {
    const value = Number(attrs.value);
    if (Number.isNaN(value) && attrs.value !== 'NaN')
      throw new Error(`Fill: '${attrs.value}' is not a value of dtype ${attrs.dtype}.`);
    return backend.caller.callByName('Fill', { ...attrs, value });
  }
  const reps = attrs.shape as number[];
  const dataId = backend.write([util.encodeString(attrs.value)], [], 'string');
  try {
    return backend.caller.callByName('Tile', {
      x: { dataId, shape: reps.map(() => 1), dtype: 'string' },
      reps,
    });
  } finally {
    backend.disposeData(dataId);
  }
};

const withHostCall = (name: string, kernel: (call: HostCall) => ReturnType<HostKernel>) => ({
  [name]: ((...given) => kernel(new HostCall(name, ...given))) satisfies HostKernel,
});

/** The kernels that need what only the host has: text, or a canvas. */
export const HOST_KERNELS: Record<string, HostKernel> = {
  Fill: fill,
  ...withHostCall('Draw', draw),
  ...withHostCall('StaticRegexReplace', staticRegexReplace),
  ...withHostCall('StringNGrams', stringNGrams),
  ...withHostCall('StringSplit', stringSplit),
  ...withHostCall('StringToHashBucketFast', stringToHashBucketFast),
};
