// The boxes for what a model leaves free: its lengths, and the values of inputs that are not noise.
import type { ValueInfo } from 'tfjs-backend-argand/onnx';
import type { Choices, MadeUpInput } from '../work/made_up_inputs.js';

interface Field {
  label: string;
  numbers: number[];
  /** Completes "must be". */
  rule: string;
  obeys(numbers: number[]): boolean;
}

const isLength = (number: number) => Number.isInteger(number) && number >= 0;

const RULES = {
  length: {
    rule: 'a whole number from 0 up',
    obeys: (numbers: number[]) => numbers.length === 1 && isLength(numbers[0]),
  },
  shape: {
    rule: 'whole numbers from 0 up, with commas between',
    obeys: (numbers: number[]) => numbers.every(isLength),
  },
  values: {
    rule: 'one number, or one for each element with commas between',
    obeys: (numbers: number[]) => numbers.length > 0 && !numbers.some(Number.isNaN),
  },
};

/** Adds a box to `place`, and gives the function that reads it. */
function addField(place: HTMLElement, { label, numbers, rule, obeys }: Field): () => number[] {
  const box = Object.assign(document.createElement('input'), { value: numbers.join(', ') });
  place.appendChild(document.createElement('label')).append(label, box);
  return () => {
    const given =
      box.value.trim() === ''
        ? []
        : box.value.split(',').map((part) => Number(part.trim() || 'empty'));
    if (!obeys(given)) throw new Error(`${label} must be ${rule}, not '${box.value}'.`);
    return given;
  };
}

/** Fills `place` with boxes that hold what was `tried`. Gives the function that reads them all. */
export function showFields(
  place: HTMLElement,
  declared: ValueInfo[],
  tried: MadeUpInput[],
): () => Choices {
  place.replaceChildren();
  const add = (label: string, numbers: number[], kind: keyof typeof RULES) =>
    addField(place, { label, numbers, ...RULES[kind] });

  const named = new Map<string, () => number[]>();
  const readers = declared.map(({ name, shape }, at) => {
    const { shape: lengths, values } = tried[at];
    const readersOfAxes = shape?.map((length, axis) => {
      if (typeof length === 'number') return () => [length];
      if (length === null) return add(`Axis ${axis} of ${name}`, [lengths[axis]], 'length');
      if (!named.has(length)) named.set(length, add(length, [lengths[axis]], 'length'));
      return named.get(length) as () => number[];
    }) ?? [add(`Shape of ${name}`, lengths, 'shape')];
    return { name, readersOfAxes, readValues: values && add(`Value of ${name}`, values, 'values') };
  });

  return () => {
    const choices: Choices = { shapes: new Map(), lengths: new Map(), values: new Map() };
    for (const { name, readersOfAxes, readValues } of readers) {
      choices.shapes.set(
        name,
        readersOfAxes.flatMap((read) => read()),
      );
      if (readValues) choices.values.set(name, readValues());
    }
    return choices;
  };
}
