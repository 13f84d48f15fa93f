// Whole ONNX models beside onnxruntime-web, with as many threads on each side.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { announce, outputOf, stop } from '../../scripts/lib/shell.js';
import { summaryOf } from '../summary.js';
import { denoiser, int8Layer, mobileNet, SILERO, separator, transformer } from './networks.js';
import type { Feeds, Report, Request, Times } from './side.js';

interface Model extends Feeds {
  name: string;
  write(): Uint8Array;
  /** A value that rounds the other way moves by a whole step, so its results agree less closely. */
  isQuantized?: boolean;
}

const TOKENS = { shapes: { x: [1, 128, 256] }, free: { axis: 1, step: 1 } };
const PICTURE = { shapes: { x: [1, 3, 224, 224] } };

const MODELS: Model[] = [
  {
    name: 'Silero VAD, one frame',
    write: () => readFileSync(SILERO),
    shapes: { input: [1, 576], state: [2, 1, 128] },
    integers: { sr: 16000 },
  },
  {
    name: 'GRU denoiser, one frame',
    write: denoiser,
    shapes: { x: [1, 1, 257], state1: [1, 1, 128], state2: [1, 1, 128] },
  },
  { name: 'MobileNetV2, 224²', write: mobileNet, ...PICTURE },
  { name: 'transformer, 128 tokens', write: transformer, ...TOKENS },
  {
    name: 'LSTM separator, 32000 samples',
    write: separator,
    shapes: { x: [1, 1, 32000] },
    free: { axis: 2, step: 64 },
  },
  {
    name: 'transformer, dynamic int8',
    write: () => transformer(true),
    ...TOKENS,
    isQuantized: true,
  },
  { name: 'MobileNetV2, QDQ int8', write: () => mobileNet(true), ...PICTURE, isQuantized: true },
  ...[1, 256].map((rows) => ({
    name: `int8 product ${rows}×1024×1024`,
    write: () => int8Layer(rows, 1024),
    shapes: { x: [rows, 1024] },
    isQuantized: true,
  })),
];

const ROUNDS = 3;
const [SCRIPT, MODEL_FILE] = ['build/bench/onnx_side.mjs', 'build/bench/model.onnx'];
const COLUMNS: [keyof Times, string][] = [
  ['steady', 'steady'],
  ['first', 'first result'],
  ['newLength', 'new lengths'],
];

/** Of the largest value in an output. */
const TOLERANCE = { float: 1e-4, quantized: 0.05 };

function checkAgreement({ name, isQuantized }: Model, ours: Report, theirs: Report): void {
  const peakOf = (values: number[]) => values.reduce((peak, y) => Math.max(peak, Math.abs(y)), 0);
  for (const [output, expected] of Object.entries(theirs.outputs)) {
    const actual = ours.outputs[output];
    const error = peakOf(expected.map((y, at) => y - actual[at])) / peakOf(expected);
    if (
      actual.length !== expected.length ||
      !(error <= TOLERANCE[isQuantized ? 'quantized' : 'float'])
    )
      stop(
        `${name}: '${output}' differs from onnxruntime-web's, by ${error} of its largest value.`,
      );
  }
}

/** The sides take turns, each time in a new process, and each figure is the best of its rounds. */
function rowOf(model: Model, node: string, threads: number): { text: string; steady: number } {
  announce(`ONNX: ${model.name}`);
  writeFileSync(MODEL_FILE, model.write());
  const measure = (side: Request['side']): Report => {
    const request: Request = { ...model, side, threads, file: MODEL_FILE };
    const options = { encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
    return JSON.parse(execFileSync(node, [SCRIPT, JSON.stringify(request)], options));
  };
  const rounds = Array.from({ length: ROUNDS }, () => [measure('argand'), measure('onnxruntime')]);
  for (const [ours, theirs] of rounds) checkAgreement(model, ours, theirs);
  const bestOf = (key: keyof Times) =>
    [0, 1].map((side) => Math.min(...rounds.map((round) => round[side][key] ?? 0)));
  const cells = COLUMNS.map(([key]) => {
    const [ours, theirs] = bestOf(key);
    return ours
      ? `${(theirs / ours).toFixed(2).padStart(9)}×${`${Number(ours.toPrecision(3))} ms`.padStart(11)}`
      : '';
  });
  const [ours, theirs] = bestOf('steady');
  return { text: `  ${model.name.padEnd(30)}${cells.join('')}`, steady: theirs / ours };
}

export function benchOnnx(
  node: string,
  threads: number,
  isChosen: (name: string) => boolean,
): void {
  const models = MODELS.filter(({ name }) => isChosen(`ONNX: ${name}`));
  if (models.length === 0) return;
  // As plain JavaScript, because a loader of TypeScript would slow the imports that are timed.
  buildSync({
    entryPoints: ['bench/onnx/side.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['tfjs-backend-argand', '@tensorflow/tfjs-core', 'onnxruntime-web'],
    outfile: SCRIPT,
  });
  const rows = models.map((model) => rowOf(model, node, threads));
  const version = outputOf(node, ['--version'])?.trim();
  console.log(`\nONNX, beside onnxruntime-web, on Node ${version} with ${threads} thread(s) each`);
  console.log(' '.repeat(32) + COLUMNS.map(([, title]) => title.padStart(21)).join(''));
  for (const { text } of rows) console.log(text);
  console.log(`Steady: ${summaryOf(rows.map(({ steady }) => steady))}`);
}
