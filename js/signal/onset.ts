import { tidy } from '@tensorflow/tfjs-core';
import { diff } from '../api/arrays.js';
import { type Operand, withTensors } from '../api/operands.js';
import { checked } from '../arguments.js';
import { padAxis, sliceAxis } from '../kernels/movement.js';
import { run } from '../tfjs/engine.js';
import { finiteLevels } from './checks.js';
import { type Contour, FRAMING, featureFraming } from './framing.js';
import { powerToDb } from './mel.js';
import { BANK, type MelSpectrogramOptions, melBands } from './mel_bands.js';

/**
 * From real `[..., samples]` to `[..., frames]`: by how many decibels the mel bands rise from the
 * frame before, on average. A fall counts as 0.
 */
export const onsetStrength = /* @__PURE__ */ checked(
  `onsetStrength(x, {${BANK}, power, ${FRAMING}})`,
  <Signal extends Operand>(x: Signal, options: MelSpectrogramOptions) =>
    withTensors('onsetStrength', [], () => {
      // Each step frees the one before it, since a spectrogram can be large.
      const levels = () =>
        tidy(() => finiteLevels('onsetStrength', melBands('onsetStrength', x, options)));
      const decibels = tidy(() => powerToDb(levels()));
      const rises = tidy(() => run('Relu', { x: diff(decibels, { axis: -2 }) }));
      // A centred frame meets an onset half a frame early, so its rise is reported that much later.
      const { span, frameStep, center } = featureFraming(options);
      const delay = center ? Math.floor(span / (2 * frameStep)) : 0;
      const delayed = padAxis(run('Mean', { x: rises }, { axis: -1 }), -1, 1 + delay, 0);
      return sliceAxis(delayed, -1, 0, decibels.shape[decibels.rank - 2]);
    }) as Contour<Signal>,
);
