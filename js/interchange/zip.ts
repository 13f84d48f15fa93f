// Zip archives through fflate, with the limit on size and the checks that it does not make.
import { strToU8, type UnzipFileInfo, unzipSync, ZipPassThrough, zipSync } from 'fflate';
import { fail, inMember } from './errors.js';
import { type DirectoryEntry, readDirectory } from './zip_directory.js';

export interface Member {
  name: string;
  bytes: Uint8Array;
}

const STORED = 0;
const DEFLATED = 8;
const MAX_NAME_BYTES = 0xffff;

/** fflate exports its CRC-32 only as a part of this stream. */
function crc32(bytes: Uint8Array): number {
  const stream = new ZipPassThrough('');
  stream.ondata = () => {};
  stream.push(bytes, true);
  return stream.crc >>> 0;
}

/** What fflate knows of each of the directory's entries. Nothing is inflated. */
function listMembers(caller: string, file: Uint8Array, entries: DirectoryEntry[]): UnzipFileInfo[] {
  const listed: UnzipFileInfo[] = [];
  const filter = (info: UnzipFileInfo) => {
    listed.push(info);
    return false;
  };
  try {
    unzipSync(file, { filter });
  } catch {
    const entry = entries[listed.length];
    if (!entry) fail(caller, 'the archive is corrupt: its directory lacks a member');
    fail(
      inMember(caller, entry.name),
      'its size or position is impossible: the archive is corrupt',
    );
  }
  if (listed.length !== entries.length) {
    fail(caller, 'the archive is corrupt: its directory miscounts the members');
  }
  return listed;
}

/**
 * The members, in the archive's order. fflate inflates each into a buffer of its declared size and
 * no further, so `maxBytes` also holds for an archive that lies, which then fails its CRC.
 */
export function unzip(caller: string, file: Uint8Array, maxBytes: number): Member[] {
  const entries = readDirectory(caller, file);
  const where = (index: number) => inMember(caller, entries[index].name);
  const listed = listMembers(caller, file, entries);
  const names = new Set<string>();
  let total = 0;
  for (const [i, { name, compression, size, originalSize }] of listed.entries()) {
    if (entries[i].isEncrypted) fail(where(i), 'encryption is not supported');
    if (compression !== STORED && compression !== DEFLATED) {
      fail(where(i), `compression method ${compression} is not supported, only deflate`);
    }
    if (names.has(name)) fail(where(i), 'an earlier member has the same name');
    names.add(name);
    total += compression === STORED ? size : originalSize;
    if (total > maxBytes) {
      fail(
        where(i),
        `the archive is too large: it unpacks to ${total} bytes or more, and the limit is ${maxBytes}`,
      );
    }
  }

  let current = -1;
  let unpacked: Record<string, Uint8Array>;
  const filter = () => {
    current++;
    return true;
  };
  try {
    unpacked = unzipSync(file, { filter });
  } catch (error) {
    fail(where(current), `its data cannot be inflated: ${(error as Error).message}`);
  }
  return entries.map(({ name, crc }, i) => {
    const bytes = unpacked[listed[i].name];
    if (crc32(bytes) !== crc) fail(where(i), 'its data or its size is corrupt: the CRC is wrong');
    return { name, bytes };
  });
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
