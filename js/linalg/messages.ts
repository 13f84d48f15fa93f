// Writes a call of the module as numbers: for the module itself, and for a recording.
import { util } from '@tensorflow/tfjs-core';
import { DTYPES, Tag } from '../runtime/protocol.js';
import { packType, type TensorType } from '../runtime/recording.js';
import type { Row } from './module.js';

/** An option is a number, a boolean or absent. */
export type Options = Record<string, unknown>;

/**
 * The message of bindings/extension.h. `operands` are the types of those parameters that are in
 * `inputs`, in the row's order.
 */
export function messageOf(row: Row, operands: TensorType[], inputs: Options, options: Options) {
  const message = [row.index, operands.length];
  for (const { dtype, shape } of operands)
    message.push(DTYPES.indexOf(dtype), util.sizeFromShape(shape));
  let position = 0;
  for (const parameter of row.parameters) {
    if (inputs[parameter]) message.push(Tag.tensor, position, ...packType(operands[position++]));
    else if (options[parameter] === undefined) message.push(Tag.absent);
    else message.push(Tag.number, Number(options[parameter]));
  }
  return message;
}

const packNumbers = (numbers: number[]) => [Tag.list, numbers.length, ...numbers];
const packText = (text: string) => [
  Tag.text,
  text.length,
  ...Array.from(text, (character) => character.charCodeAt(0)),
];

/** What the row in bindings/kernels/extension.cpp takes. Its texts are ASCII. */
export interface Step {
  operands: TensorType[];
  name: string;
  errorPrefix: string;
  message: number[];
  results: TensorType[];
}

export const packStep = ({ operands, name, errorPrefix, message, results }: Step): number[] => [
  Tag.tensors,
  operands.length,
  ...operands.flatMap((type, position) => [position, ...packType(type)]),
  ...packText(name),
  ...packText(errorPrefix),
  ...packNumbers(message),
  ...packNumbers(results.flatMap(packType)),
];
