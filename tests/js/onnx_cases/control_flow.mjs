import { listOf } from '../support/arrays.mjs';
import { graph, node } from '../support/onnx_models.mjs';

/** A subgraph without inputs, which is one node on outer names. */
function branch(g, op, inputs, attributes) {
  const name = g.name();
  return graph({}, [node(op, inputs, [name], attributes)], { [name]: ['float32'] });
}

function conditionOf(g, x) {
  if (g.chance()) return g.operand([], 'bool');
  return g.op('Less', [g.op('ReduceSum', [x], { keepdims: 0 }), g.operand([])]);
}

export const CONTROL_FLOW = {
  If(g, op) {
    const shape = g.shape(1);
    const [x, y] = listOf(2, () => g.operand(shape));
    const branches = [
      () => branch(g, g.pick(['Add', 'Mul']), [x, y]),
      () => branch(g, 'Identity', [x]),
      () => branch(g, 'Concat', [x, y], { axis: 0 }),
      () =>
        branch(g, 'If', [conditionOf(g, y)], {
          then_branch: branch(g, 'Neg', [x]),
          else_branch: branch(g, 'Abs', [y]),
        }),
    ];
    const [then_branch, else_branch] = listOf(2, () => g.pick(branches)());
    return [
      g.op('Sub', [g.op(op, [conditionOf(g, x)], { then_branch, else_branch }), g.operand([])]),
      g.op('Neg', [x]),
    ];
  },
  // Its bounds are fed, so that a damaged file still ends.
  Loop(g, op) {
    const shape = g.filledShape(1, 3);
    const [outer, last] = [g.operand(shape), g.feed('int64', [], () => [g.integer(0, 4)])];
    const body = graph(
      {
        round: ['int64', []],
        going: ['bool', []],
        a: ['float32', shape],
        b: ['float32', shape],
        total: ['int64', []],
      },
      [
        node('Less', ['round', last], 'goesOn'),
        node('Mul', ['b', outer], 'product'),
        node('Tanh', 'product', 'nextA'),
        node('Identity', 'a', 'nextB'),
        node('Add', 'total round', 'nextTotal'),
        node('Transpose', 'product', 'slice'),
      ],
      {
        goesOn: ['bool'],
        nextA: ['float32'],
        nextB: ['float32'],
        nextTotal: ['int64'],
        slice: ['float32', shape.toReversed()],
      },
    );
    const limit = g.feed('int64', [], () => [g.integer(0, 4)]);
    const initial = [g.operand(shape), g.operand(shape), g.operand([], 'int64')];
    return g.op(op, [limit, g.scalar('bool', Number(g.chance(0.9))), ...initial], { body }, 4);
  },
  Scan(g, op) {
    g.opset(9, 21);
    const [shape, times] = [g.filledShape(1, 2), g.integer(1, 5)];
    const [inputAxes, outputAxes] = listOf(2, () => listOf(2, () => g.axis(shape.length + 1)));
    const sequenceOf = (axis, type) =>
      g.operand(shape.toSpliced(axis < 0 ? axis + shape.length + 1 : axis, 0, times), type);
    const body = graph(
      {
        state: ['float32', shape],
        total: ['int64', shape],
        x: ['float32', shape],
        count: ['int64', shape],
      },
      [
        node('Mul', ['state', g.operand(g.broadcastable(shape))], 'product'),
        node('Add', 'product x', 'nextState'),
        node('Add', 'total count', 'nextTotal'),
        node('Transpose', 'nextState', 'turned'),
        node('Neg', 'total', 'negated'),
      ],
      { nextState: ['float32'], nextTotal: ['int64'], turned: ['float32'], negated: ['int64'] },
    );
    const inputs = [
      g.operand(shape),
      g.operand(shape, 'int64'),
      sequenceOf(inputAxes[0]),
      sequenceOf(inputAxes[1], 'int64'),
    ];
    const attributes = {
      body,
      num_scan_inputs: 2,
      scan_input_axes: inputAxes,
      scan_output_axes: outputAxes,
      scan_input_directions: listOf(2, g.flag),
      scan_output_directions: listOf(2, g.flag),
    };
    return g.op(op, inputs, attributes, 4);
  },
};
