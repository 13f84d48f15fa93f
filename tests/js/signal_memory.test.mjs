// The heap never shrinks, so the functions are tried from the least hungry up.
import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';

test('functions of a long signal need few copies of it', () => {
  const x = tf.fill([2 ** 23], 0.5);
  for (const [name, f, copies] of [
    ['chroma', (signal) => ag.chroma(signal, { sampleRate: 22050 }), 2],
    ['yin', (signal) => ag.yin(signal, { sampleRate: 22050, lowHz: 65, highHz: 2000 }), 2],
    ['unwrap', ag.unwrap, 3],
    ['dct of short rows', (rows) => ag.dct(tf.reshape(rows, [-1, 512])), 3],
    ['onsetStrength', (signal) => ag.onsetStrength(signal, { sampleRate: 22050 }), 3],
    ['interp', (signal) => ag.interp(signal, [0, 1], [0, 1]), 5],
    ['hpss', (rows) => ag.hpss(tf.reshape(rows, [-1, 1024])), 7],
    ['dct', ag.dct, 10],
    ['idct', ag.idct, 10],
  ]) {
    tf.dispose(tf.tidy(() => f(x)));
    const used = tf.memory().numBytesInWasmHeap / (4 * x.size);
    assert(used < copies, `after ${name}, the heap is ${used} times the signal`);
  }
});
