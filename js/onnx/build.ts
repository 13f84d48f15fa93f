// From ONNX's messages to a graph: names become wires, and calls of functions become their bodies.
import type { FunctionProto, GraphProto, ModelProto, NodeProto, ValueInfoProto } from 'onnx-buf';
import { quoted } from '../interchange/errors.js';
import { attributesOf, constantOf, decodeAttribute } from './attributes.js';
import { fuseDequantizedProducts } from './dequantized_products.js';
import { elementTypeOf } from './element_types.js';
import { concerning, refuse } from './errors.js';
import { type Graph, type Node, type Operator, type Port, present, type Wire } from './graph.js';
import { checkExtent, isConstant, Library, operatorOf, opsetOf } from './library.js';
import { MOVEMENT } from './ops/movement.js';
import { IDENTITY } from './ops/shapes.js';
import { scheduled } from './schedule.js';
import { Scope, type ScopedAttribute } from './scope.js';
import type { Value } from './value.js';
import { type ExternalData, WeightReader } from './weights.js';

function portOf(wire: Wire | undefined, { name, type }: ValueInfoProto): Port {
  return concerning(`the value ${quoted(name, 200)}`, () => {
    if (!wire) refuse('nothing defines it');
    const declared = type?.value;
    if (!declared?.case) return { wire };
    if (declared.case !== 'tensorType')
      refuse(`only tensors are supported, not a ${declared.case}`);
    const { elemType, shape } = declared.value;
    const lengths = shape?.dim.map(({ value }) => {
      if (value.case === 'dimValue') return value.value < 0 ? null : Number(value.value);
      return value.value || null;
    });
    return { wire, type: elemType ? elementTypeOf(elemType) : undefined, shape: lengths };
  });
}

function checkConnections({ operator, inputs, outputs }: Node): void {
  const { parameters, isVariadic, outputs: most = 1 } = operator;
  if (inputs.length > parameters.length && !isVariadic)
    refuse(`it takes at most ${parameters.length} inputs, not ${inputs.length}`);
  const fixedCount = parameters.length - Number(isVariadic);
  for (let at = 0; at < Math.max(fixedCount, inputs.length, 1); at++) {
    const { name, isOptional } = parameters[Math.min(at, parameters.length - 1)];
    if (!inputs[at] && !isOptional) refuse(`its input '${name}' is missing`);
  }
  if (present(outputs.slice(most)).length > 0)
    refuse(`only its first ${most === 1 ? 'output is' : `${most} outputs are`} supported`);
}

class GraphBuilder {
  readonly constants: Wire[] = [];
  private nodeCount = 0;

  constructor(
    private readonly library: Library,
    private readonly weights: WeightReader,
  ) {}

  graphOf(proto: GraphProto, scope: Scope): Graph {
    if (proto.sparseInitializer.length > 0) refuse('sparse initializers are not supported');
    this.weights.checkRoomFor(proto.initializer);
    for (const tensor of proto.initializer)
      this.setConstant(scope.define(tensor.name), this.weights.read(tensor));
    // Older files list their weights among the inputs.
    const initialized = new Set(proto.initializer.map(({ name }) => name));
    const inputs = proto.input
      .filter(({ name }) => !initialized.has(name))
      .map((input) => portOf(scope.define(input.name), input));
    const nodes = this.nodesOf(proto.node, scope);
    const outputs = proto.output.map((output) => portOf(scope.find(output.name), output));
    fuseDequantizedProducts(nodes);
    return scheduled(inputs, nodes, outputs);
  }

  private setConstant(wire: Wire, value: Value): Wire {
    wire.constant = value;
    this.constants.push(wire);
    return wire;
  }

  /** All outputs are defined first, since some files do not list their nodes in order. */
  private nodesOf(protos: NodeProto[], scope: Scope): Node[] {
    this.nodeCount += protos.length;
    checkExtent(this.nodeCount, scope.depth);
    for (const name of protos.flatMap(({ output }) => output)) if (name) scope.define(name);
    return protos.flatMap((proto) => {
      const label = `node ${quoted(proto.name || (proto.output[0] ?? ''), 200)} (${proto.opType})`;
      return concerning(label, () => this.nodesFor(proto, scope, label));
    });
  }

