// Finds out from the tape whether a loss combines eigenvectors with eigenvalues. At equal
// eigenvalues, the projector v vᴴ and a matrix function v f(w) vᴴ pass the same kind of gradient
// back to `eigh`. That is enough for the projector, but the function's gradient also needs f',
// which `eigh` cannot recover. Only the tape shows which of the two was computed.
import type { DataId, Tensor } from '@tensorflow/tfjs-core';
import { isInteger } from '../dtypes.js';
import { tapeSteps } from '../tfjs/tape_steps.js';

/** In the order of `Weighting` in src/linalg/linalg.h. */
export const WEIGHTINGS = ['none', 'some', 'all'] as const;
export type Weighting = (typeof WEIGHTINGS)[number];

/** The kernels whose first output is eigenvalues or singular values. */
const FINDING_VALUES = ['Eigh', 'Eigvalsh', 'Svdvals'];

/** The kernels that add or join their inputs, without scaling one by another. */
const JOINING = ['Add', 'AddN', 'Sub', 'Concat', 'Pack'];

/** Which of the eigenvectors in `vectors` have been combined with eigenvalues. */
export function weightingOf(vectors: Tensor): Weighting {
  const ofValues = new Set<DataId>();
  const ofVectors = new Set([vectors.dataId]);
  const ofAllVectors = new Set([vectors.dataId]);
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
    if (FINDING_VALUES.includes(kernel)) ofValues.add(outputs[0].dataId);
    for (const { dataId, dtype, size } of outputs) {
      if (isInteger(dtype)) continue;
      if (hasInputIn(ofValues)) ofValues.add(dataId);
      if (hasInputIn(ofVectors)) ofVectors.add(dataId);
      if (inputs.length === 1 && hasInputIn(ofAllVectors) && size === vectors.size)
        ofAllVectors.add(dataId);
    }
  }
  return weighting;
}
