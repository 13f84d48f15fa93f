// The header of a .npy file: the magic string, a version, a length, and a Python dict of that length.
import { util } from '@tensorflow/tfjs-core';
import { fail, quoted } from './errors.js';
import { dataViewOf, NPY_MAGIC, refuseOtherFile, startsWith } from './files.js';

export interface NpyHeader {
  /** NumPy's code for the dtype. */
  descr: string;
  fortranOrder: boolean;
  shape: number[];
}

const VERSION_AT = 6;
const LENGTH_AT = 8;
/** Only a structured dtype needs a longer dict than version 1 can hold. */
const MAX_DICT_BYTES = 0xffff;
const ALIGNMENT = 64;
/** NumPy leaves room for the first dimension to grow to this many digits. */
const GROWTH_DIGITS = 21;

function malformed(caller: string, cause: string): never {
  fail(caller, `the header is malformed: ${cause}`);
}

/** The source text of each value. Every pattern is anchored, so the time is linear. */
function parseDict(caller: string, text: string): Map<string, string> {
  let rest = text.trim();
  const take = (pattern: RegExp, expected: string): string => {
    const match =
      pattern.exec(rest) ?? malformed(caller, `expected ${expected} at ${quoted(rest)}`);
    rest = rest.slice(match[0].length).trimStart();
    return match[0];
  };
  const entries = new Map<string, string>();
  take(/^\{/, 'a dict');
  while (rest !== '}') {
    const key = parseString(caller, take(/^u?('\w*'|"\w*")/, 'a key'));
    take(/^:/, 'a colon');
    if (key === 'descr' && rest.startsWith('[')) {
      fail(caller, 'a structured dtype is not supported: save each field as its own array');
    }
    entries.set(key, take(/^(u?'[^']*'|u?"[^"]*"|\([^()]*\)|True|False)/, `a value of ${key}`));
    if (rest !== '}') take(/^,/, 'a comma');
  }
  return entries;
}

/** Python 2 may put a u before a string, and an L after an integer. */
function parseString(caller: string, source: string): string {
  return (
    /^u?['"](.*).$/s.exec(source)?.[1] ?? malformed(caller, `${quoted(source)} is not a string`)
  );
}

function parseShape(caller: string, source: string): number[] {
  if (!source.startsWith('(')) malformed(caller, `shape ${quoted(source)} is not a tuple`);
  const items = source.slice(1, -1).split(',');
  if (items[items.length - 1].trim() === '') items.pop();
  return items.map((item) => {
    const digits = /^(0|-?[1-9]\d*)L?$/i.exec(item.trim())?.[1];
    return digits
      ? Number(digits)
      : malformed(caller, `dimension ${quoted(item)} is not an integer`);
  });
}

function parseHeader(caller: string, text: string): NpyHeader {
  const entries = parseDict(caller, text);
  const [descr, order, shape] = ['descr', 'fortran_order', 'shape'].map(
    (key) => entries.get(key) ?? malformed(caller, `it has no ${key}`),
  );
  if (entries.size > 3) malformed(caller, 'it has keys besides descr, fortran_order and shape');
  if (order !== 'True' && order !== 'False')
    malformed(caller, 'fortran_order is not True or False');
  return {
    descr: parseString(caller, descr),
    fortranOrder: order === 'True',
    shape: parseShape(caller, shape),
  };
}

export function splitNpy(
  caller: string,
  file: Uint8Array,
): { header: NpyHeader; data: Uint8Array } {
  const need = (length: number) => {
    if (file.length < length) fail(caller, 'the file is truncated inside its header');
  };
  if (!startsWith(file, NPY_MAGIC.slice(0, file.length)))
    refuseOtherFile(caller, 'a .npy file', file);
  need(LENGTH_AT);
  const [major, minor] = file.subarray(VERSION_AT, LENGTH_AT);
  if (major < 1 || major > 3 || minor !== 0) {
    fail(caller, `version ${major}.${minor} of the .npy format is not supported`);
  }
  const dictAt = LENGTH_AT + (major === 1 ? 2 : 4);
  need(dictAt);
  const view = dataViewOf(file);
  const length = major === 1 ? view.getUint16(LENGTH_AT, true) : view.getUint32(LENGTH_AT, true);
  need(dictAt + length);
  if (length > MAX_DICT_BYTES) {
    fail(caller, `a header of ${length} bytes is too large: is the dtype structured?`);
  }
  const text = util.decodeString(file.subarray(dictAt, dictAt + length));
  return { header: parseHeader(caller, text), data: file.subarray(dictAt + length) };
}

/** Version 1.0 in C order, spaced and padded as `np.save` does it. */
export function writeNpyHeader(descr: string, shape: number[]): Uint8Array {
  const tuple = shape.length === 1 ? `(${shape[0]},)` : `(${shape.join(', ')})`;
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const room = shape.length > 0 ? GROWTH_DIGITS - String(shape[0]).length : 0;
  const unpadded = dict.length + room + 1;
  const length = unpadded + ALIGNMENT - ((LENGTH_AT + 2 + unpadded) % ALIGNMENT);
  const prefix = NPY_MAGIC + String.fromCharCode(1, 0, length & 0xff, length >> 8);
  return Uint8Array.from(`${prefix}${dict.padEnd(length - 1)}\n`, (text) => text.charCodeAt(0));
}
