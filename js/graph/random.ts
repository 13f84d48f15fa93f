// Random ops. With a seed, TensorFlow's give a fixed sequence that goes on from run to run. The
// converter's ignore the seed, or give the same numbers at every run.
import * as tf from '@tensorflow/tfjs-core';
import { exactDtype, exactInteger, identityOf } from '../tfjs/graph_nodes.js';
import { type GraphNode, type GraphOp, type GraphOps, integersOf } from './node.js';
import { philox, type Words } from './philox.js';
import { dtypeName } from './topology.js';

/** TensorFlow advances Philox's counter by this many blocks for each value that a run makes. */
const BLOCKS_PER_VALUE = 256;

/** By node, the block at which its next run starts. */
const positions = new WeakMap<object, number>();

/**
 * Reserves this run's part of the node's random sequence. The result reads that part from a given
 * block.
 */
function reserve(node: GraphNode, size: number): (block: number) => Words {
  // Math.random is called even for a node with a seed, because that call tells `compile` that runs
  // differ.
  const chance = BigInt(Math.floor(Math.random() * 2 ** 53));
  const [seed, seed2] = [exactInteger(node, 'seed'), exactInteger(node, 'seed2')];
  const wordsFrom = philox(seed === 0n && seed2 === 0n ? chance : seed, seed2);
  const start = positions.get(identityOf(node)) ?? 0;
  positions.set(identityOf(node), start + size * BLOCKS_PER_VALUE);
  return (block) => wordsFrom(start + block);
}

/** In [0, 1), from a word's low 23 bits. */
const uniform = (next: Words) => (next() & 0x7fffff) / 2 ** 23;

/** Box and Muller's transform, which makes two values at a time. */
function normals(next: Words): () => number {
  let spare: number | undefined;
  return () => {
    const kept = spare;
    spare = undefined;
    if (kept !== undefined) return kept;
    const radius = Math.sqrt(-2 * Math.log(Math.max(uniform(next), 1e-7)));
    const angle = 2 * Math.PI * uniform(next);
    spare = radius * Math.cos(angle);
    return radius * Math.sin(angle);
  };
}

/** An op whose first input is its shape. `sampler` gives the function that draws each value in turn. */
function drawing(
  dtype: 'float32' | 'int32',
  sampler: (wordsFrom: (block: number) => Words, node: GraphNode, op: string) => () => number,
): GraphOp {
  return (node, op) => {
    const shape = integersOf(node.inputs[0]);
    return tf.rand(shape, sampler(reserve(node, tf.util.sizeFromShape(shape)), node, op), dtype);
  };
}

const randomUniform = drawing('float32', (wordsFrom, node) => {
  const next = wordsFrom(0);
  const isHalf = dtypeName(exactDtype(node, 'dtype')) === 'DT_HALF';
  return isHalf ? () => (next() & 0x3ff) / 2 ** 10 : () => uniform(next);
});

/** The converter looks for the bounds among the attributes, and so gives zeros. */
const randomUniformInt = drawing('int32', (wordsFrom, node, op) => {
  const [[low], [high]] = node.inputs.slice(1, 3).map(integersOf);
  if (!(low < high)) throw new Error(`${op}: minval ${low} must be less than maxval ${high}.`);
  const [next, range] = [wordsFrom(0), high - low];
  if (dtypeName(exactDtype(node, 'Tout')) !== 'DT_INT64') return () => low + (next() % range);
  return () => low + Number((BigInt(next()) + (BigInt(next()) << 32n)) % BigInt(range));
});

/**
 * Values beyond two deviations are drawn again. As in TensorFlow, each group of four values starts
 * at its own block, so that redraws do not shift the others.
 */
const truncatedNormal = drawing('float32', (wordsFrom) => {
  let drawn = 0;
  let normal: () => number;
  return () => {
    if (drawn % 4 === 0) normal = normals(wordsFrom((drawn / 4) * BLOCKS_PER_VALUE));
    drawn++;
    for (;;) {
      const value = normal();
      if (Math.abs(value) < 2) return value;
    }
  };
});

/** Its numbers follow from the seed, but are not TensorFlow's. */
const multinomial: GraphOp = (node) => {
  const [logits, counts] = node.inputs;
  const seed = reserve(node, 1)(0)() / 2 ** 32;
  return tf.multinomial(logits as tf.Tensor2D, integersOf(counts)[0], seed);
};

export const randomOps = (): GraphOps => ({
  Multinomial: multinomial,
  RandomStandardNormal: drawing('float32', (wordsFrom) => normals(wordsFrom(0))),
  RandomUniform: randomUniform,
  RandomUniformInt: randomUniformInt,
  TruncatedNormal: truncatedNormal,
});
