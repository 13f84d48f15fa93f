import type { AttributeProto } from 'onnx-buf';
import { quoted } from '../interchange/errors.js';
import { refuse } from './errors.js';
import type { Wire } from './graph.js';
import type { Opsets } from './library.js';

/** An attribute, and the scope in which a graph that it holds finds its outer names. */
export interface ScopedAttribute {
  proto: AttributeProto;
  scope: Scope;
}

/** What the names in one graph, or in one call of a function, refer to. */
export class Scope {
  /** A function's input that the caller leaves out has no wire. */
  private readonly wires = new Map<string, Wire | undefined>();

  /** `callAttributes` are those of the call of the function that it lies in. */
  constructor(
    readonly opsets: Opsets,
    readonly depth: number,
    readonly callAttributes = new Map<string, ScopedAttribute>(),
    private readonly outer?: Scope,
  ) {}

  /** A subgraph sees the names around it. */
  forSubgraph(depth: number): Scope {
    return new Scope(this.opsets, depth, this.callAttributes, this);
  }

  bind(name: string, wire: Wire | undefined): void {
    if (this.wires.has(name)) refuse(`the value ${quoted(name, 200)} is defined twice`);
    this.wires.set(name, wire);
  }

  define(name: string): Wire {
    const wire = { name };
    this.bind(name, wire);
    return wire;
  }

  /** The empty name stands for an absent input or output. */
  find(name: string): Wire | undefined {
    if (name === '' || this.wires.has(name)) return this.wires.get(name);
    if (!this.outer) refuse(`nothing defines the value ${quoted(name, 200)}`);
    return this.outer.find(name);
  }
}
