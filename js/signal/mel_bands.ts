// The bank and the kernel call that all features of mel bands share.
import type { Tensor } from '@tensorflow/tfjs-core';
import { type Operand, withTensors } from '../api/operands.js';
import { warnOnce } from '../api/options.js';
import { activeBackend } from '../current_backend.js';
import {
  checkFillsFrame,
  featureFraming,
  runFramed,
  type StftOptions,
  withWindow,
} from './framing.js';

export interface BankOptions {
  sampleRate: number;
  /** 128 by default. */
  bands?: number;
  lowHz?: number;
  /** By default, half the sample rate. */
  highHz?: number;
  /** Slaney's scale, the default, is linear below 1 kHz. HTK's is logarithmic throughout. */
  scale?: 'slaney' | 'htk';
  /** With `'slaney'`, the default, each triangle has area 1. With `'none'`, it has height 1. */
  norm?: 'slaney' | 'none';
}

export interface MelSpectrogramOptions extends BankOptions, Partial<StftOptions> {
  /** The exponent of the magnitudes: 2 by default. */
  power?: number;
}

export const BANK = 'sampleRate, bands, lowHz, highHz, scale, norm';

/**
 * The kernel's attributes for a filterbank, and a function that warns, as librosa does, if some
 * bands are empty.
 */
export function bankOf(
  caller: string,
  options: Partial<BankOptions>,
  fftLength: number | undefined,
) {
  const { sampleRate, bands = 128, lowHz = 0, scale = 'slaney', norm = 'slaney' } = options;
  const highHz = options.highHz ?? Number(sampleRate) / 2;
  const bank = { sampleRate, fftLength, bands, lowHz, highHz, scale, norm };
  const warnIfEmpty = () => {
    const [empty] = activeBackend(caller).caller.callByName<number[]>('emptyMelBands', bank);
    if (empty === 0) return;
    warnOnce(
      `empty bands ${Object.values(bank)}`,
      `${caller}: ${empty} of the ${bands} mel bands are empty, because they cover no bin. ` +
        'Use fewer bands or a larger fftLength, and keep highHz within half the sample rate.',
    );
  };
  return { bank, warnIfEmpty };
}

export function melBands(
  caller: string,
  x: Operand,
  options: Partial<MelSpectrogramOptions>,
): Tensor {
  const framing = featureFraming(options);
  const { power = 2 } = options;
  const { bank, warnIfEmpty } = bankOf(caller, options, framing.fftLength);
  return withTensors(caller, withWindow(x, framing.window), ([signal]) => {
    const levels = runFramed(caller, 'MelSpectrogram', signal, framing, { ...bank, power });
    warnIfEmpty();
    checkFillsFrame(caller, signal, framing);
    return levels;
  });
}
