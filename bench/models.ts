// Whole networks with random weights, uncompiled, beside the official backend.
import type * as Keras from '@tensorflow/tfjs-layers';
import type { SymbolicTensor } from '@tensorflow/tfjs-layers';
import { noiseTensor, type Program, type Tools, type Workload } from './workload.js';

type Layer = Keras.layers.Layer;

const through = (x: SymbolicTensor | SymbolicTensor[], ...layers: Layer[]) =>
  layers.reduce((y, layer) => layer.apply(y) as SymbolicTensor, x) as SymbolicTensor;

export function recurrentNetwork({ keras: { layers, sequential } }: Tools): Program {
  const model = sequential();
  model.add(layers.gru({ units: 64, inputShape: [49, 40], recurrentInitializer: 'glorotUniform' }));
  model.add(layers.dense({ units: 12 }));
  return (x) => model.predict(x);
}

export function keywordNetwork({ keras: { layers, sequential } }: Tools): Program {
  const model = sequential();
  const addBlock = (layer: Parameters<typeof model.add>[0]) => {
    for (const next of [layer, layers.batchNormalization(), layers.reLU()]) model.add(next);
  };
  const first = { filters: 64, kernelSize: [10, 4], strides: 2, inputShape: [49, 10, 1] };
  addBlock(layers.conv2d({ ...first, padding: 'same' }));
  for (let block = 0; block < 4; block++) {
    addBlock(layers.depthwiseConv2d({ kernelSize: 3, padding: 'same' }));
    addBlock(layers.conv2d({ filters: 64, kernelSize: 1 }));
  }
  model.add(layers.globalAveragePooling2d({}));
  model.add(layers.dense({ units: 12, activation: 'softmax' }));
  return (x) => model.predict(x);
}

/** Each stage's expansion, channels, blocks and stride, from Sandler and others (2018). */
const MOBILE_NET_STAGES = [
  [1, 16, 1, 1],
  [6, 24, 2, 2],
  [6, 32, 3, 2],
  [6, 64, 4, 2],
  [6, 96, 3, 1],
  [6, 160, 3, 2],
  [6, 320, 1, 1],
];

function mobileNetV2({ keras: { input, layers, model } }: Tools): Program {
  const same = { kernelSize: 3, padding: 'same', useBias: false } as const;
  const pointwise = (filters: number) => layers.conv2d({ ...same, kernelSize: 1, filters });
  const activated = (x: SymbolicTensor, layer: Layer) =>
    through(x, layer, layers.batchNormalization(), layers.reLU({ maxValue: 6 }));
  const block = (x: SymbolicTensor, expansion: number, channels: number, strides: number) => {
    const before = x.shape[3] as number;
    const wide = expansion > 1 ? activated(x, pointwise(expansion * before)) : x;
    const filtered = activated(wide, layers.depthwiseConv2d({ ...same, strides }));
    const narrow = through(filtered, pointwise(channels), layers.batchNormalization());
    return channels === before ? through([x, narrow], layers.add()) : narrow;
  };

  const inputs = input({ shape: [224, 224, 3] });
  let x = activated(inputs, layers.conv2d({ ...same, filters: 32, strides: 2 }));
  for (const [expansion, channels, blocks, stride] of MOBILE_NET_STAGES)
    for (let i = 0; i < blocks; i++) x = block(x, expansion, channels, i === 0 ? stride : 1);
  const outputs = through(
    activated(x, pointwise(1280)),
    layers.globalAveragePooling2d({}),
    layers.dense({ units: 1000, activation: 'softmax' }),
  );
  const network = model({ inputs, outputs });
  return (image) => network.predict(image);
}

/** Eight blocks of two 3×3 convolutions, as in networks that restore pictures. */
function residualNetwork({ keras: { input, layers, model } }: Tools): Program {
  const conv = (filters: number, activation?: 'relu') =>
    layers.conv2d({ filters, activation, kernelSize: 3, padding: 'same' });
  const inputs = input({ shape: [64, 64, 3] });
  let x = through(inputs, conv(32));
  for (let block = 0; block < 8; block++)
    x = through([x, through(x, conv(32, 'relu'), conv(32))], layers.add());
  const network = model({ inputs, outputs: through(x, conv(3)) });
  return (image) => network.predict(image);
}

function whole(name: string, shape: number[], make: (tools: Tools) => Program): Workload {
  const prepare = (tools: Tools) => {
    const [predict, x] = [make(tools), noiseTensor(tools, shape)];
    return () => predict(x);
  };
  return { group: 'Whole models', name, peer: 'official', prepare };
}

/** The official backend has no `compile`, and runs it as it is. */
const compiledMobileNetV2 = (tools: Tools): Program =>
  tools.side === 'official'
    ? mobileNetV2(tools)
    : tools.ag.compile(mobileNetV2(tools), { strict: true });

export const MODELS: Workload[] = [
  whole('MobileNetV2, 224²', [1, 224, 224, 3], mobileNetV2),
  whole('MobileNetV2, 224², compiled', [1, 224, 224, 3], compiledMobileNetV2),
  whole('residual network, 64²×32', [1, 64, 64, 3], residualNetwork),
  whole('keyword network with batch norm', [1, 49, 10, 1], keywordNetwork),
  whole('GRU of 64 over 49 steps', [1, 49, 40], recurrentNetwork),
];
