// Writes an ONNX file node by node. A value is its name in the file.
import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as Attribute,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import { sizeOf } from '../workload.js';

type Attributes = Record<string, number | number[] | string>;

const DATA_TYPES = {
  Float32Array: DataType.FLOAT,
  Int8Array: DataType.INT8,
  Uint8Array: DataType.UINT8,
  Int32Array: DataType.INT32,
  BigInt64Array: DataType.INT64,
};

function attributeOf([name, value]: [string, Attributes[string]]) {
  if (typeof value === 'number') return { name, type: Attribute.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: Attribute.STRING, s: Buffer.from(value) };
  return { name, type: Attribute.INTS, ints: value.map(BigInt) };
}

function floatsNamed(
  name: string,
  shape?: (number | string)[],
): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = shape?.map((length) => ({
    value:
      typeof length === 'string'
        ? { case: 'dimParam' as const, value: length }
        : { case: 'dimValue' as const, value: BigInt(length) },
  }));
  const value = { elemType: DataType.FLOAT, shape: dim && { dim } };
  return { name, type: { value: { case: 'tensorType', value } } };
}

export class ModelWriter {
  private readonly node: MessageInitShape<typeof NodeProtoSchema>[] = [];
  private readonly initializer: MessageInitShape<typeof TensorProtoSchema>[] = [];
  private readonly inputs: ReturnType<typeof floatsNamed>[] = [];
  private seed = 1;

  input(name: string, shape: (number | string)[]): string {
    this.inputs.push(floatsNamed(name, shape));
    return name;
  }

  ops(opType: string, input: string[], attributes: Attributes, count: number): string[] {
    const output = Array.from({ length: count }, (_, at) => `${opType}_${this.node.length}_${at}`);
    this.node.push({
      opType,
      input,
      output,
      attribute: Object.entries(attributes).map(attributeOf),
    });
    return output;
  }

  op(opType: string, input: string[], attributes: Attributes = {}): string {
    return this.ops(opType, input, attributes, 1)[0];
  }

  constant(
    values: Float32Array | Int8Array | Uint8Array | Int32Array | BigInt64Array,
    shape: number[] = [],
  ): string {
    const name = `constant_${this.initializer.length}`;
    const [dataType, rawData] = [
      DATA_TYPES[values[Symbol.toStringTag]],
      new Uint8Array(values.buffer as ArrayBuffer),
    ];
    this.initializer.push({ name, dataType, rawData, dims: shape.map(BigInt) });
    return name;
  }

  float(value: number): string {
    return this.constant(Float32Array.of(value));
  }

  ints(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt), [values.length]);
  }

  /** Uniform within ±amplitude, from Park and Miller's generator. */
  noise(shape: number[], amplitude: number): Float32Array {
    return new Float32Array(sizeOf(shape)).map(() => {
      this.seed = (this.seed * 48271) % (2 ** 31 - 1);
      return amplitude * (this.seed / 2 ** 30 - 1);
    });
  }

  weights(shape: number[], amplitude: number): string {
    return this.constant(this.noise(shape, amplitude), shape);
  }

  /** The integers, their scale and their zero point. */
  int8Weights(shape: number[], amplitude: number): string[] {
    const integers = this.constant(new Int8Array(this.noise(shape, 127)), shape);
    return [integers, this.float(amplitude / 127), this.constant(Int8Array.of(0))];
  }

  finish(...outputs: string[]): Uint8Array {
    const { node, initializer, inputs: input } = this;
    const graph = { node, initializer, input, output: outputs.map((name) => floatsNamed(name)) };
    const model = { irVersion: 8n, opsetImport: [{ version: 17n }], graph };
    return toBinary(ModelProtoSchema, create(ModelProtoSchema, model));
  }
}
