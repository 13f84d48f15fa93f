// A model's graph as its file holds it: TensorFlow's GraphDef, in JSON.

/** A member of TensorFlow's `DataType`, by name or by number. */
export type DataType = string | number;

export interface AttrValue {
  type?: DataType;
  i?: string | number;
  /** Base64. */
  s?: string;
  list?: { type?: DataType[] };
}

export interface NodeDef {
  name: string;
  op: string;
  /** `node`, `node:index`, in a function `node:output:index`, or `^node` for a control dependency. */
  input?: string[];
  attr?: Record<string, AttrValue>;
}

export interface GraphDef {
  node: NodeDef[];
  library?: { function?: { nodeDef?: NodeDef[]; ret?: Record<string, string> }[] };
}

/** The nodes of the main graph or of a function, and the tensors that a function returns. */
export interface Body {
  nodes: NodeDef[];
  results: Record<string, string>;
}

/**
 * Returns a copy with the main graph and each function rewritten. `rewrite` must not change its
 * argument.
 */
export function mapBodies(graph: GraphDef, rewrite: (body: Body) => Body): GraphDef {
  const functions = graph.library?.function?.map((original) => {
    const { nodes, results } = rewrite({
      nodes: original.nodeDef ?? [],
      results: original.ret ?? {},
    });
    return { ...original, nodeDef: nodes, ret: results };
  });
  const { nodes } = rewrite({ nodes: graph.node, results: {} });
  return { ...graph, node: nodes, library: { ...graph.library, function: functions } };
}

/** Rewrites every mention of a tensor or of a control dependency. */
export function mapReferences({ nodes, results }: Body, rewrite: (name: string) => string): Body {
  return {
    nodes: nodes.map((node) => ({ ...node, input: node.input?.map(rewrite) })),
    results: Object.fromEntries(Object.entries(results).map(([key, name]) => [key, rewrite(name)])),
  };
}

/** The dtypes that tfjs lacks, by their numbers in TensorFlow's `DataType`. */
const DTYPE_NAMES: Record<number, string> = {
  2: 'DT_DOUBLE',
  4: 'DT_UINT8',
  5: 'DT_INT16',
  6: 'DT_INT8',
  9: 'DT_INT64',
  17: 'DT_UINT16',
  18: 'DT_COMPLEX128',
  19: 'DT_HALF',
  22: 'DT_UINT32',
  23: 'DT_UINT64',
};

export const dtypeName = (type: DataType | undefined): string =>
  DTYPE_NAMES[type as number] ?? String(type);

/** What this backend calls TensorFlow's dtypes of double precision. */
export const DOUBLES: Record<string, 'float64' | 'complex128' | undefined> = {
  DT_DOUBLE: 'float64',
  DT_COMPLEX128: 'complex128',
};

/**
 * The integer dtypes narrower than int32. They are held as int32, and must be wrapped around
 * explicitly.
 */
export const NARROW_INTEGERS: Record<string, { least: number; count: number } | undefined> = {
  DT_UINT8: { least: 0, count: 256 },
  DT_INT8: { least: -128, count: 256 },
  DT_UINT16: { least: 0, count: 65536 },
  DT_INT16: { least: -32768, count: 65536 },
};

/** The integer dtypes that have values outside int32. */
export const WIDE_INTEGERS: Record<string, { isSigned: boolean } | undefined> = {
  DT_INT64: { isSigned: true },
  DT_UINT32: { isSigned: false },
  DT_UINT64: { isSigned: false },
};
