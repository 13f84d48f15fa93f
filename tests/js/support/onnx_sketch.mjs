// A small random model, which a case builds up from operands and nodes.
import { inspect } from 'node:util';
import { listOf, range, sizeOf } from './arrays.mjs';
import { array, fileOf, graph, node } from './onnx_models.mjs';
import { mapValues } from './onnx_runtime.mjs';
import { seeded } from './random.mjs';

const ON_ONE_LINE = { breakLength: Infinity, compact: true, depth: 1 };

/** Small enough that no product or sum of a few overflows int32. */
function drawOf(random, type) {
  if (type === 'bool') return () => random.integer(0, 1);
  if (type === 'int8') return () => random.integer(-128, 127);
  if (type === 'uint8') return () => random.integer(0, 255);
  if (type.includes('int')) return () => random.integer(type.startsWith('u') ? 0 : -9, 9);
  return () => Math.fround(4 * random.unit() - 2);
}

export class Sketch {
  nodes = [];
  lines = [];
  outputs = [];
  count = 0;
  weights = {};
  feeds = {};
  version = 21;
  /** As `assertArray` takes it. */
  closeness = {};

  constructor(seed) {
    this.random = seeded(seed);
    Object.assign(this, this.random);
  }

  chance = (share = 0.5) => this.unit() < share;
  flag = () => this.integer(0, 1);
  maybe = (make) => (this.chance() ? make() : undefined);
  /** Never whole, so it makes an attribute of type float. */
  real = (low, high) => Math.fround(low + (high - low) * this.unit());
  axis = (rank) => this.integer(this.version < 11 ? 0 : -rank, rank - 1);

  /** Chooses the model's opset. */
  opset(...versions) {
    this.version = this.pick(versions);
    return this.version;
  }

  shuffled(list) {
    const keyed = list.map((item) => [this.unit(), item]);
    return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  /** Some distinct axes, which may count from the end. */
  axes(rank, count = this.integer(1, rank)) {
    const axes = this.shuffled(range(rank)).slice(0, count);
    return axes.map((axis) => (this.version >= 11 && this.chance() ? axis - rank : axis));
  }

  filledShape = (least = 0, most = Math.max(least, 4)) =>
    listOf(this.integer(least, most), () => this.pick([1, 2, 3, 4, 5]));

  /** Now and then it is empty. */
  shape(least, most) {
    const shape = this.filledShape(least, most);
    return shape.length && this.chance(0.12) ? shape.with(this.axis(shape.length), 0) : shape;
  }

  broadcastable = (shape) =>
    shape.slice(this.pick([0, this.integer(0, shape.length)])).map((n) => this.pick([1, n, n]));

  name = () => `v${this.count++}`;

  /** Adds a node, and gives the name of its output, or the names if a count is given. */
  op(type, inputs, attributes, count) {
    const outputs = listOf(count ?? 1, this.name);
    const names = inputs.map((name) => name ?? '');
    while (names.at(-1) === '') names.pop();
    this.nodes.push(node(type, names, outputs, attributes));
    this.lines.push(`${outputs} = ${type}(${names}) ${inspect(attributes ?? {}, ON_ONE_LINE)}`);
    return count ? outputs : outputs[0];
  }

  constant(type, values, shape) {
    const name = this.name();
    this.weights[name] = array(type, values, shape);
    return name;
  }

  /** `valuesOf` is called for each run. */
  feed(type, shape, valuesOf = () => listOf(sizeOf(shape), drawOf(this.random, type))) {
    const name = this.name();
    this.feeds[name] = { type, shape, valuesOf };
    return name;
  }

  /** A constant, or a feed that always has these values. */
  fixed(type, values, shape = [values.length]) {
    if (this.chance(0.7)) return this.constant(type, values, shape);
    const name = this.feed(type, shape, () => values);
    this.feeds[name].isFixed = true;
    return name;
  }

  ints = (values) => values && this.fixed('int64', values);
  scalar = (type, value) => this.fixed(type, [value], []);

  /** A constant or a feed, which may come through a Transpose and a Reshape, so lie in any order. */
  operand(shape, type = 'float32', draw = drawOf(this.random, type)) {
    const valuesOf = () => listOf(sizeOf(shape), draw);
    const source = (own) =>
      this.chance(0.25) ? this.constant(type, valuesOf(), own) : this.feed(type, own, valuesOf);
    const turned = (own) => {
      const perm = this.shuffled(range(own.length));
      return this.op('Transpose', [source(own.map((_, axis) => own[perm.indexOf(axis)]))], {
        perm,
      });
    };
    if (shape.length < 2 || this.chance(0.35)) return source(shape);
    if (shape.includes(0) || this.chance(0.7)) return turned(shape);
    const at = this.integer(0, shape.length - 2);
    const joined = shape.toSpliced(at, 2, shape[at] * shape[at + 1]);
    return this.op('Reshape', [turned(joined), this.constant('int64', shape)]);
  }

  within = (shape, low, high) => this.operand(shape, 'float32', () => this.real(low, high));

  /** Few distinct values, so that there are ties. */
  coarse = (shape, type) => this.operand(shape, type, () => this.integer(0, 3));

  get file() {
    const inputs = mapValues(this.feeds, ({ type, shape }) => [type, shape]);
    return fileOf(graph(inputs, this.nodes, this.outputs, this.weights), { opset: this.version });
  }

  toString() {
    const sources = Object.entries({ ...this.feeds, ...this.weights }).map(
      ([name, { type, shape, values }]) =>
        `${name}: ${type}[${shape}] ${values?.slice(0, 8) ?? 'fed'}`,
    );
    return [`opset ${this.version}`, sources.join('; '), ...this.lines].join('\n');
  }

  drawFeeds = () =>
    mapValues(this.feeds, ({ type, shape, valuesOf }) => array(type, valuesOf(), shape));
}
