// Writing a signature is a third of a small call, and most calls have that of the one before.
import { Tensor } from '@tensorflow/tfjs-core';
import { type Arguments, argumentsOf } from './structure.js';
import type { Snapshot } from './typed_arrays.js';

type TensorType = Pick<Tensor, 'dtype' | 'shape'>;

/** Whether the values are tensors of these types, and none is given twice. */
function haveTypes(values: unknown[], types: TensorType[]): values is Tensor[] {
  if (values.length !== types.length) return false;
  for (let at = 0; at < types.length; at++) {
    const [x, { dtype, shape }] = [values[at], types[at]];
    if (!(x instanceof Tensor) || x.dtype !== dtype || x.shape.length !== shape.length)
      return false;
    for (let axis = 0; axis < shape.length; axis++) if (x.shape[axis] !== shape[axis]) return false;
    if (values.indexOf(x) < at) return false;
  }
  return true;
}

/** Remembers the signature of the latest call whose arguments were only tensors. */
export class SignatureMemo {
  private latest: { types: TensorType[]; signature: string } | undefined;

  argumentsOf(values: unknown[], earlier?: Snapshot[]): Arguments {
    const { latest } = this;
    if (latest && haveTypes(values, latest.types))
      return {
        values,
        signature: latest.signature,
        tensors: values,
        optimizers: [],
        snapshots: [],
      };
    const args = argumentsOf(values, earlier);
    const types = args.tensors.map(({ dtype, shape }) => ({ dtype, shape }));
    if (haveTypes(values, types)) this.latest = { types, signature: args.signature };
    return args;
  }
}
