// What is done once, at load, with the constants of a graph.
import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import { constantAt, runNode } from './execute.js';
import { type Graph, type Node, present, type Wire } from './graph.js';
import type { Holdings } from './holdings.js';
import { areEqual } from './layout.js';
import { suitsNumbers, Value } from './value.js';

/** A wire with the packed form of some weights, and all else that the form depends on. */
interface Packing {
  wire: Wire;
  key: unknown[];
}

/** It frees each constant as soon as nothing reads it, so that no weight is held twice. */
class Folder {
  private readonly readerCounts = new Map<Wire, number>();
  private readonly packings = new Map<Wire, Packing[]>();

  constructor(private readonly holdings: Holdings) {}

  countReaders({ nodes, outputs }: Graph): void {
    for (const { wire } of outputs) this.addReaders(wire, 1);
    for (const { inputs, subgraphs } of nodes) {
      for (const wire of present(inputs)) this.addReaders(wire, 1);
      for (const subgraph of subgraphs) this.countReaders(subgraph);
    }
  }

  /** Frees the constant of a wire that is left without readers. */
  addReaders(wire: Wire, change: number): void {
    const count = (this.readerCounts.get(wire) ?? 0) + change;
    this.readerCounts.set(wire, count);
    if (count === 0) this.setConstant(wire, undefined);
  }

  fold(graph: Graph, isSubgraph: boolean): void {
    graph.nodes = graph.nodes.filter((node) => {
      for (const subgraph of node.subgraphs) this.fold(subgraph, true);
      const isConstant = present(node.inputs).every(({ constant }) => constant);
      if (isConstant && node.subgraphs.length === 0 && this.evaluate(node, isSubgraph))
        return false;
      this.layOutWeights(node);
      this.packWeights(node);
      return true;
    });
  }

  /** A subgraph may never run, so a node of it that fails is left to fail if it does. */
  private evaluate(node: Node, mayFail: boolean): boolean {
    let results: (Value | undefined)[];
    try {
      results = runNode(node, constantAt);
    } catch (error) {
      if (mayFail) return false;
      throw error;
    }
    for (const [at, wire] of node.outputs.entries()) if (wire) this.setConstant(wire, results[at]);
    for (const wire of present(node.outputs)) {
      const value = constantAt(wire);
      if (suitsNumbers(value.type, value.size))
        this.setConstant(
          wire,
          Value.known(
            value.type,
            tidy(() => value.read()),
            value.shape,
          ),
        );
      this.addReaders(wire, 0);
    }
    for (const wire of present(node.inputs)) this.addReaders(wire, -1);
    return true;
  }

  /** Bytes are widened for an operator that would otherwise do so at each run. */
  private layOutWeights({ operator, inputs, attributes }: Node): void {
    const { weights, packed, picksBytes } = operator;
    for (const [at, wire] of inputs.entries()) {
      const given = wire?.constant;
      if (!given) continue;
      if (weights?.inputs.includes(at))
        this.compute(wire, () => given.laidOut(weights.order(given.rank, attributes)));
      else if (given.isBytes && !packed && !picksBytes)
        this.compute(wire, () => given.laidOut(given.order));
    }
  }

  /** Nodes that share weights share their packed form. */
  private packWeights({ operator: { packed }, inputs, attributes }: Node): void {
    if (!packed) return;
    for (const [at, zeroAt] of packed.inputs) {
      const [given, zero] = [inputs[at], inputs[zeroAt]];
      if (!given?.constant || (zero && !zero.constant)) continue;
      const key = [packed.pack, zero, attributes.group, attributes.transB];
      const packings = this.packings.get(given) ?? [];
      const wire = packings.find((each) => areEqual(each.key, key))?.wire ?? { name: given.name };
      if (!wire.constant) {
        try {
          this.compute(wire, () => packed.pack(constantAt(given), zero?.constant, attributes));
        } catch {
          // The node fails in the same way if it runs.
          continue;
        }
        this.packings.set(given, [...packings, { wire, key }]);
      }
      inputs[at] = wire;
      this.addReaders(wire, 1);
      this.addReaders(given, -1);
    }
  }

  private compute(wire: Wire, make: () => Value): void {
    tidy(() => {
      this.setConstant(wire, make());
      return wire.constant?.storage;
    });
  }

  private setConstant(wire: Wire, value: Value | undefined): void {
    if (value) this.holdings.hold(value);
    if (wire.constant) this.holdings.release(wire.constant);
    wire.constant = value;
  }
}

/**
 * Computes the nodes that depend only on constants, and lays weights out as their kernels read
 * them. Returns the tensors that the graph still needs. `holdings` is older than all of those.
 */
export function foldConstants(graph: Graph, constants: Wire[], holdings: Holdings): Tensor[] {
  const folder = new Folder(holdings);
  for (const wire of constants) holdings.hold(constantAt(wire));
  folder.countReaders(graph);
  for (const wire of constants) folder.addReaders(wire, 0);
  folder.fold(graph, false);
  return holdings.tensors;
}
