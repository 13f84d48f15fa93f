// Starts the built package for a test file. ARGAND_BUILD names the build to test; plain by default.
import assert from 'node:assert/strict';
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';

export const BUILD = process.env.ARGAND_BUILD ?? 'plain';

/** The flags and the thread count that make the package choose BUILD. */
export const FLAGS = { WASM_HAS_RELAXED_SIMD_SUPPORT: BUILD.startsWith('relaxed') };
ag.setThreadsCount(BUILD.endsWith('threads') ? 2 : 1);

for (const [name, value] of Object.entries(FLAGS)) tf.env().set(name, value);
assert(await tf.setBackend('wasm'));
assert.equal(tf.backend().build, BUILD);

export { ag, tf };
