// The attributes of the kernels that tfjs does not define, for those who call and differentiate them.

/** Which direction is divided by the length: `'ortho'` divides both by its root. */
export type Norm = 'backward' | 'ortho' | 'forward';

/** FFTN, IFFTN, RFFTN and IRFFTN. */
export interface FftnAttrs {
  shape?: readonly number[];
  axes?: readonly number[];
  norm?: Norm;
}

/** STFT and ISTFT. A window that is a tensor is an input instead. */
export interface StftAttrs {
  frameLength: number;
  frameStep: number;
  fftLength?: number;
  window?: string;
  center?: boolean;
  padMode?: string;
  /** For ISTFT: the signal is complex. */
  twoSided?: boolean;
}

/** Convolve, over the last `dims` axes. `range` has the first output and the count for each. */
export interface ConvolveAttrs {
  mode: string;
  method?: string;
  dims?: number;
  range?: number[];
}

/** Upfirdn and UpfirdnBackpropTaps: tap `m * down + offset - j * up` joins sample j to output m. */
export interface UpfirdnAttrs {
  up: number;
  down: number;
  offset?: number;
  length?: number;
}
