// The options that all short-time transforms share.
import type { Tensor, Tensor1D, Tensor2D, Tensor3D, Tensor4D } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';
import { requireOneOf, requireWhole, warnOnce } from '../api/options.js';
import { precisionOf } from '../dtypes.js';
import { lengthOf, padAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { defaultFftLength } from './fft_length.js';
import { type Window, windowValues } from './windows.js';

export interface StftOptions {
  frameLength: number;
  frameStep: number;
  /** By default the next power of two. */
  fftLength?: number;
  /** The named windows are periodic. A tensor or array has `frameLength` values. */
  window?: Window;
  /** Centres frame k on sample `k * frameStep`, by padding the signal at its ends. */
  center?: boolean;
  /** What `center` pads with: the signal's mirror image, or zeros. */
  padMode?: 'reflect' | 'constant';
  /**
   * With `'start'`, a frame is zero-padded at its end. With `'center'`, the window is padded on both
   * sides to `fftLength`, and that is the frame, as in librosa and PyTorch.
   */
  windowAlign?: 'start' | 'center';
}

export const FRAMING = 'frameLength, frameStep, fftLength, window, center, padMode, windowAlign';

/**
 * The signal, and the window if it is given as values. A float64 window makes a signal of plain
 * numbers float64 too.
 */
export const withWindow = (x: Operand, window?: Window | null): Operand[] =>
  typeof window === 'object' && window !== null ? [x, window] : [x];

type Samples = Float32Array | Float64Array | readonly number[];

/**
 * The features `[..., frames, n]` of a signal. If its rank is not known, they get the type that
 * `tf.conv1d` takes, which is that for one signal or a batch.
 */
export type Features<Signal> = Signal extends Tensor1D | Samples
  ? Tensor2D
  : Signal extends Tensor2D | readonly Samples[]
    ? Tensor3D
    : Signal extends Tensor3D
      ? Tensor4D
      : Tensor2D | Tensor3D;

/** As `Features`, for one value in each frame: `[..., frames]`. */
export type Contour<Signal> = Signal extends Tensor1D | Samples
  ? Tensor1D
  : Signal extends Tensor2D | readonly Samples[]
    ? Tensor2D
    : Signal extends Tensor3D
      ? Tensor3D
      : Tensor1D | Tensor2D;

/** Where the frames of a signal lie. */
export interface FrameLayout {
  /** The samples that a frame covers. */
  span: number;
  frameStep: number;
  center: boolean;
  padMode: 'reflect' | 'constant';
}

/** The options of a transform, with librosa's defaults. */
export function featureFraming(
  options: Partial<StftOptions>,
): StftOptions & FrameLayout & { fftLength: number } {
  const frameLength = options.frameLength ?? options.fftLength ?? 2048;
  const { fftLength = frameLength, frameStep = 512, window, center = true } = options;
  const { padMode = 'constant', windowAlign = 'center' } = options;
  const span = windowAlign === 'center' ? fftLength : frameLength;
  return { frameLength, frameStep, fftLength, window, center, padMode, windowAlign, span };
}

/** As in librosa, a signal shorter than a frame gets a warning if it is padded, and else an Error. */
export function checkFillsFrame(
  caller: string,
  signal: Tensor,
  { span, center }: FrameLayout,
): void {
  if (lengthOf(signal) >= span) return;
  const message = `${caller}: the signal of ${lengthOf(signal)} samples is shorter than a frame of ${span}.`;
  if (!center) throw new Error(message);
  warnOnce(`${caller} of a short signal`, message);
}

/** Runs a kernel that takes a signal or spectrum `x`, these options, and `attrs` of its own. */
export function runFramed(
  caller: string,
  kernel: string,
  x: Operand,
  options: Partial<StftOptions>,
  attrs?: object,
): Tensor {
  const { frameStep, center, padMode } = options;
  const given = options.window ?? 'hann';
  const windowAlign = options.windowAlign ?? 'start';
  requireOneOf(caller, 'windowAlign', windowAlign, ['start', 'center']);
  return withTensors(caller, withWindow(x, given), ([signal, values]) => {
    let { frameLength, fftLength } = options;
    let window = typeof given === 'string' ? given : values;
    if (windowAlign === 'center' && fftLength !== frameLength) {
      requireWhole(caller, 'frameLength', frameLength);
      fftLength ??= defaultFftLength(caller, frameLength);
      requireWhole(caller, 'fftLength, around a centred window,', fftLength, frameLength);
      const spare = fftLength - frameLength;
      const unpadded = windowValues(caller, window, frameLength, precisionOf(signal.dtype));
      window = padAxis(unpadded, 0, Math.floor(spare / 2), Math.ceil(spare / 2));
      frameLength = fftLength;
    }
    const all = { frameLength, frameStep, fftLength, center, padMode, ...attrs };
    return typeof window === 'string'
      ? run(kernel, { x: signal }, { ...all, window })
      : run(kernel, { x: signal, window }, all);
  });
}
