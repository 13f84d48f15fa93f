// What follows from the edges of a graph alone.
import { refuse } from './errors.js';
import { type Graph, type Node, type Port, present, readsOf, type Wire } from './graph.js';

/** Each node after those whose outputs it reads, and otherwise in the given order. */
function sorted(nodes: Node[]): Node[] {
  const writers = new Map(
    nodes.flatMap((node) => node.outputs.map((wire) => [wire, node] as const)),
  );
  const [begun, done] = [new Set<Node>(), new Set<Node>()];
  // The stack is explicit, since a chain of nodes may be longer than JavaScript's allows.
  const stack = [...nodes].reverse();
  for (let node = stack.at(-1); node; node = stack.at(-1)) {
    if (begun.has(node)) {
      done.add(node);
      stack.pop();
      continue;
    }
    begun.add(node);
    for (const writer of present(readsOf(node).map((wire) => writers.get(wire)))) {
      if (done.has(writer)) continue;
      if (begun.has(writer)) refuse(`the graph has a cycle through ${writer.label}`);
      stack.push(writer);
    }
  }
  return [...done];
}

/** Sorts the nodes, drops the nodes and outputs that nothing needs, and notes each wire's last use. */
export function scheduled(inputs: Port[], nodes: Node[], outputs: Port[]): Graph {
  const live = new Set(outputs.map(({ wire }) => wire));
  const needed: Node[] = [];
  for (const node of sorted(nodes).reverse()) {
    node.outputs = node.outputs.map((wire) => (wire && live.has(wire) ? wire : undefined));
    const written = present(node.outputs);
    if (written.length === 0) continue;
    node.lastUses = [...new Set(readsOf(node))].filter((wire) => !live.has(wire));
    for (const wire of node.lastUses) live.add(wire);
    for (const wire of written) live.delete(wire);
    needed.push(node);
  }
  for (const { wire } of inputs) live.delete(wire);
  return { inputs, outputs, nodes: needed.reverse(), captured: [...live] };
}

/** Adds to `read` the wires whose values some operator reads, and those that they come from. */
export function findReadWires(graph: Graph, read = new Set<Wire>()): Set<Wire> {
  for (const node of [...graph.nodes].reverse()) {
    const { operator, inputs, outputs, subgraphs } = node;
    const isOutputRead = present(outputs).some((wire) => read.has(wire));
    for (const subgraph of subgraphs) {
      if (isOutputRead) for (const { wire } of subgraph.outputs) read.add(wire);
      findReadWires(subgraph, read);
    }
    const isPassedOn =
      (isOutputRead && !operator.readsOnlyShapes) ||
      subgraphs.some((subgraph) => subgraph.inputs.some(({ wire }) => read.has(wire)));
    for (const [at, wire] of inputs.entries()) {
      if (wire && (isPassedOn || operator.parameters[at]?.isRead)) read.add(wire);
    }
  }
  return read;
}
