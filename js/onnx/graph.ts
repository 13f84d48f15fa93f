// A model as it is run. It has no reference to the file.
import type { ElementType } from './element_types.js';
import type { Value } from './value.js';

/** A length is a number, a name, or null if the file says nothing of it. */
export type DeclaredShape = (number | string | null)[];

/** An edge of a graph. */
export interface Wire {
  name: string;
  constant?: Value;
}

/** An input or output of a graph, with as much of its type as the file declares. */
export interface Port {
  wire: Wire;
  type?: ElementType;
  shape?: DeclaredShape;
}

export interface Graph {
  inputs: Port[];
  outputs: Port[];
  /** Each comes after those whose outputs it reads. */
  nodes: Node[];
  /** The wires that it reads and does not compute: those of the graphs around it, and constants. */
  captured: Wire[];
}

export interface Node {
  /** For errors. */
  label: string;
  operator: Operator;
  opset: number;
  attributes: Record<string, unknown>;
  /** Optional ones may be absent. */
  inputs: (Wire | undefined)[];
  outputs: (Wire | undefined)[];
  subgraphs: Graph[];
  /** The wires that no later node reads. */
  lastUses: Wire[];
}

/** What an operator knows of its node, beside the inputs and attributes. */
export interface Context {
  opset: number;
  outputCount: number;
  run(subgraph: Graph, inputs: Value[]): Value[];
}

export interface Parameter {
  name: string;
  isOptional: boolean;
  /** The operator reads its values, so a compiled model must know them. */
  isRead: boolean;
}

export type AttributeKind =
  'int' | 'float' | 'string' | 'ints' | 'floats' | 'strings' | 'tensor' | 'graph';

export interface Attribute<T> {
  kind: AttributeKind;
  /** Checks the file's value, which is undefined if the node has none. */
  parse(given: unknown): T;
}

export interface Traits {
  /** The first opset in which it has the meaning that is implemented. By default, 7. */
  since?: number;
  /** How many outputs are implemented. By default, one. */
  outputs?: number;
  /** Inputs that are attributes of the same name in older opsets. */
  formerAttributes?: string[];
  /** The positions of inputs that, if they are constant, are best held in this order. */
  weights?: { inputs: number[]; order(rank: number, attributes: Node['attributes']): number[] };
  /**
   * The positions of 8-bit weights, each with that of its zero point. If both are constant, what
   * `pack` gives takes the place of the weights at load.
   */
  packed?: {
    inputs: [weights: number, zero: number][];
    pack(weights: Value, zero: Value | undefined, attributes: Node['attributes']): Value;
  };
  /** It reads only a part of a constant of bytes, which therefore is not widened at load. */
  picksBytes?: boolean;
  /**
   * The positions of inputs that it takes in two halves of their first axis, so that a weight is cut
   * once, at load. The second halves follow the declared inputs.
   */
  halved?(attributes: Node['attributes']): number[];
  /** It looks at no element of its input. */
  readsOnlyShapes?: boolean;
}

export interface Operator extends Traits {
  parameters: Parameter[];
  /** The last parameter takes any number of inputs. */
  isVariadic: boolean;
  attributes: Record<string, Attribute<unknown>>;
  run(
    inputs: (Value | undefined)[],
    attributes: object,
    context: Context,
  ): Value | (Value | undefined)[];
}

export const present = <T>(list: (T | undefined)[]): T[] =>
  list.filter((item) => item !== undefined);

/** All the wires that a node reads, in its subgraphs too. */
export const readsOf = ({ inputs, subgraphs }: Node): Wire[] => [
  ...present(inputs),
  ...subgraphs.flatMap(({ captured }) => captured),
];
