// Graph models of one op.
import * as converter from '@tensorflow/tfjs-converter';
import { ag, tf } from './backend.mjs';

ag.registerGraphOps(converter);

export const text = (value) => ({ s: Buffer.from(value).toString('base64') });
export const integers = (...values) => ({ list: { i: values.map(String) } });

/**
 * The node `out` takes `inputs`, which are fed or else are the model's weights. It also has a control
 * dependency, as exported nodes often do.
 */
export function modelOf(op, inputs, attr, { asWeights = false } = {}) {
  const names = inputs.map((_, i) => `in${i}`);
  const node = [
    ...names.map((name) => ({ name, op: asWeights ? 'Const' : 'Placeholder' })),
    { name: 'start', op: 'Placeholder' },
    { name: 'out', op, input: [...names, '^start'], attr },
  ];
  const weights = asWeights ? inputs : [];
  const model = converter.loadGraphModelSync(
    tf.io.fromMemorySync({
      modelTopology: { node, versions: { producer: 1 } },
      weightSpecs: weights.map(({ shape, dtype }, i) => ({ name: names[i], shape, dtype })),
      weightData: Uint8Array.from(
        weights.flatMap((x) => [...new Uint8Array(x.dataSync().slice().buffer)]),
      ).buffer,
    }),
  );
  const fed = asWeights ? [] : names.map((name, i) => [name, inputs[i]]);
  return { model, feed: { start: tf.scalar(7), ...Object.fromEntries(fed) } };
}

export function execute(op, inputs, attr = {}) {
  const { model, feed } = modelOf(op, inputs, attr);
  return model.execute(feed, 'out');
}
