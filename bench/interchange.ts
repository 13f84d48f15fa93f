// Times the decoders: against a plain upload, and against the number of values.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type * as Core from '@tensorflow/tfjs-core';
import type * as Argand from 'tfjs-backend-argand';

type Tf = typeof Core;
type Ag = typeof Argand;

const MEGABYTES = 64;
const COUNTS = [2 ** 14, 2 ** 16, 2 ** 18, 2 ** 20];

interface ValueField {
  name: string;
  number: number;
  dtype: Argand.DType;
  wireType: WireType;
}

const VALUE_FIELDS: ValueField[] = [
  { name: 'scomplex_val', number: 9, dtype: 'complex64', wireType: WireType.Bit32 },
  { name: 'dcomplex_val', number: 12, dtype: 'complex128', wireType: WireType.Bit64 },
  { name: 'int_val', number: 7, dtype: 'int32', wireType: WireType.Varint },
];

/** The best time of each maker, in ms. They take turns, so that a busy spell hits them alike. */
function bestTimes(makers: (() => Core.Tensor)[], rounds: number): number[] {
  const best = makers.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [i, make] of makers.entries()) {
      const start = performance.now();
      const x = make();
      best[i] = Math.min(best[i], performance.now() - start);
      x.dispose();
    }
  }
  return best;
}

function benchBulk(tf: Tf, ag: Ag): void {
  const floats = new Float32Array((MEGABYTES * 2 ** 20) / 4).map((_, i) => i % 1000);
  console.log(`Decoding ${MEGABYTES} MB, against tf.tensor on a Float32Array of the same bytes`);
  for (const dtype of ['complex64', 'complex128'] as const) {
    const size = floats.byteLength / ag.dtypeInfo(dtype).bytes;
    const x = ag.tensor(floats.subarray(0, 2 * size), [size], dtype);
    const [proto, npy] = [ag.encodeTensorProto(x), ag.encodeNpy(x)];
    x.dispose();
    const [upload, ...times] = bestTimes(
      [() => tf.tensor(floats), () => ag.decodeTensorProto(proto), () => ag.decodeNpy(npy)],
      10,
    );
    for (const [i, format] of ['tensor_content', '.npy'].entries()) {
      const ratio = `${(times[i] / upload).toFixed(2)}x of ${upload.toFixed(1)} ms`;
      console.log(`  ${`${dtype} ${format}`.padEnd(28)}${times[i].toFixed(1)} ms, ${ratio}`);
    }
  }
}

/** A vector's message with `count` numbers in `field`. */
function messageOf(ag: Ag, field: ValueField, count: number, isPacked: boolean): Uint8Array {
  const { tensorflow, isComplex } = ag.dtypeInfo(field.dtype);
  const writer = new BinaryWriter().tag(1, WireType.Varint).int32(tensorflow);
  writer.tag(2, WireType.LengthDelimited).fork().tag(2, WireType.LengthDelimited).fork();
  writer.tag(1, WireType.Varint).int32(isComplex ? count / 2 : count);
  writer.join().join();
  if (isPacked) writer.tag(field.number, WireType.LengthDelimited).fork();
  for (let i = 0; i < count; i++) {
    if (!isPacked) writer.tag(field.number, field.wireType);
    if (field.wireType === WireType.Bit32) writer.float(i);
    else if (field.wireType === WireType.Bit64) writer.double(i);
    else writer.int32(i % 1000);
  }
  return (isPacked ? writer.join() : writer).finish();
}

function benchValueFields(ag: Ag): void {
  const printRow = (label: string, cells: string[]) =>
    console.log(`  ${label.padEnd(24)}${cells.map((cell) => cell.padStart(10)).join('')}`);
  console.log('Decoding *_val fields, in ns per number: level if the time is linear');
  printRow('numbers', COUNTS.map(String));
  for (const field of VALUE_FIELDS) {
    for (const isPacked of [true, false]) {
      const files = COUNTS.map((count) => messageOf(ag, field, count, isPacked));
      const decoders = files.map((file) => () => ag.decodeTensorProto(file));
      printRow(
        `${field.name} ${isPacked ? 'packed' : 'unpacked'}`,
        bestTimes(decoders, 3).map((ms, i) => ((1e6 * ms) / COUNTS[i]).toFixed(1)),
      );
    }
  }
}

export async function benchInterchange(tf: Tf, ag: Ag): Promise<void> {
  benchBulk(tf, ag);
  benchValueFields(ag);
}
