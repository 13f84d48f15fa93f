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
}