  private nodesFor(proto: NodeProto, scope: Scope, label: string): Node[] {
    const inputs = proto.input.map((name) => scope.find(name));
    const outputs = proto.output.map((name) => scope.find(name));
    const given = attributesOf(proto, scope);
    const called = this.library.functionOf(proto);
    if (called) return this.bodyOf(called, scope, given, inputs, outputs);
    if (isConstant(proto)) {
      const [[value], [wire]] = [[...given.values()], outputs];
      if (given.size !== 1 || !wire) refuse('it needs one attribute and an output');
      this.setConstant(wire, constantOf(value.proto, this.weights, wire.name));
      return [];
    }
    const operator = operatorOf(proto, scope.opsets) ?? refuse('it is not supported in its opset');
    const node = nodeOf(label, operator, inputs, outputs, opsetOf(proto, scope.opsets));
    this.addAttributes(node, given, scope.depth);
    checkConnections(node);
    return [...splitsFor(node), node];
  }

  private addAttributes(node: Node, given: Map<string, ScopedAttribute>, depth: number): void {
    const { attributes, formerAttributes, parameters } = node.operator;
    for (const [name, { proto }] of given) {
      if (Object.hasOwn(attributes, name)) continue;
      const position = parameters.findIndex((parameter) => parameter.name === name);
      if (!formerAttributes?.includes(name) || node.inputs[position])
        refuse(`its attribute ${quoted(name)} is not supported`);
      node.inputs[position] = this.setConstant({ name }, constantOf(proto, this.weights, name));
    }
    for (const [name, { kind, parse }] of Object.entries(attributes)) {
      const decoded = ({ proto, scope }: ScopedAttribute) =>
        decodeAttribute(kind, proto, this.weights, (body) => {
          const subgraph = this.graphOf(body, scope.forSubgraph(depth + 1));
          node.subgraphs.push(subgraph);
          return subgraph;
        });
      const attribute = given.get(name);
      node.attributes[name] = concerning(`attribute '${name}'`, () =>
        parse(attribute && decoded(attribute)),
      );
    }
  }

  private bodyOf(
    called: FunctionProto,
    caller: Scope,
    given: Map<string, ScopedAttribute>,
    inputs: Node['inputs'],
    outputs: Node['outputs'],
  ): Node[] {
    if (inputs.length > called.input.length || outputs.length > called.output.length)
      refuse('it has more inputs or outputs than its function');
    const scope = new Scope([...called.opsetImport, ...caller.opsets], caller.depth + 1, given);
    for (const proto of called.attributeProto) {
      if (!given.has(proto.name)) given.set(proto.name, { proto, scope });
    }
    for (const [at, name] of called.input.entries()) scope.bind(name, inputs[at]);
    const body = this.nodesOf(called.node, scope);
    const results = outputs.map((wire, at) => {
      const result = scope.find(called.output[at]) ?? refuse(`its function has no output ${at}`);
      return nodeOf(`function ${quoted(called.name)}`, IDENTITY, [result], [wire]);
    });
    return [...body, ...results];
  }
}

/** Replaces the inputs that a node takes in halves, and gives the nodes that cut them. */
function splitsFor({ label, operator, attributes, inputs }: Node): Node[] {
  return (operator.halved?.(attributes) ?? []).map((position, at) => {
    const whole = inputs[position] as Wire;
    const halves = [{ name: whole.name }, { name: whole.name }];
    [inputs[position], inputs[operator.parameters.length + at]] = halves;
    return { ...nodeOf(label, MOVEMENT.Split, [whole], halves), attributes: { axis: 0 } };
  });
}

function nodeOf(
  label: string,
  operator: Operator,
  inputs: Node['inputs'],
  outputs: Node['outputs'],
  opset = 0,
): Node {
  return { label, operator, opset, inputs, outputs, attributes: {}, subgraphs: [], lastUses: [] };
}

/** The model's graph, and all the constants that the file has. */
export function buildGraph(
  model: ModelProto & { graph: GraphProto },
  externalData: ExternalData,
): { graph: Graph; constants: Wire[] } {
  const builder = new GraphBuilder(new Library(model), new WeightReader(externalData));
  const graph = builder.graphOf(model.graph, new Scope(model.opsetImport, 0));
  // A caller gets results by name, so it could not dispose a second one of the same name.
  graph.outputs = [...new Map(graph.outputs.map((port) => [port.wire, port])).values()];
  return { graph, constants: builder.constants };
}
