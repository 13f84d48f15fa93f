// A case adds the nodes of a random model to a sketch, and gives the names of the outputs.
import { Sketch } from '../support/onnx_sketch.mjs';
import { chain } from './chains.mjs';
import { CONTROL_FLOW } from './control_flow.mjs';
import { ELEMENTWISE } from './elementwise.mjs';
import { LAYERS } from './layers.mjs';
import { MOVEMENT } from './movement.mjs';
import { QUANTIZED } from './quantized.mjs';
import { REDUCTIONS } from './reductions.mjs';
import { SIGNAL } from './signal.mjs';

export const CHAINS = 'chains of ops';

/** A case with more attributes gets more models. */
const weighted = (weight, ...families) =>
  families.flatMap(Object.entries).map(([op, build]) => [op, { build, weight }]);

export const CASES = Object.fromEntries([
  ...weighted(1, ELEMENTWISE, REDUCTIONS, SIGNAL),
  ...weighted(2, MOVEMENT, QUANTIZED),
  ...weighted(4, LAYERS, CONTROL_FLOW),
  ...weighted(15, { [CHAINS]: chain }),
]);

/** An endless, repeatable series of an op's models. */
export function* sketchesOf(op) {
  const firstSeed = [...op].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 1e6, 0);
  for (let seed = firstSeed; ; seed++) {
    const sketch = new Sketch(seed);
    sketch.outputs = [CASES[op].build(sketch, op)].flat();
    yield sketch;
  }
}
