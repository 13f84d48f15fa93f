// Zip archives through fflate, with a limit on size and a check of each member's CRC.
import { strToU8, type UnzipFileInfo, unzipSync, ZipPassThrough, zipSync } from 'fflate';
import { fail, inMember } from './errors.js';
import { dataViewOf } from './files.js';
import { utf8Reader } from './utf8.js';

export interface Member {
  name: string;
  bytes: Uint8Array;
}

const STORED = 0;
const DEFLATED = 8;
const MAX_NAME_BYTES = 0xffff;

/** The upper half of code page 437. */
const CP437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0';

/** Zip's older encoding is code page 437, but macOS writes UTF-8 without marking it as such. */
function filenameDecoder(bytes: Uint8Array): string {
  const character = (byte: number) =>
    byte < 0x80 ? String.fromCharCode(byte) : CP437[byte - 0x80];
  return utf8Reader()(bytes) ?? Array.from(bytes, character).join('');
}

/** fflate exports its CRC-32 only as a part of this stream. */
function crc32(bytes: Uint8Array): number {
  const stream = new ZipPassThrough('');
  stream.ondata = () => {};
  stream.push(bytes, true);
  return stream.crc >>> 0;
}

/** What the directory says of each member. Nothing is inflated. */
function listMembers(caller: string, file: Uint8Array): UnzipFileInfo[] {
  const listed: UnzipFileInfo[] = [];
  const filter = (info: UnzipFileInfo) => {
    listed.push(info);
    return false;
  };
  try {
    unzipSync(file, { filter, filenameDecoder });
  } catch {
    fail(caller, 'the archive is truncated or corrupt: its directory cannot be read');
  }
  return listed;
}

function checkListing(caller: string, listed: UnzipFileInfo[], maxBytes: number): void {
  const names = new Set<string>();
  let total = 0;
  for (const { name, compression, size, originalSize } of listed) {
    const where = inMember(caller, name);
    if (compression !== STORED && compression !== DEFLATED) {
      fail(where, `compression method ${compression} is not supported, only deflate`);
    }
    if (names.has(name)) fail(where, 'an earlier member has the same name');
    names.add(name);
    total += compression === STORED ? size : originalSize;
    if (total > maxBytes) {
      fail(
        where,
        `the archive is too large: it unpacks to ${total} bytes or more, and the limit is ${maxBytes}`,
      );
    }
  }
}

function inflateMembers(caller: string, file: Uint8Array): Record<string, Uint8Array> {
  let current = '';
  const filter = ({ name }: UnzipFileInfo) => {
    current = name;
    return true;
  };
  try {
    return unzipSync(file, { filter, filenameDecoder });
  } catch (error) {
    fail(inMember(caller, current), `it is corrupt or encrypted: ${(error as Error).message}`);
  }
}

/**
 * fflate neither checks nor reports the CRCs that the directory records. So each member's own CRC is
 * computed, and must occur in `tail`, the end of the file that holds the directory.
 */
function checkCrcs(caller: string, members: Member[], tail: Uint8Array): void {
  const unmatched = new Map(members.map(({ name, bytes }) => [crc32(bytes), name]));
  const view = dataViewOf(tail);
  for (let at = tail.length - 4; at >= 0 && unmatched.size > 0; at--) {
    unmatched.delete(view.getUint32(at, true));
  }
  for (const name of unmatched.values()) {
    fail(inMember(caller, name), 'it is corrupt or encrypted: the CRC is wrong');
  }
}

/**
 * The members, in the archive's order. fflate inflates each into a buffer of its declared size and
 * no further, so `maxBytes` also holds for an archive that lies, which then fails its CRC.
 */
export function unzip(caller: string, file: Uint8Array, maxBytes: number): Member[] {
  const listed = listMembers(caller, file);
  checkListing(caller, listed, maxBytes);
  const inflated = inflateMembers(caller, file);
  const members = listed.map(({ name }) => ({ name, bytes: inflated[name] }));
  // The directory comes after the data of all members.
  const dataBytes = listed.reduce((total, { size }) => total + size, 0);
  checkCrcs(caller, members, file.subarray(dataBytes));
  return members;
}

export function zip(caller: string, members: Member[], compress: boolean): Uint8Array<ArrayBuffer> {
  for (const { name } of members) {
    // Python cuts a name at a zero, and half a surrogate pair has no UTF-8.
    if (/[\0\p{Surrogate}]/u.test(name) || strToU8(name).length > MAX_NAME_BYTES) {
      fail(inMember(caller, name), 'a zip archive cannot hold this name');
    }
  }
  const files = Object.fromEntries(members.map(({ name, bytes }) => [name, bytes]));
  // NumPy writes this date too, so that equal arrays give equal files.
  return zipSync(files, { level: compress ? 6 : 0, mtime: new Date(1980, 0, 1) });
}
