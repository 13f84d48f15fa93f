import type { Operator } from '../graph.js';
import type { Operators } from '../operator.js';
import { ACTIVATIONS } from './activations.js';
import { ARITHMETIC } from './arithmetic.js';
import { CONTROL_FLOW } from './control_flow.js';
import { CONVOLUTIONS } from './convolutions.js';
import { CREATION } from './creation.js';
import { INDEXING } from './indexing.js';
import { LOGIC } from './logic.js';
import { MICROSOFT } from './microsoft.js';
import { MOVEMENT } from './movement.js';
import { NORMALIZATIONS } from './normalizations.js';
import { POOLS } from './pools.js';
import { PRODUCTS } from './products.js';
import { QUANTIZED } from './quantized.js';
import { RECURRENT } from './recurrent.js';
import { REDUCTIONS } from './reductions.js';
import { RESIZING } from './resizing.js';
import { SEARCH } from './search.js';
import { SHAPES } from './shapes.js';
import { SIGNAL } from './signal.js';

export interface Domain {
  operators: Map<string, Operator>;
  /** The opsets that are implemented. A later one might change what an op means. */
  first: number;
  last: number;
}

const domainOf = (first: number, last: number, families: Operators[]): Domain => ({
  operators: new Map(families.flatMap((family) => Object.entries(family))),
  first,
  last,
});

// biome-ignore format: a list of names
const STANDARD = [
  ACTIVATIONS, ARITHMETIC, CONTROL_FLOW, CONVOLUTIONS, CREATION, INDEXING, LOGIC, MOVEMENT,
  NORMALIZATIONS, POOLS, PRODUCTS, QUANTIZED, RECURRENT, REDUCTIONS, RESIZING, SEARCH, SHAPES, SIGNAL,
];

export const DOMAINS = new Map([
  ['', domainOf(7, 26, STANDARD)],
  ['com.microsoft', domainOf(1, 1, [MICROSOFT])],
]);
