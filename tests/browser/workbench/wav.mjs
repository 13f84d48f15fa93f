// WAV files, written and read without the page's library.
import assert from 'node:assert/strict';

const [FLOAT, EXTENSIBLE] = [3, 0xfffe];

export const sine =
  (hz, amplitude = 0.5) =>
  (seconds) =>
    amplitude * Math.sin(2 * Math.PI * hz * seconds);

/** 16-bit samples, from one function of time for each channel. */
export function wavOf(sampleRate, length, waves) {
  const frameBytes = 2 * waves.length;
  const bytes = Buffer.alloc(44 + length * frameBytes);
  bytes.write('RIFF....WAVEfmt ....................data');
  const fields = { 4: bytes.length - 8, 16: 16, 24: sampleRate, 28: sampleRate * frameBytes };
  for (const [at, value] of Object.entries({ ...fields, 40: bytes.length - 44 }))
    bytes.writeUInt32LE(value, Number(at));
  for (const [at, value] of Object.entries({ 20: 1, 22: waves.length, 32: frameBytes, 34: 16 }))
    bytes.writeUInt16LE(value, Number(at));
  for (const [c, wave] of waves.entries())
    for (let i = 0; i < length; i++)
      bytes.writeInt16LE(Math.round(32768 * wave(i / sampleRate)), 44 + i * frameBytes + 2 * c);
  return bytes;
}

/** Reads a file of 32-bit floats. */
export function soundOf({ bytes }) {
  const [format, data] = ['fmt ', 'data'].map((name) => bytes.indexOf(name) + 8);
  const encodingAt = format + (bytes.readUInt16LE(format) === EXTENSIBLE ? 24 : 0);
  assert.deepEqual([bytes.readUInt16LE(encodingAt), bytes.readUInt16LE(format + 14)], [FLOAT, 32]);
  const count = bytes.readUInt16LE(format + 2);
  const length = bytes.readUInt32LE(data - 4) / 4 / count;
  const channels = Array.from({ length: count }, (_, c) =>
    new Float32Array(length).map((_, i) => bytes.readFloatLE(data + 4 * (i * count + c))),
  );
  return { sampleRate: bytes.readUInt32LE(format + 4), length, channels };
}

/** Each channel is within `tolerance` of its wave, but for `margin` seconds at each end. */
export function assertWaves({ sampleRate, length, channels }, waves, tolerance, margin = 0) {
  assert.equal(channels.length, waves.length);
  const skipped = Math.round(margin * sampleRate);
  assert(2 * skipped < length);
  for (const [c, wave] of waves.entries()) {
    let worst = 0;
    for (let i = skipped; i < length - skipped; i++)
      worst = Math.max(worst, Math.abs(channels[c][i] - wave(i / sampleRate)));
    assert(worst < tolerance, `Channel ${c} is off by ${worst}.`);
  }
}
