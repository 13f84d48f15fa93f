// Filters beside the loops that a user would write, and a mel spectrogram beside its bare transforms.
import type { Tensor } from '@tensorflow/tfjs-core';
import { noise, noiseTensor, type Tools, type Workload } from './workload.js';

const TEN_SECONDS = 441_000;

function biquadLoops(sections: ArrayLike<number>, x: Float32Array): Float32Array {
  const y = Float64Array.from(x);
  for (let s = 0; s < sections.length; s += 6) {
    const [b0, b1, b2, , a1, a2] = Array.from(sections).slice(s);
    for (let i = 0, first = 0, second = 0; i < y.length; i++) {
      const input = y[i];
      y[i] = b0 * input + first;
      first = b1 * input - a1 * y[i] + second;
      second = b2 * input - a2 * y[i];
    }
  }
  return new Float32Array(y);
}

function decimationLoops(taps: ArrayLike<number>, x: Float32Array, down: number): Float32Array {
  const y = new Float32Array(Math.ceil((x.length + taps.length - 1) / down));
  for (let m = 0; m < y.length; m++) {
    let sum = 0;
    const last = Math.min(m * down, taps.length - 1);
    for (let k = Math.max(m * down - x.length + 1, 0); k <= last; k++)
      sum += taps[k] * x[m * down - k];
    y[m] = sum;
  }
  return y;
}

function filter(
  name: string,
  design: (tools: Tools) => Tensor,
  call: (tools: Tools, ...operands: Tensor[]) => Tensor,
  loops: (coefficients: ArrayLike<number>, x: Float32Array) => Float32Array,
): Workload {
  const prepare = (tools: Tools) => {
    const [coefficients, x] = [design(tools), noiseTensor(tools, [TEN_SECONDS])];
    const [values, samples] = [coefficients.dataSync(), noise(TEN_SECONDS)];
    return tools.side === 'loops'
      ? () => loops(values, samples).length
      : () => call(tools, coefficients, x);
  };
  return { group: 'Filters', name, peer: 'loops', prepare };
}

export const SIGNALS: Workload[] = [
  filter(
    'sosfilt 441k, order 8',
    ({ ag }) => ag.butter(8, 0.1),
    ({ ag }, sos, x) => ag.sosfilt(sos, x),
    biquadLoops,
  ),
  filter(
    'upfirdn 441k, 101 taps, down 5',
    ({ ag }) => ag.firwin(101, 0.2),
    ({ ag }, taps, x) => ag.upfirdn(taps, x, { down: 5 }),
    (taps, x) => decimationLoops(taps, x, 5),
  ),
  {
    group: 'Mel',
    name: 'melSpectrogram 3001×512, 80 bands',
    peer: 'pffft',
    transforms: { rows: 3001, length: 512, isReal: true },
    prepare(tools) {
      const x = noiseTensor(tools, [480_000]);
      const options = { sampleRate: 16000, frameLength: 512, frameStep: 160, bands: 80 };
      return () => tools.ag.melSpectrogram(x, options);
    },
  },
];
