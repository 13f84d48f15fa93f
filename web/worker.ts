// All tensor work happens here, off the page's thread.
import * as tf from '@tensorflow/tfjs-core';
import { expose } from 'comlink';
import 'tfjs-backend-argand';
import * as image from './work/image.js';
import * as model from './work/model.js';
import * as sound from './work/sound.js';
import * as speed from './work/speed.js';
import * as tensor from './work/tensor.js';

const started = tf.setBackend('wasm');

async function ready(): Promise<void> {
  if (!(await started)) throw new Error('The wasm backend did not start: the console says why.');
}

const work = { ready, ...sound, ...image, ...tensor, ...model, ...speed };
export type Work = typeof work;
expose(work);
