// A strict program on the packed types. install.test.mjs compiles it; nothing runs it.
import * as tf from '@tensorflow/tfjs-core';
import * as ag from 'tfjs-backend-argand';
import * as linalg from 'tfjs-backend-argand/linalg';
import { loadOnnx, type OnnxModel } from 'tfjs-backend-argand/onnx';

const double = ag.tensor(new Float64Array([1, 2]));
export const values: Float64Array = double.dataSync();
export const chained: Promise<Float64Array> = double.mul(0.1).sqrt().data();
export const made: Float64Array = ag.cast(tf.ones([2]), 'complex128').dataSync();

const spectrum = ag.fft(double);
export const bins: Float64Array | undefined =
  spectrum.dtype === 'complex128' ? spectrum.dataSync<'complex128'>() : undefined;

const axes = [0, 1] as const;
ag.fftshift(ag.fftn(tf.ones([2, 2]), { axes, shape: axes }), axes);
ag.variance(ag.zeros(axes, 'float64'), { axis: axes });
tf.add(double, ag.tensor(new Int16Array(2)));
export const spectra: tf.Tensor[] = [tf.ones([2])].map(ag.fft);

const weight = tf.variable(tf.scalar(1));
tf.train.sgd(0.1).minimize(() => ag.abs(weight));
tf.train.sgd(0.1).minimize(() => ag.abs(ag.mul(tf.sum(weight), { re: 0, im: 1 })));

// @ts-expect-error: the values of a double are not float32
export const narrow: Float32Array = double.dataSync();
// @ts-expect-error: options are an object
ag.convolve(double, double, 'same');

// @ts-expect-error: the length is an option
ag.fft(double, 8);
// @ts-expect-error: there is no such option
ag.fft(double, { length: 8 });
// @ts-expect-error: it rounds to whole numbers only
ag.round(double, 2);

export const generalised: tf.Tensor = linalg.eigh(tf.eye(2), tf.eye(2))[1];
export const eigenvalues: tf.Tensor[] = [tf.eye(2)].map(linalg.eigvalsh);
export const inverses: tf.Tensor[] = [tf.eye(2)].map(linalg.pinv);
export const truncated: tf.Tensor = linalg.lstsq(tf.eye(2), [1, 2], { rcond: 0.1 });
export const singular: tf.Tensor = linalg.svd(tf.eye(2), { fullMatrices: false })[1];
// @ts-expect-error: there are two modes
linalg.qr(tf.eye(2), { mode: 'r' });

export const [{ total }, [doubled]]: [{ total: tf.Tensor }, [tf.Tensor]] = ag.scan(
  (carry, [x, gain]) => [{ total: ag.add(carry.total, x) }, [ag.mul(x, gain)]],
  { total: tf.scalar(0) },
  [tf.tensor1d([1, 2]), tf.tensor1d([2, 2])],
);
export const sums: tf.Tensor = ag.scan((sum, x) => [tf.add(sum, x), sum], tf.scalar(0), double)[1];
// @ts-expect-error: the step must give the carry back
ag.scan((_, x) => [{ other: x }, x], { total: tf.scalar(0) }, double);
export const times: ag.StepTime[] = ag.compile((x: tf.Tensor) => tf.neg(x)).profile(double);

const gate = (spectrum: tf.Tensor, gain: tf.Tensor) => [ag.mul(spectrum, gain), gain];
const framing = { frameLength: 512, frameStep: 128, state: [tf.ones([1])] };
ag.createStream(gate, framing).setState(0, new Float32Array(1));
export const node: Promise<AudioWorkletNode> = ag.createAudioNode(
  new AudioContext(),
  gate,
  framing,
);

const taps = tf.zeros<tf.Rank.R3>([3, 40, 8]);
const bands = { sampleRate: 16000, bands: 40 };
const listen = (x: tf.Tensor2D, gain: tf.Scalar) => {
  const features: tf.Tensor3D = tf.conv1d(ag.melSpectrogram(x, bands), taps, 1, 'same');
  return { report: { level: tf.max(features) }, state: [gain] };
};
ag.createStream(listen, { ...framing, onReport: ({ level }, frame) => level[0] + frame });
// @ts-expect-error: the function reports no pitch
ag.createStream(listen, { ...framing, onReport: ({ pitch }) => pitch });
// @ts-expect-error: a node's blocks are at its context's rate
ag.createAudioNode(new AudioContext(), listen, { ...framing, hostRate: 48000 });
export const frames: tf.Tensor2D = ag.mfcc(new Float32Array(4096), bands);
tf.conv1d(ag.powerToDb(ag.melSpectrogram(tf.zeros([4096]), bands)), taps, 1, 'same');
export const classes: tf.Tensor2D = ag.chroma(new Float32Array(4096), { sampleRate: 16000 });
export const onsets: tf.Tensor2D = ag.onsetStrength(tf.zeros<tf.Rank.R2>([2, 4096]), bands);
export const pitches: tf.Tensor1D = ag.yin([0, 1], { sampleRate: 16000, lowHz: 80, highHz: 900 });
export const parts: [tf.Tensor2D, tf.Tensor2D] = ag.hpss(frames, { margin: [1, 2] });
export const decibels: tf.Tensor[] = [tf.ones([2])].map(ag.powerToDb);

const model: OnnxModel = loadOnnx(new ArrayBuffer(8), {
  externalData: { data: new Uint8Array(4) },
});
export const speech: tf.Tensor = model.run({ input: double, state: [[0]], sr: 16000 }).output;
export const names: string[] = model.inputs.map(({ name }) => name);
// @ts-expect-error: it takes bytes, not a path
loadOnnx('model.onnx');
