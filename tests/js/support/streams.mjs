// Signals for streams, and ways to play them.
import { test } from './check.mjs';

/** Rows that look like noise. */
export const signal = (length, channels = 1) =>
  Array.from({ length: channels }, (_, c) =>
    Float32Array.from({ length }, (_, i) => Math.sin(i * i + c)),
  );

/** Plays the rows in blocks, in place as far as there are rows for that, and gives the outputs. */
export function feed(stream, inputs, blockLength) {
  const { length } = inputs[0];
  const rows = Array.from(
    { length: Math.max(inputs.length, stream.outputChannels) },
    (_, c) => inputs[c]?.slice() ?? new Float32Array(length),
  );
  for (let at = 0; at < length; at += blockLength) {
    const block = rows.map((row) => row.subarray(at, at + blockLength));
    stream.process(block.slice(0, inputs.length), block.slice(0, stream.outputChannels));
  }
  return rows.slice(0, stream.outputChannels);
}

export const delayed = (row, latency) => Float32Array.from(row, (_, i) => row[i - latency] ?? 0);

/** A test of a stream that is disposed afterwards. */
export function testStream(name, make, body) {
  test(name, () => {
    const stream = make();
    body(stream);
    stream.dispose();
  });
}
