import { type TensorInfo, util } from '@tensorflow/tfjs-core';
import { MAX_STRINGS } from '../dtypes.js';
import type { HostCall } from './host_call.js';

/** Every byte of `delimiters` splits; if there are none, each byte is a token. */
function* tokensOf(text: Uint8Array, delimiters: Uint8Array): Generator<Uint8Array> {
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (delimiters.length === 0) {
      yield text.subarray(at, at + 1);
    } else if (delimiters.includes(text[at])) {
      yield text.subarray(start, at);
      start = at + 1;
    }
  }
  if (delimiters.length > 0 && text.length > 0) yield text.subarray(start);
}

/** The tokens as a sparse matrix: indices, values and dense shape. */
export function stringSplit(call: HostCall): TensorInfo[] {
  const texts = call.input('input', ['string'], 1).values;
  const [delimiters] = call.input('delimiter', ['string'], 0).values;
  const tokens: Uint8Array[] = [];
  const indices: number[] = [];
  let width = 0;
  for (const [row, text] of texts.entries()) {
    let column = 0;
    for (const token of tokensOf(text, delimiters)) {
      if (token.length === 0 && call.attrs.skipEmpty) continue;
      if (tokens.push(token) > MAX_STRINGS) {
        call.fail(`the result is too large: its size passes the limit of ${MAX_STRINGS} strings`);
      }
      indices.push(row, column++);
    }
    width = Math.max(width, column);
  }
  return call.outputs(
    { shape: [tokens.length, 2], values: Int32Array.from(indices) },
    { shape: [tokens.length], values: tokens },
    { shape: [2], values: Int32Array.of(texts.length, width) },
  );
}

export function stringToHashBucketFast(call: HostCall): TensorInfo {
  const { shape, values } = call.input('input', ['string']);
  const buckets = call.integer('numBuckets');
  if (buckets < 1 || buckets > 2 ** 31) {
    call.fail(`numBuckets must be at least 1 and at most 2^31, not ${buckets}`);
  }
  const bucketOf = (text: Uint8Array) => util.fingerPrint64(text).modulo(buckets).toNumber();
  return call.outputs({ shape, values: Int32Array.from(values, bucketOf) })[0];
}

function patternOf(call: HostCall): RegExp {
  const pattern = call.text('pattern');
  try {
    return new RegExp(pattern, call.attrs.replaceGlobal ? 'g' : '');
  } catch (error) {
    return call.fail((error as Error).message);
  }
}

/** The pattern and the rewrite have JavaScript's syntax, as in tfjs's other backends. */
export function staticRegexReplace(call: HostCall): TensorInfo {
  const { shape, values } = call.input('x', ['string']);
  const pattern = patternOf(call);
  const rewrite = call.text('rewrite');
  const replaced = values.map((text) =>
    util.encodeString(util.decodeString(text).replace(pattern, rewrite)),
  );
  return call.outputs({ shape, values: replaced })[0];
}
