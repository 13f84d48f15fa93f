// What a node's op type refers to: an operator of ours, or one of the model's own functions.
import type { FunctionProto, ModelProto, NodeProto, OperatorSetIdProto } from 'onnx-buf';
import { quoted } from '../interchange/errors.js';
import { refuse } from './errors.js';
import type { Operator } from './graph.js';
import { MAX_NESTING, MAX_NODES } from './limits.js';
import { DOMAINS } from './ops/index.js';

/** The versions of the domains that a model or function imports. */
export type Opsets = OperatorSetIdProto[];

const domainOf = ({ domain }: { domain: string }) => (domain === 'ai.onnx' ? '' : domain);

/** It has no operator, since the loader makes a constant of it. */
export const isConstant = (node: NodeProto) => node.opType === 'Constant' && domainOf(node) === '';

export const opsetOf = (node: NodeProto, opsets: Opsets): number =>
  Number(opsets.find((opset) => domainOf(opset) === domainOf(node))?.version ?? 0);

/** Nothing, unless it is implemented as this opset defines it. */
export function operatorOf(node: NodeProto, opsets: Opsets): Operator | undefined {
  const [domain, opset] = [DOMAINS.get(domainOf(node)), opsetOf(node, opsets)];
  const operator = domain?.operators.get(node.opType);
  if (!domain || !operator) return undefined;
  return opset >= (operator.since ?? domain.first) && opset <= domain.last ? operator : undefined;
}

function nameOfLacking(node: NodeProto, opsets: Opsets): string {
  const name = [domainOf(node), node.opType].filter(Boolean).join('.').slice(0, 200);
  const domain = DOMAINS.get(domainOf(node));
  const operator = domain?.operators.get(node.opType);
  if (!domain || !operator) return name;
  const supported = `${operator.since ?? domain.first} to ${domain.last}`;
  return `${name} of opset ${opsetOf(node, opsets)} (only ${supported})`;
}

const keyOf = (domain: string, name: string, overload: string) => `${domain} ${name} ${overload}`;

export class Library {
  private readonly functions = new Map<string, FunctionProto>();
  private readonly lacking = new Set<string>();
  private nodeCount = 0;

  /** Refuses a model that has an op which is lacking, or that is over a limit. */
  constructor(model: ModelProto) {
    for (const each of model.functions)
      this.functions.set(keyOf(domainOf(each), each.name, each.overload), each);
    this.survey(model.graph?.node ?? [], model.opsetImport, [], 0);
    if (this.lacking.size > 0)
      refuse(`the model has ops that are not supported: ${[...this.lacking].join(', ')}`);
  }

  functionOf(node: NodeProto): FunctionProto | undefined {
    if (this.functions.size === 0) return undefined;
    return this.functions.get(keyOf(domainOf(node), node.opType, node.overload));
  }

  private survey(
    nodes: NodeProto[],
    opsets: Opsets,
    callers: FunctionProto[],
    depth: number,
  ): void {
    this.nodeCount += nodes.length;
    checkExtent(this.nodeCount, depth);
    for (const node of nodes) {
      const called = this.functionOf(node);
      if (called && callers.includes(called))
        refuse(`the function ${quoted(called.name)} calls itself, which is a cycle`);
      if (called)
        this.survey(
          called.node,
          [...called.opsetImport, ...opsets],
          [...callers, called],
          depth + 1,
        );
      else if (!isConstant(node) && !operatorOf(node, opsets))
        this.lacking.add(nameOfLacking(node, opsets));
      for (const { g } of [...node.attribute, ...(called?.attributeProto ?? [])]) {
        if (g) this.survey(g.node, opsets, callers, depth + 1);
      }
    }
  }
}

export function checkExtent(nodeCount: number, depth: number): void {
  if (nodeCount > MAX_NODES) refuse(`the model has more nodes than the limit of ${MAX_NODES}`);
  if (depth > MAX_NESTING) refuse(`graphs are nested deeper than the limit of ${MAX_NESTING}`);
}
