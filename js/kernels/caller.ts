import type { DataId, TensorInfo } from '@tensorflow/tfjs-core';
import { type DType, isComplex, isList } from '../dtypes.js';
import { checked, Message } from '../runtime/message.js';
import type { KernelDescription, WasmModule } from '../runtime/module.js';
import { DTYPES, Reply, Tag } from '../runtime/protocol.js';
import type { DataStore } from '../store.js';
import { refuseComplexInRealOps } from '../tfjs/composites.js';
import { outputOf } from '../tfjs/doubles.js';
import { dtypeToRead } from '../tfjs/labels.js';
import { StringIds } from './string_ids.js';

export interface KernelRow extends Omit<KernelDescription, 'parameters'> {
  index: number;
  parameters: string[];
}

/** Hears of everything that is computed from data, or read of it. */
export interface Listener {
  /**
   * Before a call. In `message`, each handle is replaced by its tensor's position in `tensors`. What
   * it returns is called if the kernel succeeds, with the outputs unless those are plain numbers.
   */
  onCall(
    row: KernelRow,
    tensors: TensorInfo[],
    message: number[],
  ): (outputs?: TensorInfo[]) => void;
  onRead(dataId: DataId): void;
  /** Before tfjs makes a tensor of values from JavaScript. */
  onWrite(): void;
}

type Named = Record<string, unknown> | undefined;

const isTensor = (value: unknown): value is TensorInfo =>
  typeof value === 'object' && value !== null && 'dataId' in value;

/** Calls the kernels of the C++ table: one message in, one reply out. */
export class Caller {
  readonly rows = new Map<string, KernelRow>();
  readonly message: Message;
  listener: Listener | undefined;
  private readonly wasm: WasmModule;

  // The call in progress.
  private name = '';
  private comparesStrings = false;
  private named: Named;
  private length = 0;
  private inputs: TensorInfo[] = [];
  private handlePositions: number[] = [];
  private strings: StringIds | undefined;

  constructor(private readonly store: DataStore) {
    this.wasm = store.wasm;
    this.message = new Message(this.wasm);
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
      const onOutputs = this.listener?.onCall(row, this.inputs, this.portableMessage());
      this.message.reserve(
        this.name,
        checked(this.wasm, this.wasm._runKernel(row.index, this.length)),
      );
      if (this.message.numbers[0] === Reply.numbers) {
        onOutputs?.();
        return Array.from(this.message.numbers.subarray(2, 2 + this.message.numbers[1]));
      }
      const isSingle = this.message.numbers[0] === Reply.tensor;
      const outputs = this.readTensors();
      onOutputs?.(outputs);
      return isSingle ? outputs[0] : outputs;
    } finally {
      this.strings?.release();
      this.strings = undefined;
      this.named = undefined;
      this.inputs = [];
      if (this.listener) this.handlePositions = [];
    }
  }

  /** Calls a row by name, outside tfjs's engine. */
  callByName<Result>(name: string, parameters: Named): Result {
    return this.call(this.rows.get(name) as KernelRow, parameters, undefined) as Result;
  }

  /** Builds a program from a recording in two parts, and returns its number. */
  compile(head: number[], body: Float64Array): number {
    return checked(this.wasm, this.wasm.compile(this.message.write('compile', head, body)));
  }

  replay(program: number, handles: number[]): TensorInfo[] {
    const status = this.wasm._replay(program, this.message.write('compile', handles));
    this.message.reserve('compile', checked(this.wasm, status));
    return this.readTensors();
  }

  /** The time of each of a program's steps, in milliseconds. */
  profile(program: number, handles: number[]): number[] {
    const now = () => performance.now();
    const count = checked(
      this.wasm,
      this.wasm.profile(program, this.message.write('profile', handles), now),
    );
    this.message.reserve('profile', count + 1);
    return Array.from(this.message.numbers.subarray(0, count));
  }

  private portableMessage(): number[] {
    this.message.reserve(this.name, this.length);
    const message = Array.from(this.message.numbers.subarray(0, this.length));
    for (const [k, position] of this.handlePositions.entries()) message[position] = k;
    return message;
  }

  private put(value: number): void {
    this.message.reserve(this.name, this.length + 1);
    this.message.numbers[this.length++] = value;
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
    const dtype = dtypeToRead(tensor.dtype, stored.dtype);
    if (isComplex(dtype)) refuseComplexInRealOps();
    if (this.listener) this.handlePositions.push(this.length);
    if (stored.dtype === 'string') {
      this.put(this.stringIds().upload(stored));
    } else {
      this.put(this.store.handleOf(stored, dtype));
    }
    this.put(DTYPES.indexOf(dtype));
    this.put(tensor.shape.length);
    for (const extent of tensor.shape) this.put(extent);
    this.inputs.push(tensor);
  }

  private readTensors(): TensorInfo[] {
    const message = this.message.numbers;
    const count = message[1];
    const outputs: TensorInfo[] = [];
    for (let at = 2; outputs.length < count; ) {
      const handle = message[at++];
      const dtype = DTYPES[message[at++]];
      const shape: number[] = [];
      for (let rank = message[at++]; rank > 0; rank--) shape.push(message[at++]);
      outputs.push(outputOf(this.dataIdOf(handle, dtype), shape, dtype));
    }
    return outputs;
  }

  private dataIdOf(handle: number, dtype: DType): object {
    if (handle < 0) {
      const { dataId } = this.inputs[0];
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
