// Mediabunny decodes PCM itself, and hands other encodings to the browser.
import { type AudioSample, AudioSampleSink, type Input, type InputAudioTrack } from 'mediabunny';
import type { Progress } from './progress.js';
import {
  type Blocks,
  damaged,
  incomplete,
  noSound,
  SLACK_SECONDS,
  UnsupportedEncoding,
} from './sound_blocks.js';

const REPORT_SAMPLES = 2 ** 18;

export async function trackOf(input: Input): Promise<InputAudioTrack> {
  const tracks = await input.getTracks().catch(() => []);
  if (tracks.length === 0) throw damaged();
  const [track] = await input.getAudioTracks();
  if (!track) throw noSound();
  if (await track.canDecode()) return track;
  const encoding = (await track.getCodec()) ?? (await track.getInternalCodecId());
  throw new UnsupportedEncoding(`${encoding ?? 'an unknown one'}`.toUpperCase());
}

function planesOf(sample: AudioSample): Float32Array[] {
  return Array.from({ length: sample.numberOfChannels }, (_, planeIndex) => {
    const plane = new Float32Array(sample.numberOfFrames);
    sample.copyTo(plane, { planeIndex, format: 'f32-planar' });
    return plane;
  });
}

/** What lies before time zero primes the decoder, and what lies after `end` is padding. */
export async function* trackBlocks(
  track: InputAudioTrack,
  progress: Progress,
  end = Number.POSITIVE_INFINITY,
): Blocks {
  const duration = await track.computeDuration();
  const samples = new AudioSampleSink(track).samples();
  // In samples. A browser rounds each block's own time, so only the first is used.
  let position: number | undefined;
  let [seconds, unreported] = [0, 0];
  try {
    for (;;) {
      const { value: sample } = await samples.next().catch(() => Promise.reject(damaged(seconds)));
      if (!sample) break;
      const { sampleRate, numberOfFrames, timestamp } = sample;
      position ??= Math.round(timestamp * sampleRate);
      const [from, to] = [-position, Math.round(end * sampleRate) - position];
      const planes = planesOf(sample).map((all) =>
        all.subarray(Math.max(from, 0), Math.max(to, 0)),
      );
      sample.close();
      yield { planes, sampleRate };
      position += numberOfFrames;
      seconds = position / sampleRate;
      unreported += numberOfFrames;
      if (unreported < REPORT_SAMPLES) continue;
      unreported = 0;
      await progress(Math.min(seconds / duration, 1));
    }
  } finally {
    await samples.return();
  }
  const recorded = Math.min((await track.getDurationFromMetadata()) ?? duration, end);
  if (seconds < recorded - SLACK_SECONDS) throw incomplete(seconds, recorded);
}
