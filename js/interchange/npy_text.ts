// NumPy's text: elements of one width, padded with zeros. 'U' holds UTF-32 and 'S' holds bytes.
import { util } from '@tensorflow/tfjs-core';
import { fail } from './errors.js';
import { dataViewOf } from './files.js';
import { checkBytes } from './limits.js';
import { utf8Reader } from './utf8.js';

export interface TextType {
  isUnicode: boolean;
  isBigEndian: boolean;
  /** The size of one element. */
  bytes: number;
}

const CODE_POINT_BYTES = 4;

/** The type that a code such as '<U3' or '|S8' stands for, or nothing if it is not text. */
export function textTypeOf(descr: string): TextType | undefined {
  const [, order, kind, length] = /^([<>=|]?)([US])(\d{1,10})$/.exec(descr) ?? [];
  if (!kind) return undefined;
  const isUnicode = kind === 'U';
  const bytes = Number(length) * (isUnicode ? CODE_POINT_BYTES : 1);
  return { isUnicode, isBigEndian: order === '>', bytes };
}

function withoutPadding(element: Uint8Array, unitBytes: number): Uint8Array {
  let end = element.length;
  while (end > 0 && element[end - 1] === 0) end--;
  return element.subarray(0, Math.ceil(end / unitBytes) * unitBytes);
}

/** Surrogates are not characters, and have no UTF-8. */
const isCharacter = (code: number) => code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);

/** Copies of the `count` elements of `data`: UTF-8 for 'U', and the bytes as they are for 'S'. */
export function readText(
  caller: string,
  data: Uint8Array,
  type: TextType,
  count: number,
): Uint8Array[] {
  const view = dataViewOf(data);
  return Array.from({ length: count }, (_, i) => {
    const start = i * type.bytes;
    const element = data.subarray(start, start + type.bytes);
    if (!type.isUnicode) return withoutPadding(element, 1).slice();
    const end = start + withoutPadding(element, CODE_POINT_BYTES).length;
    let text = '';
    for (let at = start; at < end; at += CODE_POINT_BYTES) {
      const code = view.getUint32(at, !type.isBigEndian);
      if (!isCharacter(code)) {
        fail(caller, `the text at index ${i} holds 0x${code.toString(16)}, which is no character`);
      }
      text += String.fromCodePoint(code);
    }
    return util.encodeString(text);
  });
}

/** The code points of each string, or nothing if one of them is not UTF-8. */
function codePointsOf(strings: Uint8Array[]): number[][] | undefined {
  const texts = strings.map(utf8Reader());
  if (!texts.every((text) => text !== undefined)) return undefined;
  return texts.map((text) => Array.from(text, (character) => character.codePointAt(0) as number));
}

/** The array that NumPy makes of these strings: 'U' if they are all UTF-8, and 'S' otherwise. */
export function writeText(
  caller: string,
  strings: Uint8Array[],
  shape: number[],
): { descr: string; data: Uint8Array } {
  const endsInZero = strings.findIndex((bytes) => bytes[bytes.length - 1] === 0);
  if (endsInZero >= 0) {
    const cause = `the string at index ${endsInZero} ends in a zero byte, which NumPy would drop`;
    fail(caller, `${cause}: use encodeTensorProto`);
  }
  const codePoints = codePointsOf(strings);
  const elements: ArrayLike<number>[] = codePoints ?? strings;
  const width = elements.reduce((longest, { length }) => Math.max(longest, length), 1);
  const Units = codePoints ? Uint32Array : Uint8Array;
  checkBytes(caller, shape, elements.length * width * Units.BYTES_PER_ELEMENT);
  const units = new Units(elements.length * width);
  for (const [i, element] of elements.entries()) units.set(element, i * width);
  return { descr: `${codePoints ? '<U' : '|S'}${width}`, data: new Uint8Array(units.buffer) };
}
