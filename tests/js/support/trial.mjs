// Runs the cases of ../cases. A case is `{inputs, attrs, expected, ulps, floor}`: `expected()` gives
// the results as plain arrays. With no `ulps` they are exact, signs of zero too. Otherwise a value may
// be off by that many roundings of its magnitude plus `floor`, the size of the terms that made it.
// A case whose results are not fixed values has `verify(results)` instead.
import assert from 'node:assert/strict';
import { CASES } from '../cases/index.mjs';
import { DTYPES, isComplex, isDouble, isWhole, listOf, rounded } from './arrays.mjs';
import { ag, tf } from './backend.mjs';
import { drawsOf } from './draws.mjs';

export const KERNELS = tf
  .getKernelsForBackend('wasm')
  .map(({ kernelName }) => kernelName)
  .sort();

export const caseOf = (name, dtype, seed, scale) => CASES[name](drawsOf(seed, dtype, scale), name);

/** Where strings are only moved or compared, the number n stands for n of these. */
const LETTER = 'é';

function tensorOf(x) {
  if (Array.isArray(x)) return x.map(tensorOf);
  const { dtype, shape, re, im } = x;
  if (dtype === 'string') {
    const texts = re.map((value) => (typeof value === 'string' ? value : LETTER.repeat(value)));
    return tf.tensor(texts, shape, dtype);
  }
  if (!im) return ag.tensor(re, shape, dtype);
  const interleaved = new Float64Array(2 * re.length).map((_, i) => (i % 2 ? im : re)[i >> 1]);
  return ag.tensor(interleaved, shape, dtype);
}

function plainOf(tensor) {
  const { dtype, shape } = tensor;
  const values = tensor.dataSync();
  if (!isComplex(dtype)) return { dtype, shape, re: values };
  const plane = (first) => listOf(values.length / 2, (i) => values[2 * i + first]);
  return { dtype, shape, re: plane(0), im: plane(1) };
}

const held = () => [tf.memory().numTensors, tf.memory().numBytesInWasm, tf.backend().numDataIds()];

/** The kernel's results. Whether it returns or throws, it must leave nothing behind. */
export function resultsOf(name, { inputs, attrs }, runner = (kernel, tensors) => kernel(tensors)) {
  const before = held();
  tf.engine().startScope();
  try {
    const tensors = Object.entries(inputs).map(([key, x]) => [key, tensorOf(x)]);
    const kernel = (given) => tf.engine().runKernel(name, given, attrs);
    const outputs = runner(kernel, Object.fromEntries(tensors));
    // Results that share storage with an input must outlive it.
    tf.dispose(tensors.map(([, tensor]) => tensor));
    return [outputs].flat().map(plainOf);
  } finally {
    tf.engine().endScope();
    assert.deepEqual(held(), before, `${name} leaks`);
  }
}

function assertValues(got, want, { ulps, floor = 0 }, label) {
  const { dtype } = want;
  const [epsilon, leastNormal] = isDouble(dtype) ? [2 ** -52, 2 ** -1022] : [2 ** -23, 2 ** -126];
  const finite = (value) => (Number.isFinite(value) ? Math.abs(value) : 0);
  for (const plane of isComplex(dtype) ? ['re', 'im'] : ['re']) {
    assert.equal(got[plane].length, want[plane].length, `${label} length`);
    for (let i = 0; i < want.re.length; i++) {
      const actual = got[plane][i];
      let wanted = rounded(want[plane][i], dtype);
      if (dtype === 'string' && typeof wanted === 'number') wanted = LETTER.repeat(wanted);
      if (Object.is(actual, wanted)) continue;
      if (ulps !== undefined && !isWhole(dtype)) {
        const magnitude = Math.max(finite(want.re[i]), finite(want.im?.[i])) + floor;
        if (Math.abs(actual - wanted) <= ulps * epsilon * magnitude + leastNormal) continue;
      }
      const [is, not] = [actual, wanted].map((value) => (Object.is(value, -0) ? '-0' : value));
      assert.fail(`${label}: ${plane}[${i}] is ${is}, not ${not}`);
    }
  }
}

export function assertResults(results, trial) {
  if (trial.verify) return trial.verify(results);
  const expected = [trial.expected()].flat();
  const kindsOf = (list) => list.map(({ dtype, shape }) => `${dtype}[${shape}]`);
  assert.equal(kindsOf(results).join(), kindsOf(expected).join());
  for (const [k, want] of expected.entries()) assertValues(results[k], want, trial, `result ${k}`);
}

export const isRefusal = (error, name, dtype) =>
  error.message.startsWith(`${name}: `) && error.message.includes(dtype);

/** Runs `body`, and adds to a failure what it takes to see the case again. */
export function withCase(name, dtype, seed, scale, body) {
  const trial = caseOf(name, dtype, seed, scale);
  try {
    return body(trial);
  } catch (error) {
    const brief = (_, x) => (x?.re ? `${x.dtype}[${x.shape}]` : x);
    const given = JSON.stringify({ ...trial.inputs, ...trial.attrs }, brief);
    throw new Error(`${name}, ${dtype}, seed ${seed}, ${scale}: ${error.message}\n${given}`, {
      cause: error,
    });
  }
}

/** Whether the case hands the kernel this dtype at all. */
export const involves = ({ inputs, attrs }, dtype) =>
  attrs?.dtype === dtype ||
  Object.values(inputs)
    .flat()
    .some((x) => x.dtype === dtype);

/** The dtypes that a kernel takes, found by trying. It must refuse the others by name. */
export function dtypesOf(name) {
  const takes = (dtype, seed) =>
    withCase(name, dtype, seed, 'plain', (trial) => {
      if (trial.only ? trial.only !== dtype : !involves(trial, dtype)) return false;
      try {
        resultsOf(name, trial);
        return true;
      } catch (error) {
        if (isRefusal(error, name, dtype)) return false;
        throw error;
      }
    });
  return DTYPES.filter((dtype) => [1, 2, 3].every((seed) => takes(dtype, seed)));
}
