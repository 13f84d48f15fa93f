// Prints an ONNX model's inputs and outputs, runs it on made-up inputs, and shows where its time goes.
import { readFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs-core';
import type { OnnxModel, ValueInfo } from 'tfjs-backend-argand/onnx';
import {
  type Choices,
  GuessError,
  type MadeUpInput,
  makeUpInputs,
  namedLengthsOf,
} from '../../web/work/made_up_inputs.js';
import { slowestSteps, steadyTime } from '../../web/work/model_times.js';
import { ensurePackage, importOnnx, importPackage } from '../lib/build.js';
import { stop } from '../lib/shell.js';
import { fromUser, readArguments, stopWithUsage } from './arguments.js';
import { FilesBesideModel } from './external_data.js';

const KINDS_SHOWN = 8;

/** Names come from the file, which must not send the terminal control codes. */
const printable = (text: string) => text.replace(/[^\P{Cc}\n]/gu, '?');
const print = (line: string) => console.log(printable(line));
const inMs = (ms: number) => `${Number(ms.toPrecision(3))} ms`;
const shellWord = (text: string) =>
  /^[\w.,:=/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

const isLength = (number: number) => Number.isInteger(number) && number >= 0;

/** Reads each "name=1,2,3" of one option. */
function settingsOf(option: string, texts: string[] = [], isValid: (numbers: number[]) => boolean) {
  return texts.map((text): [string, number[]] => {
    const at = text.lastIndexOf('=');
    const words = text.slice(at + 1).match(/[^,]+/g) ?? [];
    const numbers = words.map((word) => Number({ true: 1, false: 0 }[word] ?? word));
    if (at < 1 || !isValid(numbers)) stopWithUsage(`Cannot understand --${option} ${text}`);
    return [text.slice(0, at), numbers];
  });
}

function readChoices(): { name: string; choices: Choices } {
  const many = { type: 'string', multiple: true } as const;
  const { values, positionals } = readArguments({ shape: many, length: many, value: many }, 1);
  if (positionals.length === 0) stopWithUsage('Name a model.');
  const shapes = settingsOf('shape', values.shape, (list) => list.every(isLength));
  const lengths = settingsOf(
    'length',
    values.length,
    (list) => list.length === 1 && isLength(list[0]),
  );
  const numbers = settingsOf(
    'value',
    values.value,
    (list) => list.length > 0 && !list.some(Number.isNaN),
  );
  const choices = {
    shapes: new Map(shapes),
    lengths: new Map(lengths.map(([name, [length]]) => [name, length])),
    values: new Map(numbers),
  };
  return { name: positionals[0], choices };
}

function printValues(title: string, values: ValueInfo[], notes: string[] = []): void {
  const width = values.reduce((most, { name }) => Math.max(most, name.length), 0);
  print(title);
  for (const [at, { name, dtype, shape }] of values.entries()) {
    const lengths = shape ? `[${shape.map((length) => length ?? '?').join(', ')}]` : 'of any shape';
    print(`  ${name.padEnd(width)}  ${dtype ?? 'any dtype'} ${lengths}${notes[at] ?? ''}`);
  }
}

/** The options that would make these inputs, for the user to edit. */
function optionsFor(model: OnnxModel, inputs: MadeUpInput[]): string {
  const options = inputs.flatMap(({ name, shape, values }, at) => {
    const isFixed = model.inputs[at].shape?.every((length) => typeof length === 'number');
    return [
      ...(isFixed ? [] : [`--shape ${shellWord(`${name}=${shape}`)}`]),
      ...(values ? [`--value ${shellWord(`${name}=${values}`)}`] : []),
    ];
  });
  return options.join(' ');
}

function adviceAfter({ message, inputs }: GuessError, model: OnnxModel): string {
  const [tried, [named]] = [optionsFor(model, inputs), namedLengthsOf(model.inputs)];
  return [
    `The model fails on made-up inputs: ${message}`,
    'Pass the shapes and values that its documentation gives, as --shape name=1,2,3 and --value name=1.',
    ...(named ? [`A named length can be set alone, as --length ${shellWord(`${named}=1`)}.`] : []),
    ...(tried ? [`That failure came from: ${tried}`] : []),
  ].join('\n');
}

async function load(name: string): Promise<OnnxModel> {
  const { loadOnnx } = await importOnnx();
  try {
    const [file, start] = [fromUser(name), performance.now()];
    const model = loadOnnx(readFileSync(file), { externalData: new FilesBesideModel(file) });
    print(`${file}: loaded in ${inMs(performance.now() - start)}`);
    return model;
  } catch (error) {
    stop(printable(`Cannot load ${name}: ${(error as Error).message.replace('loadOnnx: ', '')}`));
  }
}

function tryOut(model: OnnxModel, choices: Choices): void {
  const { inputs, feeds, outputShapes, firstRunMs } = makeUpInputs(ag, model, choices);
  const contents = inputs.map(({ values }) => (values ? ` = ${values.join(', ')}` : ' of noise'));
  printValues('\nIt ran on', inputs, contents);
  printValues(
    'and gave',
    model.outputs.map((output, at) => ({ ...output, shape: outputShapes[at] })),
  );
  const options = optionsFor(model, inputs);
  if (options) print(`To try other inputs, change: ${options}`);

  const threads = `${ag.getThreadsCount()} thread(s)`;
  print(
    `\nFirst run ${inMs(firstRunMs)}, then ${inMs(steadyTime(model, feeds))} a run, on ${threads}`,
  );
  const groups = slowestSteps(model.profile(feeds));
  print(groups.length > 0 ? 'Slowest steps:' : 'It has no steps.');
  for (const { kind, count, ms, share } of groups.slice(0, KINDS_SHOWN))
    print(`${(100 * share).toFixed(0).padStart(5)}%${inMs(ms).padStart(14)}  ${count} × ${kind}`);
}

const { name, choices } = readChoices();
await ensurePackage();
const ag = await importPackage();
if (!(await tf.setBackend('wasm'))) stop('The backend did not start.');

const model = await load(name);
printValues('Inputs', model.inputs);
printValues('Outputs', model.outputs);
try {
  tryOut(model, choices);
} catch (error) {
  stop(
    printable(error instanceof GuessError ? adviceAfter(error, model) : (error as Error).message),
  );
}
