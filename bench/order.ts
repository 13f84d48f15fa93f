// Sorting and medians beside the JavaScript that a user would write.
import type { Tensor } from '@tensorflow/tfjs-core';
import { noise, noiseTensor, sizeOf, type Tools, type Workload } from './workload.js';

function sortedRows(x: Float32Array, length: number): Float32Array {
  const y = x.slice();
  for (let at = 0; at < y.length; at += length) y.subarray(at, at + length).sort();
  return y;
}

/** Keeps its window sorted, and ignores the edges. */
function runningMedian(x: Float32Array, size: number): Float32Array {
  const [y, window] = [new Float32Array(x.length), x.slice(0, size).sort()];
  for (let i = size; i < x.length; i++) {
    const entering = x[i];
    let slot = window.indexOf(x[i - size]);
    while (slot > 0 && entering < window[slot - 1]) window[slot] = window[--slot];
    while (slot < size - 1 && entering > window[slot + 1]) window[slot] = window[++slot];
    window[slot] = entering;
    y[i] = window[size >> 1];
  }
  return y;
}

function ordering(
  name: string,
  shape: number[],
  call: (tools: Tools, x: Tensor) => Tensor,
  loops: (x: Float32Array) => Float32Array,
): Workload {
  const prepare = (tools: Tools) => {
    const [x, values] = [noiseTensor(tools, shape), noise(sizeOf(shape))];
    return tools.side === 'loops' ? () => loops(values).length : () => call(tools, x);
  };
  return { group: 'Order', name, peer: 'loops', prepare };
}

const sorting = (rows: number, length: number) =>
  ordering(
    `sort ${rows}×${length}`,
    [rows, length],
    ({ ag }, x) => ag.sort(x),
    (x) => sortedRows(x, length),
  );

const filtering = (rows: number, length: number, size: number) =>
  ordering(
    `medianFilter ${rows}×${length}, size ${size}`,
    [rows, length],
    ({ ag }, x) => ag.medianFilter(x, { size }),
    (x) => runningMedian(x, size),
  );

export const ORDER: Workload[] = [
  sorting(1, 500_000),
  sorting(1000, 300),
  sorting(20_000, 16),
  filtering(513, 1000, 31),
  filtering(1, 500_000, 5),
];
