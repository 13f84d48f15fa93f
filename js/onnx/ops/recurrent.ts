// Recurrent layers. The input's product is done for all times at once, and the rest is a `scan`.
import type { Tensor } from '@tensorflow/tfjs-core';
import { less, where } from '../../api/logic.js';
import { add } from '../../api/math.js';
import { scan } from '../../exports.js';
import { run } from '../../tfjs/engine.js';
import { refuse } from '../errors.js';
import { present, type Traits } from '../graph.js';
import { checkedWhole } from '../integers.js';
import { areEqual, rowMajor } from '../layout.js';
import {
  type AttributesOf,
  choice,
  flag,
  type Operators,
  operator,
  optional,
  refined,
} from '../operator.js';
import { Value, withShape } from '../value.js';
import { activationNamed, checkActivation } from './activations.js';
import { type Cell, type Direction, gruCell, lstmCell, plainCell } from './cells.js';
import { filled } from './creation.js';
import { positionsAlong } from './indexing.js';
import { concatenated, sliceAlong, splitInto } from './movement.js';
import { matMul, withLastAxesSwapped } from './products.js';
import { withoutAxes, withUnitAxes } from './shapes.js';

const LAYER = {
  direction: choice('forward', 'reverse', 'bidirectional'),
  hidden_size: optional('int'),
  layout: choice(0, 1),
  clip: optional('float'),
  activations: refined(optional('strings'), (names) => names?.map(checkActivation)),
  activation_alpha: optional('floats'),
  activation_beta: optional('floats'),
};

type Attributes = AttributesOf<typeof LAYER>;

/** The weights of the input or of the state. */
export interface Weights {
  /** As [directions, gates × units, depth]. */
  shape: number[];
  /** Multiplies rows by some of the weights of one direction. */
  multiply(rows: Value, direction: number, start: number, count: number): Value;
}

export const ofDirection = (x: Value, direction: number): Value =>
  withoutAxes(sliceAlong(x, 0, direction, 1), [0]);

/** A bidirectional layer has a part for each direction. */
function floatWeights(parts: Value[]): Weights {
  const multiply = (rows: Value, direction: number, start: number, count: number) =>
    matMul(
      rows,
      sliceAlong(withoutAxes(parts[direction], [0]), 0, start, count).transposed([1, 0]),
    );
  const directions = parts.reduce((sum, { shape }) => sum + shape[0], 0);
  return { shape: [directions, ...parts[0].shape.slice(1)], multiply };
}

interface Kind {
  gates: number;
  defaultActivations: string[];
  cellFor(direction: Direction, at: number): Cell;
}

interface Layer {
  x: Value;
  weights: [input: Weights, state: Weights];
  bias?: Value;
  lengths?: Value;
  initial: (Value | undefined)[];
}

function checkShape(name: string, given: { shape: number[] } | undefined, shape: number[]): void {
  if (given && !areEqual(given.shape, shape))
    refuse(`${name} must have shape [${shape}], not [${given.shape}]`);
}

/** For each direction. Those that have parameters take them from the two lists in turn. */
function activationsOf({ defaultActivations }: Kind, given: Attributes, directions: number) {
  const count = defaultActivations.length;
  const names = given.activations ?? [...defaultActivations, ...defaultActivations];
  if (names.length < directions * count) refuse(`it needs ${directions * count} activations`);
  const lists = [given.activation_alpha, given.activation_beta].map((list) => [...(list ?? [])]);
  const all = names.map((name) => activationNamed(name, (at) => lists[at].shift()));
  return rowMajor(directions).map((at) => all.slice(at * count, (at + 1) * count));
}

/** Whether each time is within each sequence, as [time, batch, 1]. Nothing, if all are known to be. */
function maskOf(lengths: Value | undefined, [times, batch]: number[]): Tensor | undefined {
  checkShape('sequence_lens', lengths, [batch]);
  if (!lengths || lengths.numbers?.every((length) => length === times)) return undefined;
  const ends = checkedWhole(
    "a sequence's length",
    lengths.reshaped([batch, 1]).dense(),
    'int32',
    0,
    times,
  );
  return less(positionsAlong([times, batch, 1], 0), ends);
}

/** The outputs at all times, and then the last states. Past a sequence's end, its states stay. */
function runCell(
  cell: Cell,
  initial: Tensor[],
  inputs: Tensor,
  mask: Tensor | undefined,
  reverse: boolean,
): Tensor[] {
  const step = (states: Tensor[], [input, isWithin]: Tensor[]): [Tensor[], Tensor] => {
    const next = cell.step(states, input);
    if (!isWithin) return [next, next[0]];
    return [
      next.map((state, at) => where(isWithin, state, states[at])),
      where(isWithin, next[0], 0),
    ];
  };
  const sequences = mask ? [inputs, mask] : [inputs];
  if (inputs.shape[0] !== 1) {
    const [states, outputs] = scan(step, initial, sequences, { reverse });
    return [outputs, ...states];
  }
  // A model for one frame has no loop, so a program can join this step to its neighbours.
  const [states, output] = step(
    initial,
    sequences.map((x) => withShape(x, x.shape.slice(1))),
  );
  return [withShape(output, [1, ...output.shape]), ...states];
}

