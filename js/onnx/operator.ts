// How the files of ops/ declare an operator.
import { type ElementType, elementTypeOf } from './element_types.js';
import { refuse } from './errors.js';
import type { Attribute, AttributeKind, Context, Graph, Operator, Traits } from './graph.js';
import type { Value } from './value.js';

export type Operators = Record<string, Operator>;

type Operand<Word> = Word extends `...${string}`
  ? Value[]
  : [Word extends `${string}?` ? Value | undefined : Value];

type Operands<Words> = Words extends `${infer First} ${infer Rest}`
  ? [...Operand<First>, ...Operands<Rest>]
  : Operand<Words>;

export type AttributesOf<Declared> = {
  [Name in keyof Declared]: Declared[Name] extends Attribute<infer T> ? T : never;
};

/**
 * `inputs` has a word for each input. `bias?` is optional, `...terms` takes all the rest, and the
 * values of `#shape` are read. A node with any other input or attribute is refused at load.
 */
export function operator<Words extends string, Declared extends Operator['attributes']>(
  inputs: Words,
  attributes: Declared,
  run: (
    inputs: Operands<Words>,
    attributes: AttributesOf<Declared>,
    context: Context,
  ) => ReturnType<Operator['run']>,
  traits: Traits = {},
): Operator {
  const parameters = inputs.split(' ').map((word) => ({
    name: word.replace(/\W/g, ''),
    isOptional: word.endsWith('?'),
    isRead: word.startsWith('#'),
  }));
  const isVariadic = inputs.includes('...');
  return { ...traits, parameters, isVariadic, attributes, run: run as unknown as Operator['run'] };
}

interface Kinds {
  int: number;
  float: number;
  string: string;
  ints: number[];
  floats: number[];
  strings: string[];
  tensor: Value;
  graph: Graph;
}

export function optional<Kind extends AttributeKind>(
  kind: Kind,
): Attribute<Kinds[Kind] | undefined> {
  return { kind, parse: (given) => given as Kinds[Kind] | undefined };
}

export function required<Kind extends AttributeKind>(kind: Kind): Attribute<Kinds[Kind]> {
  return { kind, parse: (given) => (given as Kinds[Kind] | undefined) ?? refuse('it is missing') };
}

/** Applies `parse` to the value, to check it or to work out what the op needs of it. */
export function refined<T, U>(attribute: Attribute<T>, parse: (value: T) => U): Attribute<U> {
  return { kind: attribute.kind, parse: (given) => parse(attribute.parse(given)) };
}

export const int = (fallback: number) => refined(optional('int'), (value) => value ?? fallback);

export const float = (fallback: number) => refined(optional('float'), (value) => value ?? fallback);

export const flag = (fallback = false) => refined(int(Number(fallback)), (value) => value !== 0);

/** One of these values. The first is the default. */
export function choice<const T extends string | number>(...values: T[]): Attribute<T> {
  const parse = (given: unknown = values[0]) =>
    values.find((value) => value === given) ??
    refuse(`${given} is not supported, only ${values.join(', ')}`);
  return { kind: typeof values[0] === 'string' ? 'string' : 'int', parse };
}

/** An element type by its number, of which 0 stands for none. */
export const elementType: Attribute<ElementType | undefined> = refined(int(0), (code) =>
  code === 0 ? undefined : elementTypeOf(code),
);

export const positive = (attribute: Attribute<number>) =>
  refined(attribute, (value) => (value > 0 ? value : refuse(`it must be positive, not ${value}`)));
