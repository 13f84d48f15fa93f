import type { TensorInfo } from '@tensorflow/tfjs-core';
import type { HostCall } from './host_call.js';

interface DrawAttrs {
  canvas?: HTMLCanvasElement;
  options?: {
    imageOptions?: { alpha?: number };
    contextOptions?: { contextType?: string; contextAttributes?: CanvasRenderingContext2DSettings };
  };
}

/** Paints a grey, RGB or RGBA image. It has no output: tfjs would never dispose of one. */
export function draw(call: HostCall): TensorInfo[] {
  const { shape, dtype, values } = call.input('image', ['float32', 'int32']);
  const [height, width, depth = 1] = shape;
  if (![2, 3].includes(shape.length) || ![1, 3, 4].includes(depth) || values.length === 0) {
    call.fail(`image must have pixels of 1, 3 or 4 channels but has shape [${shape}]`);
  }
  const { canvas, options } = call.attrs as DrawAttrs;
  const alpha = options?.imageOptions?.alpha ?? 1;
  if (!(alpha >= 0 && alpha <= 1)) call.fail(`alpha must be in [0, 1], not ${alpha}`);
  const { contextType = '2d', contextAttributes } = options?.contextOptions ?? {};
  if (contextType !== '2d') call.fail(`contextType must be '2d', not '${contextType}'`);

  const brightest = dtype === 'float32' ? 1 : 255;
  const stray = values.find((value) => value < 0 || value > brightest);
  if (stray !== undefined) {
    call.fail(`${dtype} values must be in the range [0 - ${brightest}], but one is ${stray}`);
  }
  const context = canvas?.getContext?.('2d', contextAttributes);
  if (!canvas || !context) return call.fail("canvas must be able to give a '2d' context");

  const pixels = context.createImageData(width, height);
  pixels.data.fill(Math.round(255 * alpha));
  for (let pixel = 0; pixel < height * width; pixel++) {
    for (let channel = 0; channel < Math.max(depth, 3); channel++) {
      const value = values[pixel * depth + (channel % depth)];
      pixels.data[4 * pixel + channel] = Math.round(value * (255 / brightest));
    }
  }
  canvas.width = width;
  canvas.height = height;
  context.putImageData(pixels, 0, 0);
  return [];
}
