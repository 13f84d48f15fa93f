// Decodes with FFmpeg, which drops a codec's padding, and checks that no sound is missing.
import { Libav, type Reader } from './libav.js';
import { type Progress, partOf } from './progress.js';
import {
  type Block,
  type Blocks,
  damaged,
  incomplete,
  noSound,
  SLACK_SECONDS,
} from './sound_blocks.js';

/** A file, or a link of a chain. */
export interface Part {
  file: Blob;
  /** In samples. If it is given, it takes the place of FFmpeg's trimming. */
  length?: number;
}

const REPORT_PACKETS = 256;
const ID3V1_BYTES = 128;

/** An MP3 decoder's delay can hide this many samples of a file that has little padding. */
const MP3_DELAY = 529;

/** The state of the reading of one file. */
class PartReading {
  length = 0;
  sampleRate = 1;
  /** Where the packets so far end, in seconds. */
  soundEnd = Number.NaN;
  fileEnd = 0;
  hasRejected = false;

  constructor(
    private readonly reader: Reader,
    private readonly earlierSeconds: number,
  ) {}

  get seconds(): number {
    return this.length / this.sampleRate;
  }

  /** The count of recorded samples that have not come, or NaN. */
  get lacking(): number {
    return Math.round(this.reader.soundSeconds * this.sampleRate) - this.length;
  }

  damaged(): Error {
    return damaged(this.earlierSeconds + this.seconds);
  }

  add({ planes, sampleRate }: Block): void {
    // What is rejected after all of the sound may be a tag.
    if (this.hasRejected) throw this.damaged();
    this.length += planes[0].length;
    this.sampleRate = sampleRate;
  }

  checkWhole(): void {
    const { reader, earlierSeconds } = this;
    if (this.length === 0 && this.hasRejected) throw this.damaged();
    if (this.lacking > (reader.encoding === 'MP3' ? MP3_DELAY : 0))
      throw incomplete(earlierSeconds + this.seconds, earlierSeconds + reader.soundSeconds);
    if (Number.isNaN(reader.soundSeconds) && this.fileEnd < reader.seconds - SLACK_SECONDS)
      throw incomplete(this.fileEnd, reader.seconds);
  }
}

/** A file that is joined to an MP3 file shows by its own tags or header. It may follow a last tag. */
async function joinedFile(libav: Libav, rest: Blob): Promise<Blob | undefined> {
  for (const file of [rest, rest.slice(ID3V1_BYTES)]) {
    const reader = await libav.open(file);
    const isFile = reader?.sound !== undefined && (reader.hasTags || reader.soundSeconds > 0);
    reader?.close();
    if (isFile) return file;
  }
  return undefined;
}

/** Stops where another file is joined to this one, and returns that. */
async function* partBlocks(
  libav: Libav,
  { file, length }: Part,
  earlierSeconds: number,
  progress: Progress,
): AsyncGenerator<Block, { seconds: number; rest?: Blob }> {
  const reader = await libav.open(file);
  if (!reader) throw damaged();
  if (!reader.sound) throw noSound();
  reader.startDecoder(length !== undefined);
  const reading = new PartReading(reader, earlierSeconds);
  const isMp3 = reader.encoding === 'MP3';
  let rest: Blob | undefined;
  let packetCount = 0;
  for (let packet = await reader.nextPacket(); packet; packet = await reader.nextPacket()) {
    if (packet === 'unreadable') throw reading.damaged();
    if (packet.end > reading.fileEnd) reading.fileEnd = packet.end;
    if (!packet.isSound) continue;
    if (packet.start > reading.soundEnd + SLACK_SECONDS) throw reading.damaged();
    const { blocks, isRejected } = reader.decode();
    const mayBePastEnd = reading.length > 0 && (blocks.length === 0 || reading.lacking === 0);
    if (isMp3 && mayBePastEnd && !reading.hasRejected && packet.position > 0) {
      rest = await joinedFile(libav, file.slice(packet.position));
      if (rest) break;
    }
    const before = reading.seconds;
    for (const { planes, sampleRate } of blocks) {
      const room = length === undefined ? undefined : length - reading.length;
      const block = { planes: planes.map((plane) => plane.subarray(0, room)), sampleRate };
      reading.add(block);
      yield block;
    }
    reading.hasRejected ||= isRejected;
    reading.soundEnd = Math.max(packet.end, packet.start + reading.seconds - before);
    if (++packetCount % REPORT_PACKETS === 0)
      await progress(Math.max(packet.position, 0) / file.size);
  }
  reading.checkWhole();
  reader.close();
  return { seconds: reading.seconds, rest };
}

/** Each call has its own instance of the library, so that a failure leaves nothing behind. */
export async function* libavBlocks(parts: Part[], progress: Progress): Blocks {
  const libav = await Libav.load();
  const size = parts.reduce((sum, part) => sum + part.file.size, 0);
  let [end, seconds] = [0, 0];
  for (const first of parts) {
    end += first.file.size;
    for (let part: Part | undefined = first; part; ) {
      const share = partOf(progress, (end - part.file.size) / size, end / size);
      await share(0);
      const read: { seconds: number; rest?: Blob } = yield* partBlocks(libav, part, seconds, share);
      seconds += read.seconds;
      part = read.rest && { file: read.rest };
    }
  }
}
