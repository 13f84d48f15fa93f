// Finds out from the tape whether a loss combines eigenvectors with eigenvalues. At equal
// eigenvalues, the projector v vᴴ and a matrix function v f(w) vᴴ pass the same kind of gradient
// back to `eigh`. That is enough for the projector, but the function's gradient also needs f',
// which `eigh` cannot recover. Only the tape shows which of the two was computed. The same holds
// for singular vectors and their values, and for the q and r of `qr`.
import type { DataId, Tensor } from '@tensorflow/tfjs-core';
import { isInteger } from '../dtypes.js';
import { tapeSteps } from '../tfjs/tape_steps.js';

/** In the order of `Weighting` in src/linalg/linalg.h. */
export const WEIGHTINGS = ['none', 'some', 'all', 'unknown'] as const;
export type Weighting = (typeof WEIGHTINGS)[number];

/** For the kernels that find eigenvalues or singular values, which output those are. */
const PLACE_OF_VALUES: Record<string, number> = { Eigh: 0, Eigvalsh: 0, Svdvals: 0, Svd: 1 };

/** The kernels that add or join their inputs, without scaling one by another. */
const JOINING = ['Add', 'AddN', 'Sub', 'Concat', 'Pack'];

/** Which of `vectors` have been combined with eigenvalues, singular values or `weights`. */
export function weightingOf(vectors: Tensor[], weights: Tensor[]): Weighting {
  const ofValues = new Set(weights.map(({ dataId }) => dataId));
  const ofVectors = new Set(vectors.map(({ dataId }) => dataId));
  const ofAllVectors = new Set(ofVectors);
  let weighting: Weighting = 'none';
  for (const { kernel, inputs, outputs } of tapeSteps()) {
    const hasInputIn = (set: Set<DataId>) => inputs.some(({ dataId }) => set.has(dataId));
    const meetsValues = (set: Set<DataId>) =>
      inputs.some(
        (x, i) => set.has(x.dataId) && inputs.some((y, j) => j !== i && ofValues.has(y.dataId)),
      );
    if (!JOINING.includes(kernel)) {
      if (meetsValues(ofAllVectors)) return 'all';
      if (meetsValues(ofVectors)) weighting = 'some';
    }
    if (kernel in PLACE_OF_VALUES) ofValues.add(outputs[PLACE_OF_VALUES[kernel]].dataId);
    for (const { dataId, dtype, size } of outputs) {
      if (isInteger(dtype)) continue;
      if (hasInputIn(ofValues)) ofValues.add(dataId);
      if (hasInputIn(ofVectors)) ofVectors.add(dataId);
      if (inputs.length === 1 && hasInputIn(ofAllVectors) && size === inputs[0].size)
        ofAllVectors.add(dataId);
    }
  }
  return weighting;
}
