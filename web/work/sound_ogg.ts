// Ogg files that are joined end to end make a chain. FFmpeg reads a link exactly only by itself.
import CodecParser, { type OggPage } from 'codec-parser';
import { inPieces, type Progress, partOf } from './progress.js';
import { type Blocks, damaged } from './sound_blocks.js';
import { libavBlocks, type Part } from './sound_libav.js';

const PIECE_BYTES = 2 ** 18;
const [CHECKSUM_START, CHECKSUM_END] = [22, 26];

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

/** libav.js is built without this check, and would decode a damaged page as it is. */
function isIntact({ rawData, crc32 }: OggPage): boolean {
  let crc = 0;
  for (let i = 0; i < rawData.length; i++) {
    const byte = i >= CHECKSUM_START && i < CHECKSUM_END ? 0 : rawData[i];
    crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ byte];
  }
  return crc === (crc32 | 0);
}

async function linksOf(file: Blob, progress: Progress): Promise<Part[]> {
  const links: { pages: Uint8Array[]; length?: number }[] = [];
  /** For each stream that has not ended. */
  const nextPageNumbers = new Map<number, number>();
  let [pageBytes, wasFirstPage] = [0, false];

  function add(page: OggPage): void {
    const { isFirstPage, isLastPage, pageSequenceNumber, streamSerialNumber } = page;
    const isInOrder = isFirstPage || pageSequenceNumber === nextPageNumbers.get(streamSerialNumber);
    if (!isInOrder || !isIntact(page)) throw damaged();
    // A link starts with the first pages of all its streams.
    if (isFirstPage && !wasFirstPage) links.push({ pages: [] });
    const link = links[links.length - 1];
    link.pages.push(page.rawData);
    // FFmpeg trims too much from Vorbis that has a single page of sound.
    if (isLastPage && page.codecFrames.some(({ header }) => 'vorbisSetup' in header))
      link.length = Number(page.absoluteGranulePosition);
    nextPageNumbers.set(streamSerialNumber, pageSequenceNumber + 1);
    if (isLastPage) nextPageNumbers.delete(streamSerialNumber);
    pageBytes += page.rawData.length;
    wasFirstPage = isFirstPage;
  }

  function addAll(pages: Iterator<OggPage>): void {
    try {
      for (let page = pages.next(); !page.done; page = pages.next()) add(page.value);
    } catch {
      throw damaged();
    }
  }

  const parser = new CodecParser<OggPage>('audio/ogg');
  await inPieces(file.size, PIECE_BYTES, progress, async (begin, count) =>
    addAll(parser.parseChunk(new Uint8Array(await file.slice(begin, begin + count).arrayBuffer()))),
  );
  addAll(parser.flush());
  // Some recorders never mark their last page, so only a part of a page shows a cut.
  if (links.length === 0 || (nextPageNumbers.size > 0 && pageBytes !== file.size)) throw damaged();
  return links.map(({ pages, length }) => ({
    file: new Blob(pages as Uint8Array<ArrayBuffer>[]),
    length,
  }));
}

export async function* oggBlocks(file: Blob, progress: Progress): Blocks {
  yield* libavBlocks(await linksOf(file, partOf(progress, 0, 0.2)), partOf(progress, 0.2, 1));
}
