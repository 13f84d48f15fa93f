// The options of a stream, and their checks.
import type { Operand } from '../api/operands.js';
import { requireOneOf, requireWhole } from '../api/options.js';
import { describe } from '../arguments.js';
import type { Values } from '../dtypes.js';
import { defaultFftLength } from '../signal/fft_length.js';
import type { Window } from '../signal/windows.js';

/** A typed array for each tensor of a report. Complex values are interleaved. */
export type ReportValues<Name extends string = string> = Record<Name, Values>;

export interface NodeOptions<Name extends string = string> {
  /** The samples from one frame to the next. */
  frameStep: number;
  /** Without it, `process` works on steps of samples. */
  frameLength?: number;
  /** Whether `process` gets a frame's spectrum, which is the default, or its samples. */
  domain?: 'frequency' | 'time';
  /** By default the next power of two. */
  fftLength?: number;
  /** By default Hann's for spectra, and none for samples. */
  window?: Window;
  channels?: number;
  /** The rate at which `process` works. By default, that of the blocks. */
  sampleRate?: number;
  /** The first values of what `process` carries from frame to frame. */
  state?: readonly Operand[];
  /** Called for every frame, in order. The arrays are good until it returns. */
  onReport?(values: ReportValues<Name>, frame: number): void;
}

export interface StreamOptions<Name extends string = string> extends NodeOptions<Name> {
  /** The rate at which blocks come and go, which `sampleRate` needs. */
  hostRate?: number;
}

export const NODE_OPTIONS =
  'frameStep, frameLength, domain, fftLength, window, channels, sampleRate, state, onReport';

/** Web Audio is only sure to allow up to 32 channels. */
export const MAX_CHANNELS = 1024;
const MAX_LENGTH = 2 ** 20;

function requireUpTo(caller: string, name: string, value: unknown, most: number): number {
  requireWhole(caller, name, value);
  if (value > most) throw new Error(`${caller}: ${name} must be at most ${most}, not ${value}.`);
  return value;
}

function ratesOf(caller: string, { sampleRate, hostRate }: StreamOptions) {
  if (sampleRate === undefined) return { sampleRate: 1, hostRate: 1 };
  requireWhole(caller, 'sampleRate', sampleRate);
  if (hostRate === undefined)
    throw new Error(`${caller}: sampleRate needs a hostRate, which is the rate of the blocks.`);
  requireWhole(caller, 'hostRate', hostRate);
  return { sampleRate, hostRate };
}

/** An `fftLength` of 0 stands for frames of samples. */
function frameOf(caller: string, options: StreamOptions) {
  const { frameLength, frameStep, domain, fftLength, window } = options;
  if (domain !== undefined) requireOneOf(caller, 'domain', domain, ['frequency', 'time']);
  if (frameLength === undefined) {
    if (fftLength !== undefined || window !== undefined || domain === 'frequency')
      throw new Error(
        `${caller}: fftLength, window and the domain 'frequency' need a frameLength.`,
      );
    return { frameLength: frameStep, fftLength: 0, window: 'boxcar' as const };
  }
  requireUpTo(caller, 'frameLength', frameLength, MAX_LENGTH);
  requireUpTo(caller, 'frameStep', frameStep, frameLength);
  if (domain === 'time') {
    if (fftLength !== undefined) throw new Error(`${caller}: the domain 'time' has no fftLength.`);
    return { frameLength, fftLength: 0, window: window ?? 'boxcar' };
  }
  const wanted = fftLength ?? defaultFftLength(caller, frameLength);
  return {
    frameLength,
    fftLength: requireUpTo(caller, 'fftLength', wanted, MAX_LENGTH),
    window: window ?? 'hann',
  };
}

/** Checks all options but the state, and fills in the defaults. */
export function framingOf(caller: string, options: StreamOptions) {
  const { channels = 1, frameStep, onReport } = options;
  if (onReport !== undefined && typeof onReport !== 'function')
    throw new Error(`${caller}: onReport must be a function, not ${describe(onReport)}.`);
  return {
    channels: requireUpTo(caller, 'channels', channels, MAX_CHANNELS),
    frameStep: requireUpTo(caller, 'frameStep', frameStep, MAX_LENGTH),
    ...frameOf(caller, options),
    ...ratesOf(caller, options),
  };
}
