import { isList } from '../dtypes.js';

export type Cutoff = number | ArrayLike<number>;

/** Cut-off frequencies as fractions of the Nyquist frequency, checked. */
export function normalizedCutoffs(caller: string, cutoff: Cutoff, sampleRate: number): number[] {
  if (!(sampleRate > 0 && Number.isFinite(sampleRate)))
    throw new Error(`${caller}: sampleRate must be positive, not ${sampleRate}.`);
  const given = isList(cutoff) ? Array.from(cutoff) : [cutoff];
  if (given.length === 0 || given.some((hz) => typeof hz !== 'number'))
    throw new Error(`${caller}: the cut-off must be a number, or an array of numbers.`);
  const nyquist = sampleRate / 2;
  for (const [i, hz] of given.entries()) {
    if (!(hz > 0 && hz < nyquist)) {
      throw new Error(
        `${caller}: a cut-off must be above 0 and below the Nyquist frequency of ${nyquist}, not ${hz}.`,
      );
    }
    if (hz <= given[i - 1])
      throw new Error(`${caller}: the cut-offs must be strictly increasing, not [${given}].`);
  }
  return given.map((hz) => hz / nyquist);
}
