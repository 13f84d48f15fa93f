// Runs a graph node by node, on the backend's kernels. `compile` records these same calls.
import { tidy } from '@tensorflow/tfjs-core';
import { concerning, refuse } from './errors.js';
import { type Graph, type Node, present, type Wire } from './graph.js';
import { Holdings } from './holdings.js';
import type { Value } from './value.js';

type Lookup = (wire: Wire) => Value;

export const constantAt: Lookup = ({ constant }) => constant as Value;

/** Frees all that the operator makes, except its outputs. */
export function runNode(node: Node, valueAt: Lookup): (Value | undefined)[] {
  const { operator, opset, attributes, outputs } = node;
  const inputs = Array.from(node.inputs, (wire) => wire && valueAt(wire));
  const run = (subgraph: Graph, values: Value[]) => runGraph(subgraph, values, valueAt);
  let results: (Value | undefined)[] = [];
  concerning(node.label, () =>
    tidy(() => {
      const given = operator.run(inputs, attributes, { opset, outputCount: outputs.length, run });
      results = Array.isArray(given) ? given.slice(0, outputs.length) : [given];
      const missing = outputs.findIndex((wire, at) => wire && !results[at]);
      if (missing >= 0) refuse(`it gives no output ${missing}`);
      return present(results.map((result, at) => outputs[at] && result?.storage));
    }),
  );
  return results;
}

/** Frees each intermediate after its last use. `outer` gives the values of the captured wires. */
export function runGraph(
  graph: Graph,
  inputs: Value[],
  outer = constantAt,
  run = runNode,
): Value[] {
  if (inputs.length !== graph.inputs.length)
    refuse(`its subgraph takes ${graph.inputs.length} inputs, not ${inputs.length}`);
  const values = new Map(graph.inputs.map(({ wire }, at) => [wire, inputs[at]]));
  const valueAt: Lookup = (wire) => wire.constant ?? values.get(wire) ?? outer(wire);
  const holdings = new Holdings();
  for (const node of graph.nodes) {
    for (const [at, result] of run(node, valueAt).entries()) {
      const wire = node.outputs[at];
      if (!wire || !result) continue;
      values.set(wire, result);
      holdings.hold(result);
    }
    for (const wire of node.lastUses) {
      const value = values.get(wire);
      if (value) holdings.release(value);
      values.delete(wire);
    }
  }
  return graph.outputs.map(({ wire }) => valueAt(wire));
}
