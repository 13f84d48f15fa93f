// Inputs on which an ONNX model runs, for someone who has only its file.
import * as tf from '@tensorflow/tfjs-core';
import type * as Argand from 'tfjs-backend-argand';
import type { Feeds, OnnxModel, ValueInfo } from 'tfjs-backend-argand/onnx';

/** What the user has chosen. All the rest is made up. */
export interface Choices {
  /** By the name of the input. */
  shapes: Map<string, number[]>;
  /** By the name of the length. */
  lengths: Map<string, number>;
  /** By the name of the input: one number for all its elements, or one for each. */
  values: Map<string, number[]>;
}

export interface MadeUpInput extends ValueInfo {
  shape: number[];
  /** As in `Choices`. Without them it holds noise. */
  values?: number[];
}

/** The model ran on none of the guesses. This has the likeliest one, and the cause of its failure. */
export class GuessError extends Error {
  constructor(
    message: string,
    readonly inputs: MadeUpInput[],
  ) {
    super(message);
  }
}

const SAMPLE_RATE = 16000;

/** The first suits a picture, a sentence or a frame of sound, and the next is a second of sound. */
const LENGTHS = [256, SAMPLE_RATE, 512, 224, 32, 1];

/** Larger guesses are left out, since a length that suits sound is far too much for a picture. */
const MOST_GUESSED_ELEMENTS = 2 ** 22;

/** Noise for more would take minutes to make. */
const MOST_ELEMENTS = 2 ** 26;

type Declared = NonNullable<ValueInfo['shape']>;
type AxisTest = (shape: Declared, axis: number) => boolean;

const isBatch = (length: Declared[0]) => /batch|^[nb]$/i.test(`${length}`);

/** Unless a name says so, it is the first, or the second in a state of [layers, batch, units]. */
function batchAxisOf(shape: Declared): number {
  if (shape.length === 1 || shape.some(isBatch)) return shape.findIndex(isBatch);
  const [layers, , units] = shape;
  const isState = shape.length === 3 && typeof units === 'number' && Number(layers) > 1;
  return isState ? 1 : 0;
}

/** Which free axes are long: all but the batch, or else only the last. The others have length 1. */
const LONG_AXES: AxisTest[] = [
  (shape, axis) => axis !== batchAxisOf(shape),
  (shape, axis) => !isBatch(shape[axis]) && axis > 0 && axis === shape.length - 1,
];

const sizeOf = tf.util.sizeFromShape;

export const namedLengthsOf = (inputs: ValueInfo[]): string[] => [
  ...new Set(inputs.flatMap(({ shape }) => shape ?? []).filter((each) => typeof each === 'string')),
];

function checkNames(kind: string, chosen: Iterable<string>, known: string[]): void {
  const unknown = [...chosen].find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const names = known.map((name) => `'${name}'`).join(', ') || 'none';
  throw new Error(`The model has no ${kind} '${unknown}'. It has ${names}.`);
}

/** A chosen shape also settles the lengths that it names, for the other inputs. */
function chosenLengths(inputs: ValueInfo[], { shapes, lengths }: Choices): Map<string, number> {
  const named = new Map(lengths);
  for (const { name, shape } of inputs) {
    for (const [axis, length] of shapes.get(name)?.entries() ?? []) {
      const declared = shape?.[axis];
      if (typeof declared === 'string') named.set(declared, length);
    }
  }
  return named;
}

/** 1 is a valid token, mask, count and scale. */
function usualValues({ name, dtype }: ValueInfo, shape: number[]): number[] | undefined {
  if (sizeOf(shape) === 1) return [/^sr$|sampl(e|ing)_?rate/i.test(name) ? SAMPLE_RATE : 1];
  return dtype?.startsWith('float') ? undefined : [1];
}

function guess(
  inputs: ValueInfo[],
  choices: Choices,
  long: number,
  isLong: AxisTest,
): MadeUpInput[] {
  const named = chosenLengths(inputs, choices);
  const lengthOf = (length: Declared[0], axis: number, shape: Declared): number => {
    if (typeof length === 'number') return length;
    const free = isLong(shape, axis) ? long : 1;
    if (length === null) return free;
    if (!named.has(length)) named.set(length, free);
    return named.get(length) as number;
  };
  return inputs.map((input) => {
    const shape = choices.shapes.get(input.name) ?? input.shape?.map(lengthOf) ?? [];
    return { ...input, shape, values: choices.values.get(input.name) ?? usualValues(input, shape) };
  });
}

/** The likeliest first, and none twice. */
function guessesFor(inputs: ValueInfo[], choices: Choices): MadeUpInput[][] {
  const countsSamples = namedLengthsOf(inputs).some((name) => /audio|samples|wav/i.test(name));
  const all = (countsSamples ? [SAMPLE_RATE, ...LENGTHS] : LENGTHS).flatMap((long) =>
    LONG_AXES.map((isLong) => guess(inputs, choices, long, isLong)),
  );
  const distinct = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
  const modest = distinct.filter((each) =>
    each.every(({ shape }) => sizeOf(shape) <= MOST_GUESSED_ELEMENTS),
  );
  return modest.length > 0 ? modest : distinct.slice(0, 1);
}

type Makers = Pick<typeof Argand, 'cast' | 'full' | 'tensor'>;

function feedOf(ag: Makers, { name, dtype, shape, values }: MadeUpInput): Feeds[string] {
  if (sizeOf(shape) > MOST_ELEMENTS)
    throw new Error(
      `'${name}' of shape [${shape}] is too large: the limit is ${MOST_ELEMENTS} values.`,
    );
  const type = dtype as 'float32';
  if (!values) return ag.cast(tf.randomUniform(shape, -1, 1, 'float32', 1), type);
  if (values.length === sizeOf(shape))
    // A plain number is known when compiling, so a model that branches on it is still compiled.
    return shape.length === 0 ? values[0] : ag.tensor(values, shape, type);
  if (values.length === 1) return ag.full(shape, values[0], type);
  throw new Error(`'${name}' of shape [${shape}] cannot take ${values.length} values.`);
}

/**
 * Runs the model on one guess after another, and gives the first that works. The feeds are the
 * caller's to dispose. `ag` is passed in, because the scripts load the package by its path.
 */
export function makeUpInputs(
  ag: Makers,
  model: OnnxModel,
  choices: Choices,
): { inputs: MadeUpInput[]; feeds: Feeds; outputShapes: number[][]; firstRunMs: number } {
  const names = model.inputs.map(({ name }) => name);
  checkNames('input', [...choices.shapes.keys(), ...choices.values.keys()], names);
  checkNames('named length', choices.lengths.keys(), namedLengthsOf(model.inputs));
  let failure: GuessError | undefined;
  for (const inputs of guessesFor(model.inputs, choices)) {
    try {
      let [outputShapes, firstRunMs]: [number[][], number] = [[], 0];
      const feeds = tf.tidy(() => {
        const made = Object.fromEntries(inputs.map((input) => [input.name, feedOf(ag, input)]));
        const start = performance.now();
        const outputs = model.run(made);
        firstRunMs = performance.now() - start;
        outputShapes = model.outputs.map(({ name }) => outputs[name].shape);
        return made as tf.TensorContainerObject;
      });
      return { inputs, feeds: feeds as Feeds, outputShapes, firstRunMs };
    } catch (error) {
      failure ??= new GuessError((error as Error).message, inputs);
    }
  }
  throw failure;
}
