// Writes recordings, in the format that bindings/recording.h describes.
import type { DType } from '../dtypes.js';
import { DTYPES } from './protocol.js';

export interface TensorType {
  dtype: DType;
  shape: number[];
}

/** A tensor that a call takes or the recording gives. `number` says where it comes from. */
export interface Use extends TensorType {
  number: number;
}

export interface SourceType {
  dtype: DType;
  size: number;
}

/** The handle of a source that is the program's next input. */
export const NEXT_INPUT = -1;

export const packType = ({ dtype, shape }: TensorType) => [
  DTYPES.indexOf(dtype),
  shape.length,
  ...shape,
];

function packList<Item>(items: Item[], pack: (item: Item) => number[]): number[] {
  return [items.length].concat(items.flatMap(pack));
}

const packUses = (uses: Use[]) => packList(uses, (use) => [use.number, ...packType(use)]);

/** The head of a recording. */
export function packSources<Source extends SourceType>(
  sources: Source[],
  handleOf: (source: Source) => number,
): number[] {
  return packList(sources, (source) => [
    DTYPES.indexOf(source.dtype),
    source.size,
    handleOf(source),
  ]);
}

/** The body of a recording, which is its calls and then its results. */
export class RecordingWriter {
  private readonly calls: number[][] = [];
  private resultCount = 0;

  /** Returns the number by which the call's first result is used. The others follow it. */
  addCall(row: number, inputs: Use[], outputs: TensorType[], message: number[]): number {
    this.calls.push(
      [row].concat(packUses(inputs), packList(outputs, packType), message.length, message),
    );
    this.resultCount += outputs.length;
    return this.resultCount - outputs.length;
  }

  finish(results: Use[]): Float64Array {
    return Float64Array.from(packList(this.calls, (call) => call).concat(packUses(results)));
  }
}

/** The number by which the source at this position is used. */
export const numberOfSource = (position: number): number => -1 - position;
