// What the readers of sound files have in common.

/** A run of decoded samples, with one plane for each channel. */
export interface Block {
  planes: Float32Array[];
  sampleRate: number;
}

export type Blocks = AsyncGenerator<Block, void>;

/** Containers round their times, and some count the codec's padding in them. */
export const SLACK_SECONDS = 0.1;

const timeText = (seconds: number) => `${Number(seconds.toFixed(3))} s`;

export const noSound = () => new Error('it holds no sound.');

export const damaged = (seconds?: number) =>
  new Error(`it is damaged${seconds === undefined ? ' or cut off' : ` at ${timeText(seconds)}`}.`);

export const incomplete = (seconds: number, recordedSeconds: number) =>
  new Error(
    `it is cut off or damaged: it holds ${timeText(seconds)} of its ${timeText(recordedSeconds)}.`,
  );

export const mixedRates = (...rates: [number, number]) =>
  new Error(`its parts differ in sample rate: ${Math.min(...rates)} and ${Math.max(...rates)} Hz.`);

export class UnsupportedEncoding extends Error {
  constructor(encoding: string) {
    super(`its encoding, ${encoding}, cannot be decoded. Save it as plain PCM or float.`);
  }
}
