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

/** DCT: a sum of cosines times `scale`, with further factors for the values on an axis of symmetry. */
export interface DctAttrs {
  type: 1 | 2 | 3 | 4;
  axis: number;
  scale: number;
  inputEnds: number;
  outputEnds: number;
}

/** The type whose matrix is the transpose, which is also the inverse but for its factors. */
export const TRANSPOSED_DCT = { 1: 1, 2: 3, 3: 2, 4: 4 } as const;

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
