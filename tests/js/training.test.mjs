import assert from 'node:assert/strict';
import { test } from 'node:test';
import { initializers, layers, sequential } from '@tensorflow/tfjs-layers';
import { tf } from './support/backend.mjs';
import { seeded } from './support/random.mjs';

test('model.fit teaches a convolutional network to tell rows from columns', async () => {
  const random = seeded(1);
  const labels = Array.from({ length: 64 }, (_, i) => i % 2);
  const pixels = labels.flatMap((isColumn) => {
    const line = random.integer(0, 11);
    return random
      .values(144)
      .map((noise, i) => 0.2 * noise + Number((isColumn ? i % 12 : Math.floor(i / 12)) === line));
  });
  const start = (seed) => initializers.glorotUniform({ seed });
  const model = sequential({
    layers: [
      layers.conv2d({
        inputShape: [12, 12, 1],
        filters: 12,
        kernelSize: 3,
        padding: 'same',
        activation: 'relu',
        kernelInitializer: start(1),
      }),
      layers.batchNormalization(),
      layers.depthwiseConv2d({ kernelSize: 3, padding: 'same', depthwiseInitializer: start(2) }),
      layers.maxPooling2d({ poolSize: 2 }),
      layers.conv2d({
        filters: 12,
        kernelSize: 3,
        strides: 2,
        activation: 'relu',
        kernelInitializer: start(3),
      }),
      layers.averagePooling2d({ poolSize: 2 }),
      layers.flatten(),
      layers.dense({ units: 2, activation: 'softmax', kernelInitializer: start(4) }),
    ],
  });
  model.compile({ optimizer: tf.train.adam(0.01), loss: 'sparseCategoricalCrossentropy' });
  const { history } = await model.fit(tf.tensor(pixels, [64, 12, 12, 1]), tf.tensor(labels), {
    epochs: 20,
    shuffle: false,
    verbose: 0,
  });
  assert(history.loss.at(-1) < history.loss[0] / 10, `${history.loss}`);
});
