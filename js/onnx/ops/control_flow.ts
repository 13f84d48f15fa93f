import { type Tensor, tidy } from '@tensorflow/tfjs-core';
import type { CallRecorder } from '../../compile/call_recorder.js';
import { activeBackend } from '../../current_backend.js';
import { scan } from '../../exports.js';
import { reverse } from '../../kernels/movement.js';
import { BOOL, FLOAT32, INT64, isWide } from '../element_types.js';
import { refuse } from '../errors.js';
import type { Context, Graph, Port } from '../graph.js';
import { Holdings } from '../holdings.js';
import { cast } from '../integers.js';
import { areEqual, axisIn } from '../layout.js';
import {
  type AttributesOf,
  type Operators,
  operator,
  optional,
  positive,
  required,
} from '../operator.js';
import { Value } from '../value.js';
import { filled } from './creation.js';
import { selected } from './logic.js';
import { concatenated } from './movement.js';
import { withAxisMoved, withUnitAxes } from './shapes.js';

/** Whether a function is being recorded, and the value may be another in its replays. */
function mayChange({ storage }: Value): boolean {
  const recorder = activeBackend('run').caller.listener as CallRecorder | undefined;
  return storage !== undefined && recorder?.varies(storage.dataId) === true;
}

/** A branch with no loop in it is sure to end, even where it does not apply. */
const isSureToEnd = ({ nodes }: Graph): boolean =>
  nodes.every(({ operator, subgraphs }) => operator !== LOOP && subgraphs.every(isSureToEnd));

/** Computes both branches and selects, which a program can replay. Nothing, if they are not alike. */
function bothBranches(condition: Value, branches: Graph[], { run }: Context): Value[] | undefined {
  if (!mayChange(condition) || !branches.every(isSureToEnd)) return undefined;
  try {
    const [ifTrue, ifFalse] = branches.map((branch) => run(branch, []));
    if (!ifTrue.every(({ shape }, at) => areEqual(shape, ifFalse[at].shape))) return undefined;
    return ifTrue.map((value, at) => selected(condition.reshaped([]), value, ifFalse[at]));
  } catch {
    // The fault may lie in the branch that does not apply.
    return undefined;
  }
}

function stacked(slices: Value[], { type = FLOAT32, shape }: Port): Value {
  if (slices.length > 0)
    return concatenated(
      slices.map((slice) => withUnitAxes(slice, [0])),
      0,
    );
  return filled(
    type,
    [0, ...(shape ?? []).map((length) => (typeof length === 'number' ? length : 0))],
    0,
  );
}

/** A program has a copy of the body for each round, so the body may use the count in its shapes. */
function loop(
  body: Graph,
  limit: number,
  condition: Value | undefined,
  initial: Value[],
  { run }: Context,
): Value[] {
  const ports = body.outputs.slice(1 + initial.length);
  if (body.outputs.length <= initial.length) refuse('its body has too few outputs');
  const stacks = ports.map((): Value[] => []);
  const holdings = new Holdings();
  let carried = [condition ?? Value.known(BOOL, [1], []), ...initial];
  const goesOn = () => !condition || tidy(() => carried[0].readOne()) !== 0;
  for (let round = 0; round < limit && goesOn(); round++) {
    const results = run(body, [Value.known(INT64, [round], []), ...carried]);
    for (const result of results) holdings.hold(result);
    for (const value of carried) holdings.release(value);
    carried = results.slice(0, carried.length);
    for (const [at, stack] of stacks.entries()) stack.push(results[carried.length + at]);
  }
  return [...carried.slice(1), ...stacks.map((stack, at) => stacked(stack, ports[at]))];
}

const SCAN = {
  body: required('graph'),
  num_scan_inputs: positive(required('int')),
  scan_input_axes: optional('ints'),
  scan_input_directions: optional('ints'),
  scan_output_axes: optional('ints'),
  scan_output_directions: optional('ints'),
};

/** A carry keeps its dtype, so integers that might outgrow int32 start as float64. */
const carryOf = (value: Value) =>
  isWide(value.type) ? cast(value.dense(), 'float64') : value.dense();

function scanned(inputs: Value[], given: AttributesOf<typeof SCAN>, { run }: Context): Value[] {
  const stateCount = inputs.length - given.num_scan_inputs;
  if (stateCount < 0 || given.body.outputs.length < stateCount)
    refuse('it has too few inputs or outputs');
  const turned = (x: Tensor, direction?: number) => (direction ? reverse(x, [0]) : x);
  const sequences = inputs.slice(stateCount).map((x, at) => {
    const timeFirst = withAxisMoved(x, axisIn(x.rank, given.scan_input_axes?.[at] ?? 0), 0);
    return turned(timeFirst.dense(), given.scan_input_directions?.[at]);
  });
  let types = inputs.map(({ type }) => type);
  const step = (states: Tensor[], slices: Tensor[]): [Tensor[], Tensor[]] => {
    const results = run(
      given.body,
      [...states, ...slices].map((x, at) => Value.of(inputs[at].type, x)),
    );
    types = results.map(({ type }) => type);
    const tensors = results.map(carryOf);
    return [tensors.slice(0, stateCount), tensors.slice(stateCount)];
  };
  const [states, stacks] = scan(step, inputs.slice(0, stateCount).map(carryOf), sequences);
  const outputs = stacks.map((stack, at) => {
    const y = Value.of(types[stateCount + at], turned(stack, given.scan_output_directions?.[at]));
    return withAxisMoved(y, 0, axisIn(y.rank, given.scan_output_axes?.[at] ?? 0));
  });
  return [...states.map((state, at) => Value.of(types[at], state)), ...outputs];
}

const LOOP = operator(
  '#limit? #condition? ...initial',
  { body: required('graph') },
  ([limit, condition, ...initial], { body }, context) => {
    if (!limit && !condition)
      refuse('it would never end, since it has neither a count nor a condition');
    return loop(body, limit?.readOne() ?? Infinity, condition, initial, context);
  },
  { outputs: Infinity },
);

export const CONTROL_FLOW: Operators = {
  If: operator(
    '#condition',
    { then_branch: required('graph'), else_branch: required('graph') },
    ([condition], { then_branch, else_branch }, context) =>
      bothBranches(condition, [then_branch, else_branch], context) ??
      context.run(condition.readOne() ? then_branch : else_branch, []),
    { outputs: Infinity },
  ),
  Loop: LOOP,
  Scan: operator('...inputs', SCAN, scanned, { outputs: Infinity, since: 9 }),
};