function runLayer(kind: Kind, layer: Layer, given: Attributes): Value[] {
  const batchSecond = (y: Value) =>
    given.layout === 1 && y.rank === 3 ? y.transposed([1, 0, 2]) : y;
  const {
    weights: [ofInput, ofState],
    bias,
  } = layer;
  const [x, ...initial] = [layer.x, ...layer.initial].map((y) => y && batchSecond(y));
  if (x?.rank !== 3) refuse(`its input needs three axes, not shape [${layer.x.shape}]`);
  const directions = given.direction === 'bidirectional' ? 2 : 1;
  const [[, batch, depth], units] = [x.shape, given.hidden_size ?? ofState.shape[2]];
  const width = kind.gates * units;
  checkShape('W', ofInput, [directions, width, depth]);
  checkShape('R', ofState, [directions, width, units]);
  checkShape('B', bias, [directions, 2 * width]);
  for (const state of initial) checkShape('an initial state', state, [directions, batch, units]);

  const [activations, mask] = [
    activationsOf(kind, given, directions),
    maskOf(layer.lengths, x.shape),
  ];
  const { clip } = given;
  const clipped = (y: Tensor) =>
    clip === undefined
      ? y
      : run('ClipByValue', { x: y }, { clipValueMin: -clip, clipValueMax: clip });
  const results = rowMajor(directions).map((at) => {
    const recurrence = (rows: Tensor, firstGate = 0, gateCount = kind.gates) =>
      ofState.multiply(Value.of(x.type, rows), at, firstGate * units, gateCount * units).dense();
    const halves = bias && splitInto(ofDirection(bias, at), 0, [width, width]);
    const biases = halves && ([halves[0].dense(), halves[1].dense()] satisfies [Tensor, Tensor]);
    const cell = kind.cellFor({ recurrence, biases, activations: activations[at], clipped }, at);
    const products = ofInput.multiply(x.laidOut([0, 1, 2]), at, 0, width).dense();
    const states = initial.map((state) =>
      (state ? ofDirection(state, at) : filled(x.type, [batch, units], 0)).dense(),
    );
    const isReversed = at === 1 || given.direction === 'reverse';
    return runCell(cell, states, cell.bias ? add(products, cell.bias) : products, mask, isReversed);
  });
  const [outputs, ...states] = results[0].map((_, output) =>
    concatenated(
      results.map((own) => withUnitAxes(Value.of(x.type, own[output]), [-2])),
      -2,
    ),
  );
  // The directions lie beside the units, where the next layer usually wants them.
  if (given.layout === 1) return [outputs.transposed([1, 0, 2, 3]), ...states];
  return [outputs.transposed([0, 2, 1, 3]), ...states.map((state) => state.transposed([1, 0, 2]))];
}

export const LSTM = { ...LAYER, input_forget: flag() };

export function lstm(
  layer: Layer,
  peepholes: Value | undefined,
  given: AttributesOf<typeof LSTM>,
): Value[] {
  const [directions, , units] = layer.weights[1].shape;
  checkShape('P', peepholes, [directions, 3 * units]);
  const cellFor = (direction: Direction, at: number) =>
    lstmCell(direction, peepholes && ofDirection(peepholes, at).dense(), given.input_forget);
  return runLayer(
    { gates: 4, defaultActivations: ['Sigmoid', 'Tanh', 'Tanh'], cellFor },
    layer,
    given,
  );
}

type Inputs = [x: Value, w: Value, r: Value, ...optional: (Value | undefined)[]];

function layerOf([x, w, r, bias, lengths, ...rest]: Inputs, stateCount: number): Layer {
  // Two states come with peepholes. The second halves of the weights follow those.
  const [backW, backR] = rest.slice(stateCount === 2 ? 3 : 1);
  const weights: Layer['weights'] = [
    floatWeights(present([w, backW])),
    floatWeights(present([r, backR])),
  ];
  return { x, weights, bias, lengths, initial: rowMajor(stateCount).map((at) => rest[at]) };
}

/** As for Gemm, a state streams fastest through weights that have their depth first. */
const traitsOf = (inputCount: number, outputs: number): Traits => ({
  outputs,
  halved: ({ direction }) => (direction === 'bidirectional' ? [1, 2] : []),
  weights: {
    inputs: [1, 2, inputCount, inputCount + 1],
    order: (rank) => withLastAxesSwapped(rowMajor(rank)),
  },
});

export const RECURRENT: Operators = {
  RNN: operator(
    'x w r b? lengths? h?',
    LAYER,
    (inputs, given) =>
      runLayer(
        { gates: 1, defaultActivations: ['Tanh'], cellFor: plainCell },
        layerOf(inputs, 1),
        given,
      ),
    traitsOf(6, 2),
  ),
  GRU: operator(
    'x w r b? lengths? h?',
    { ...LAYER, linear_before_reset: flag() },
    (inputs, given) => {
      const cellFor = (direction: Direction) => gruCell(direction, given.linear_before_reset);
      return runLayer(
        { gates: 3, defaultActivations: ['Sigmoid', 'Tanh'], cellFor },
        layerOf(inputs, 1),
        given,
      );
    },
    traitsOf(6, 2),
  ),
  LSTM: operator(
    'x w r b? lengths? h? c? p?',
    LSTM,
    (inputs, given) => lstm(layerOf(inputs, 2), inputs[7], given),
    traitsOf(8, 3),
  ),
};
