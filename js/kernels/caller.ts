import type { TensorInfo } from '@tensorflow/tfjs-core';
import { type DType, isList } from '../dtypes.js';
import type { KernelDescription, WasmModule } from '../runtime/module.js';
import { DTYPES, Reply, Tag } from '../runtime/protocol.js';
import type { DataStore } from '../store.js';
import { outputOf } from '../tfjs/doubles.js';
import { dtypeToRead } from '../tfjs/labels.js';
import { StringIds } from './string_ids.js';

export interface KernelRow extends Omit<KernelDescription, 'parameters'> {
  index: number;
  parameters: string[];
}

type Named = Record<string, unknown> | undefined;

const isTensor = (value: unknown): value is TensorInfo =>
  typeof value === 'object' && value !== null && 'dataId' in value;

/** Calls the kernels of the C++ table: one message in, one reply out. */
export class Caller {
  readonly rows = new Map<string, KernelRow>();
  private readonly wasm: WasmModule;
  private message: Float64Array = new Float64Array(0);

  // The call in progress.
  private name = '';
  private comparesStrings = false;
  private named: Named;
  private length = 0;
  private inputs: TensorInfo[] = [];
  private strings: StringIds | undefined;

  constructor(private readonly store: DataStore) {
    this.wasm = store.wasm;
    const table: KernelDescription[] = JSON.parse(this.wasm.kernelTable());
    for (const [index, row] of table.entries()) {
      this.rows.set(row.name, { ...row, index, parameters: row.parameters.split(' ') });
    }
  }

  call(row: KernelRow, inputs: Named, attrs: Named): TensorInfo | TensorInfo[] | number[] {
    this.name = row.name;
    this.comparesStrings = row.comparesStrings === true;
    this.named = inputs;
    this.length = 0;
    try {
      for (const parameter of row.parameters) {
        if (parameter === 'tensors') this.putTensors(Object.values(inputs ?? {}));
        else this.putArgument(inputs?.[parameter] ?? attrs?.[parameter]);
      }
      const replyLength = this.wasm.run(row.index, this.length);
      if (replyLength < 0) throw new Error(this.wasm.error());
      this.reserve(replyLength);
      return this.readReply();
    } finally {
      this.strings?.release();
      this.strings = undefined;
      this.named = undefined;
      this.inputs = [];
    }
  }

  /** Calls a row by name, outside tfjs's engine. */
  callByName<Result>(name: string, parameters: Named): Result {
    return this.call(this.rows.get(name) as KernelRow, parameters, undefined) as Result;
  }

  /** Makes the message this long. Growth of the heap detaches the view, which then has length 0. */
  private reserve(length: number): void {
    if (length <= this.message.length) return;
    const message = this.wasm.message(2 * length + 256);
    if (!message) throw new Error(`${this.name}: out of memory for its arguments.`);
    this.message = message;
  }

  private put(value: number): void {
    this.reserve(this.length + 1);
    this.message[this.length++] = value;
  }

  private putArgument(value: unknown): void {
    if (value === undefined || value === null) {
      this.put(Tag.absent);
    } else if (isTensor(value)) {
      this.put(Tag.tensor);
      this.putTensor(value);
    } else if (typeof value === 'number' || typeof value === 'boolean') {
      this.put(Tag.number);
      this.put(Number(value));
    } else if (typeof value === 'string') {
      this.putText(value);
    } else if (!isList(value)) {
      this.put(Tag.other);
    } else if (isTensor(value[0])) {
      this.putTensors(Array.from(value));
    } else if (typeof value[0] === 'string') {
      this.putText(Array.from(value).join(' '));
    } else {
      const numbers = isList(value[0]) ? Array.from(value).flat() : value;
      this.put(Tag.list);
      this.put(numbers.length);
      for (let i = 0; i < numbers.length; i++) this.put(Number(numbers[i]));
    }
  }

  private putText(text: string): void {
    this.put(Tag.text);
    this.put(text.length);
    for (let i = 0; i < text.length; i++) this.put(text.charCodeAt(i));
  }

  private putTensors(list: unknown[]): void {
    if (!list.every(isTensor)) throw new Error(`${this.name}: every input must be a tensor.`);
    this.put(Tag.tensors);
    this.put(list.length);
    for (const tensor of list) this.putTensor(tensor);
  }

  private putTensor(tensor: TensorInfo): void {
    const stored = this.store.find(tensor.dataId, this.name);
    if (stored.dtype === 'string') {
      this.put(this.stringIds().upload(stored));
    } else {
      this.put(this.store.handleOf(stored));
    }
    this.put(DTYPES.indexOf(dtypeToRead(tensor.dtype, stored.dtype)));
    this.put(tensor.shape.length);
    for (const extent of tensor.shape) this.put(extent);
    this.inputs.push(tensor);
  }

  private readReply(): TensorInfo | TensorInfo[] | number[] {
    const { message } = this;
    const kind = message[0];
    const count = message[1];
    if (kind === Reply.numbers) return Array.from(message.subarray(2, 2 + count));
    const outputs: TensorInfo[] = [];
    for (let at = 2; outputs.length < count; ) {
      const handle = message[at++];
      const dtype = DTYPES[message[at++]];
      const shape: number[] = [];
      for (let rank = message[at++]; rank > 0; rank--) shape.push(message[at++]);
      outputs.push(outputOf(this.dataIdOf(handle, dtype), shape, dtype));
    }
    return kind === Reply.tensor ? outputs[0] : outputs;
  }

  private dataIdOf(handle: number, dtype: DType): object {
    if (handle < 0) {
      const { dataId } = this.inputs[-1 - handle];
      this.store.retain(dataId);
      return dataId;
    }
    if (dtype !== 'string') return this.store.add({ dtype, refCount: 1, handle });
    return this.store.add({
      dtype,
      refCount: 1,
      values: this.stringIds().download(handle),
    });
  }

  private stringIds(): StringIds {
    this.strings ??= new StringIds(this.store, this.comparesStrings ? this.allStrings() : []);
    return this.strings;
  }

  private allStrings(): Uint8Array[] {
    return Object.values(this.named ?? {})
      .filter(isTensor)
      .map(({ dataId }) => this.store.find(dataId, this.name))
      .flatMap(({ dtype, values }) => (dtype === 'string' ? (values as Uint8Array[]) : []));
  }
}
