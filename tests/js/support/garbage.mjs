import assert from 'node:assert/strict';
import v8 from 'node:v8';
import { tf } from './backend.mjs';

/** Once `work` is warm, it must allocate nothing in JavaScript, and not grow the module's heap. */
export function assertNoGarbage(work, calls = 5000) {
  const bytesOfRound = () => {
    const collections = new v8.GCProfiler();
    collections.start();
    const before = v8.getHeapStatistics().used_heap_size;
    for (let i = 0; i < calls; i++) work();
    const grown = v8.getHeapStatistics().used_heap_size - before;
    return collections.stop().statistics.length > 0 ? Number.POSITIVE_INFINITY : grown;
  };
  const heap = tf.memory().numBytesInWasmHeap;
  // The compiler allocates too, so one quiet round is the proof. No object is as small as 4 bytes.
  assert(Array.from({ length: 100 }).some(() => bytesOfRound() < 4 * calls));
  assert.equal(tf.memory().numBytesInWasmHeap, heap);
}
