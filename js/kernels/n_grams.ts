import { type TensorInfo, util } from '@tensorflow/tfjs-core';
import { MAX_STRINGS } from '../dtypes.js';
import type { HostCall } from './host_call.js';

const MAX_BYTES = 2 ** 31;

/** The n-grams of one width over one sequence, which has `padding` pads at each end. */
interface Run {
  tokens: Uint8Array[];
  width: number;
  padding: number;
}

interface Glue {
  separator: Uint8Array;
  leftPad: Uint8Array;
  rightPad: Uint8Array;
}

const piecesIn = ({ tokens, padding }: Run) => tokens.length + 2 * padding;
const gramsIn = (run: Run) => piecesIn(run) - run.width + 1;

function bytesIn(run: Run, { separator, leftPad, rightPad }: Glue): number {
  const around =
    piecesIn(run) * separator.length + run.padding * (leftPad.length + rightPad.length);
  return run.tokens.reduce((sum, token) => sum + token.length, around);
}

/** Joins the padded sequence into one string, of which each n-gram is a view. */
function appendGrams(run: Run, glue: Glue, grams: Uint8Array[]): void {
  const { tokens, width, padding } = run;
  const line = new Uint8Array(bytesIn(run, glue));
  const starts = new Uint32Array(piecesIn(run) + 1);
  for (let i = 0; i < piecesIn(run); i++) {
    const piece = i < padding ? glue.leftPad : (tokens[i - padding] ?? glue.rightPad);
    const end = starts[i] + piece.length;
    line.set(piece, starts[i]);
    line.set(glue.separator, end);
    starts[i + 1] = end + glue.separator.length;
    if (i + 1 >= width) grams.push(line.subarray(starts[i + 1 - width], end));
  }
}

function sequencesOf(call: HostCall, data: Uint8Array[], splits: Int32Array): Uint8Array[][] {
  if (splits.length === 0) return [];
  if (splits[0] !== 0) call.fail(`First split value must be 0, not ${splits[0]}`);
  const sequences = Array.from(splits.subarray(1), (end, row) => {
    if (end < splits[row] || end > data.length) {
      call.fail(`the split value ${end} must be in [${splits[row]}, ${data.length}]`);
    }
    return data.slice(splits[row], end);
  });
  if (splits.at(-1) !== data.length) {
    call.fail(`Last split value must be data size, ${data.length}, not ${splits.at(-1)}`);
  }
  return sequences;
}

function widthsOf(call: HostCall): number[] {
  const given = call.attrs.nGramWidths;
  if (!Array.isArray(given)) call.fail('nGramWidths must be a list of numbers');
  const widths = given.map((width) => call.integer('each of nGramWidths', width));
  if (widths.some((width) => width < 1)) call.fail(`nGramWidths must be positive, not [${widths}]`);
  return widths;
}

/** Returns the n-grams and their splits. A negative `padWidth` pads as far as each width allows. */
export function stringNGrams(call: HostCall): TensorInfo[] {
  const data = call.input('data', ['string'], 1).values;
  const splits = call.input('dataSplits', ['int32'], 1).values;
  const widths = widthsOf(call);
  const padWidth = call.integer('padWidth');
  const [separator, leftPad, rightPad] = ['separator', 'leftPad', 'rightPad'].map((name) =>
    util.encodeString(call.text(name)),
  );
  const glue = { separator, leftPad, rightPad };

  const runsOf = (tokens: Uint8Array[]): Run[] => {
    // As in TensorFlow, an empty sequence gives n-grams of padding only if some other sequence has
    // tokens.
    if (data.length === 0) return [];
    const runs = widths
      .map((width) => {
        const padding = padWidth < 0 ? width - 1 : Math.min(padWidth, width - 1);
        return { tokens, width, padding };
      })
      .filter((run) => gramsIn(run) > 0);
    if (runs.length > 0 || tokens.length === 0 || !call.attrs.preserveShortSequences) return runs;
    const padding = Math.max(padWidth, 0);
    return [{ tokens, width: tokens.length + 2 * padding, padding }];
  };

  const sequences = sequencesOf(call, data, splits);
  let pieces = 0;
  let bytes = 0;
  for (const tokens of sequences) {
    for (const run of runsOf(tokens)) {
      pieces += piecesIn(run);
      bytes += bytesIn(run, glue) * Math.min(run.width, gramsIn(run));
    }
    if (pieces > MAX_STRINGS || bytes > MAX_BYTES) {
      call.fail(
        `the result is too large: its size reaches ${pieces} tokens and pads in ${bytes} bytes, and the limits are ${MAX_STRINGS} and ${MAX_BYTES}`,
      );
    }
  }

  const grams: Uint8Array[] = [];
  const gramSplits = new Int32Array(splits.length);
  for (const [row, tokens] of sequences.entries()) {
    for (const run of runsOf(tokens)) appendGrams(run, glue, grams);
    gramSplits[row + 1] = grams.length;
  }
  return call.outputs(
    { shape: [grams.length], values: grams },
    { shape: [splits.length], values: gramSplits },
  );
}
