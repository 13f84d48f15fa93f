// The Model view's model, and its runs.
import * as tf from '@tensorflow/tfjs-core';
import { cast, full, getThreadsCount, tensor } from 'tfjs-backend-argand';
import type { OnnxModel } from 'tfjs-backend-argand/onnx';
import { type Choices, GuessError, makeUpInputs } from './made_up_inputs.js';
import { slowestSteps, steadyTime } from './model_times.js';

let model: OnnxModel | undefined;

/** The loader's messages start with the name of its function, which a visitor never called. */
const causeOf = (error: unknown) => (error as Error).message.replace(/^(loadOnnx|run): /, '');

/** A browser gives a file's name but not its folder, so a location is found by its last part. */
function externalDataOf(files: Map<string, ArrayBuffer>): Map<string, ArrayBuffer> {
  const locations = new Map<string, string>();
  const get = (location: string) => {
    const name = location.split(/[/\\]/).at(-1) as string;
    const other = locations.get(name) ?? location;
    if (other !== location)
      throw new Error(`its data '${other}' and '${location}' have the same name in two folders.`);
    locations.set(name, location);
    if (!files.has(name)) throw new Error(`it keeps weights in '${name}'. Open that file too.`);
    return files.get(name);
  };
  return Object.assign(new Map(), { get });
}

/** If it fails, the model that was open stays. */
export async function openModel(file: File, dataFiles: File[]) {
  const { loadOnnx } = await import('tfjs-backend-argand/onnx');
  const data = new Map<string, ArrayBuffer>();
  for (const each of dataFiles) data.set(each.name, await each.arrayBuffer());
  try {
    const next = loadOnnx(await file.arrayBuffer(), { externalData: externalDataOf(data) });
    model?.dispose();
    model = next;
    return { inputs: next.inputs, outputs: next.outputs };
  } catch (error) {
    throw new Error(causeOf(error));
  }
}

/** Gives the inputs that it tried, and either the times or the cause of the failure. */
export function runModel(choices: Choices) {
  const open = model as OnnxModel;
  try {
    const { feeds, ...run } = makeUpInputs({ cast, full, tensor }, open, choices);
    try {
      const [ms, steps] = [steadyTime(open, feeds), slowestSteps(open.profile(feeds))];
      return { ...run, ms, steps, threads: getThreadsCount() };
    } finally {
      tf.dispose(feeds as tf.TensorContainerObject);
    }
  } catch (error) {
    if (error instanceof GuessError) return { inputs: error.inputs, failure: causeOf(error) };
    throw error;
  }
}
