// One step of each kind of recurrent layer, in one direction.
import type { Tensor } from '@tensorflow/tfjs-core';
import { add, mul, sub } from '../../api/math.js';
import { run } from '../../tfjs/engine.js';
import type { Activate } from './activations.js';

/** Multiplies rows by the weights of some gates: by default, of all. */
export type GateProduct = (rows: Tensor, firstGate?: number, gateCount?: number) => Tensor;

/** One direction of a layer. */
export interface Direction {
  recurrence: GateProduct;
  /** For the input and for the state, with an element for each unit of each gate. */
  biases?: [Tensor, Tensor];
  /** ONNX's f, g and h. */
  activations: Activate[];
  /** Applies the attribute `clip`. */
  clipped: Activate;
}

export interface Cell {
  /** What is added to the input's product, before the loop. */
  bias?: Tensor;
  /** From the states and that sum to the next states, of which the first is the output. */
  step(states: Tensor[], input: Tensor): Tensor[];
}

const gatesOf = (x: Tensor, numOrSizeSplits: number | number[]) =>
  run<Tensor[]>('SplitV', { x }, { numOrSizeSplits, axis: -1 });

export function plainCell({ recurrence, biases, activations: [f], clipped }: Direction): Cell {
  return {
    bias: biases && add(...biases),
    step: ([h], input) => [f(clipped(add(recurrence(h), input)))],
  };
}

/** The gates are in the order input, output, forget, cell. */
export function lstmCell(
  direction: Direction,
  peepholes: Tensor | undefined,
  couplesGates: boolean,
): Cell {
  const {
    recurrence,
    biases,
    activations: [f, g, squash],
    clipped,
  } = direction;
  const peeps = peepholes && gatesOf(peepholes, 3);
  const step = ([h, c]: Tensor[], input: Tensor) => {
    const units = h.shape[1] as number;
    const [sums, candidate] = gatesOf(add(recurrence(h), input), [3 * units, units]);
    // Without peepholes, one call activates all three gates.
    const gates = gatesOf(peeps ? sums : f(clipped(sums)), 3);
    const gate = (at: number, cell: Tensor) =>
      peeps ? f(clipped(add(gates[at], mul(peeps[at], cell)))) : gates[at];
    const admitted = gate(0, c);
    const next = add(
      mul(couplesGates ? sub(1, admitted) : gate(2, c), c),
      mul(admitted, g(clipped(candidate))),
    );
    return [mul(gate(1, next), squash(next)), next];
  };
  return { bias: biases && add(...biases), step };
}

/** The gates are in the order update, reset, hidden. */
export function gruCell(direction: Direction, isLinearBeforeReset: boolean): Cell {
  const {
    recurrence,
    biases,
    activations: [f, g],
    clipped,
  } = direction;
  const step = ([h]: Tensor[], input: Tensor) => {
    const sizes = [2, 1].map((gates) => gates * (h.shape[1] as number));
    const [ofGates, ofCandidate] = gatesOf(input, sizes);
    const [gateSums, hidden] = isLinearBeforeReset
      ? gatesOf(biases ? add(recurrence(h), biases[1]) : recurrence(h), sizes)
      : [recurrence(h, 0, 2)];
    const [update, reset] = gatesOf(f(clipped(add(gateSums, ofGates))), 2);
    const remembered = hidden ? mul(reset, hidden) : recurrence(mul(reset, h), 2, 1);
    const candidate = g(clipped(add(remembered, ofCandidate)));
    return [add(candidate, mul(update, sub(h, candidate)))];
  };
  return { bias: biases && (isLinearBeforeReset ? biases[0] : add(...biases)), step };
}
