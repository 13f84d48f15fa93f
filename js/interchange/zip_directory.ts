// What fflate does not report of a zip archive's central directory: the CRCs, and which members are
// encrypted. The layout is that of PKWARE's APPNOTE, section 4.3.
import { fail, inMember } from './errors.js';
import { dataViewOf } from './files.js';
import { utf8Reader } from './utf8.js';

export interface DirectoryEntry {
  name: string;
  crc: number;
  isEncrypted: boolean;
}

// Each record's signature and fixed length, and the offsets of the fields that are read.
const End = { signature: 0x06054b50, bytes: 22, directory: 16 };
const Zip64Locator = { signature: 0x07064b50, bytes: 20, end: 8 };
const Zip64End = { directory: 48 };
const Entry = { signature: 0x02014b50, bytes: 46, flags: 8, crc: 16, lengths: 28, header: 42 };
const LocalHeader = { bytes: 30 };

const MAX_COMMENT_BYTES = 0xffff;
/** In place of an offset that is given in a zip64 field. */
const IN_ZIP64 = 0xffffffff;
const ZIP64_FIELD = 1;

/** The upper half of code page 437. */
const CP437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0';

/** Zip's older encoding is code page 437, but macOS writes UTF-8 without marking it as such. */
function nameOf(bytes: Uint8Array): string {
  const character = (byte: number) =>
    byte < 0x80 ? String.fromCharCode(byte) : CP437[byte - 0x80];
  return utf8Reader()(bytes) ?? Array.from(bytes, character).join('');
}

function startOfDirectory(caller: string, view: DataView): number {
  const last = view.byteLength - End.bytes;
  for (let end = last; end >= Math.max(0, last - MAX_COMMENT_BYTES); end--) {
    if (view.getUint32(end, true) !== End.signature) continue;
    const locator = end - Zip64Locator.bytes;
    if (locator < 0 || view.getUint32(locator, true) !== Zip64Locator.signature) {
      return view.getUint32(end + End.directory, true);
    }
    const zip64End = Number(view.getBigUint64(locator + Zip64Locator.end, true));
    return Number(view.getBigUint64(zip64End + Zip64End.directory, true));
  }
  fail(caller, 'the archive is truncated: the directory at its end is missing');
}

/** An extra field is an id, a length and its data. The offset is the last number in zip64's. */
function startOfHeader(view: DataView, entry: number, extra: number, extraLength: number): number {
  const header = view.getUint32(entry + Entry.header, true);
  for (let at = extra; header === IN_ZIP64 && at < extra + extraLength; ) {
    const id = view.getUint16(at, true);
    at += 4 + view.getUint16(at + 2, true);
    if (id === ZIP64_FIELD) return Number(view.getBigUint64(at - 8, true));
  }
  return header;
}

function readEntries(caller: string, file: Uint8Array): DirectoryEntry[] {
  const view = dataViewOf(file);
  const entries: DirectoryEntry[] = [];
  let at = startOfDirectory(caller, view);
  while (view.getUint32(at, true) === Entry.signature) {
    const [nameLength, extraLength, commentLength] = [0, 2, 4].map((offset) =>
      view.getUint16(at + Entry.lengths + offset, true),
    );
    const nameBytes = file.subarray(at + Entry.bytes, at + Entry.bytes + nameLength);
    const name = nameOf(nameBytes);
    // No CRC covers a name, but the member's own header repeats it.
    const header = startOfHeader(view, at, at + Entry.bytes + nameLength, extraLength);
    const isRepeated = nameBytes.every((byte, i) => file[header + LocalHeader.bytes + i] === byte);
    if (!isRepeated) {
      fail(inMember(caller, name), 'its header has another name: the archive is corrupt');
    }
    const isEncrypted = (view.getUint16(at + Entry.flags, true) & 1) !== 0;
    entries.push({ name, crc: view.getUint32(at + Entry.crc, true), isEncrypted });
    at += Entry.bytes + nameLength + extraLength + commentLength;
  }
  return entries;
}

export function readDirectory(caller: string, file: Uint8Array): DirectoryEntry[] {
  try {
    return readEntries(caller, file);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    fail(caller, 'the archive is corrupt: its directory is outside the file');
  }
}
