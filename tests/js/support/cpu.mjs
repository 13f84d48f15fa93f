// tfjs's cpu kernels as an oracle. They are called directly, so the active backend stays the same.
import { MathBackendCPU } from '@tensorflow/tfjs-backend-cpu';
import { getKernel } from '@tensorflow/tfjs-core';

function runOnPlane(name, inputs, attrs, plane) {
  const backend = new MathBackendCPU();
  backend.firstUse = false;
  const infoOf = (x) => {
    if (Array.isArray(x)) return x.map(infoOf);
    const values = x[plane] ?? x.re;
    if (typeof values[0] === 'string' || x.isText) {
      return backend.makeTensorInfo(x.shape, 'string', values);
    }
    return backend.makeTensorInfo(x.shape, 'float32', Float64Array.from(values));
  };
  const infos = Object.fromEntries(Object.entries(inputs).map(([key, x]) => [key, infoOf(x)]));

  // They compute with JavaScript's numbers, so wider arrays are all it takes to make them double.
  const narrow = Float32Array;
  globalThis.Float32Array = Float64Array;
  try {
    const outputs = getKernel(name, 'cpu').kernelFunc({ inputs: infos, attrs, backend });
    return [outputs].flat().map(({ dataId, shape, dtype }) => {
      const values = Array.from(backend.readSync(dataId));
      return {
        shape,
        values: dtype === 'string' ? values.map((text) => Buffer.from(text).toString()) : values,
      };
    });
  } finally {
    globalThis.Float32Array = narrow;
  }
}

/**
 * A case whose results, of these dtypes, are the cpu backend's. That is wrong on complex tensors,
 * so it gets one plane at a time, which is right for kernels that move or add values.
 */
export function asOnCpu(name, inputs, attrs, dtypes, accuracy = {}) {
  const expected = () => {
    const imaginary = dtypes.some((dtype) => dtype.startsWith('complex'))
      ? runOnPlane(name, inputs, attrs, 'im')
      : [];
    return runOnPlane(name, inputs, attrs, 're').map(({ shape, values }, k) => ({
      dtype: dtypes[k],
      shape,
      re: values,
      im: dtypes[k].startsWith('complex') ? imaginary[k].values : undefined,
    }));
  };
  return { inputs, attrs, expected, ...accuracy };
}
