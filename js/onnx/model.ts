import { dispose, keep, type Tensor, tidy } from '@tensorflow/tfjs-core';
import type { Operand } from '../api/operands.js';
import { checked, describe } from '../arguments.js';
import { isPlainObject } from '../compile/structure.js';
import { activeBackend } from '../current_backend.js';
import type { DType } from '../dtypes.js';
import { compile, type StepTime } from '../exports.js';
import { quoted } from '../interchange/errors.js';
import { viewOfFile } from '../interchange/files.js';
import { run } from '../tfjs/engine.js';
import { buildGraph } from './build.js';
import { concerning, refuse } from './errors.js';
import { constantAt, runGraph, runNode } from './execute.js';
import { type Feed, feedOf, type Input, valueOfFeed } from './feeds.js';
import { parseModel } from './file.js';
import { foldConstants } from './fold.js';
import type { DeclaredShape, Graph, Port } from './graph.js';
import { Holdings } from './holdings.js';
import { asResult } from './integers.js';
import { findReadWires } from './schedule.js';
import type { ExternalData } from './weights.js';

export interface OnnxOptions {
  /** The bytes of each location that the model names. The loader opens no file or address. */
  externalData?: ExternalData;
}

export interface ValueInfo {
  name: string;
  /** That of the tensor. It is null for an output whose type the file does not declare. */
  dtype: DType | null;
  /** Each length is a number, a name, or null. The shape is null if even its rank is free. */
  shape: DeclaredShape | null;
}

export type Feeds = Record<string, Operand | bigint>;

export interface OnnxModel {
  readonly inputs: ValueInfo[];
  readonly outputs: ValueInfo[];
  /** Gives a tensor for each output, which is the caller's to dispose. */
  run(feeds: Feeds): Record<string, Tensor>;
  /** For each set of input shapes so far, the steps of its program, or why it has none. */
  explain(): string;
  /** The time of each step of the program for these feeds, or of each node if there can be none. */
  profile(feeds: Feeds): StepTime[];
  /** Frees the weights and the programs. */
  dispose(): void;
}

const infoOf = ({ wire, type, shape }: Port): ValueInfo => ({
  name: wire.name,
  dtype: type?.dtype ?? null,
  shape: shape ? [...shape] : null,
});

function inputsOf(graph: Graph): Input[] {
  const read = findReadWires(graph);
  return graph.inputs.map(({ wire, type, shape }) => {
    if (!type) refuse(`the input ${quoted(wire.name, 200)} has no type`);
    return { name: wire.name, type, shape, isRead: read.has(wire) };
  });
}

class Runner {
  readonly compiled = compile((...feeds: Feed[]) => this.evaluate(feeds), { strict: true });
  private readonly inputs: Input[];
  private isDisposed = false;

  constructor(
    private readonly graph: Graph,
    private readonly weights: Tensor[],
  ) {
    this.inputs = inputsOf(graph);
    for (const weight of weights) keep(weight);
  }

  run(given: Feeds): Record<string, Tensor> {
    const results = this.withFeeds('run', given, (feeds) => {
      try {
        return this.compiled(...feeds);
      } catch {
        // A model that cannot be compiled is no fault. Any other Error is thrown again here.
        return this.evaluate(feeds).map((x) => run('Identity', { x }));
      }
    });
    return Object.fromEntries(this.graph.outputs.map(({ wire }, at) => [wire.name, results[at]]));
  }

  profile(given: Feeds): StepTime[] {
    let times: StepTime[] = [];
    this.withFeeds('profile', given, (feeds) => {
      try {
        times = this.compiled.profile(...feeds);
      } catch {
        this.evaluate(feeds, (node, valueAt) => {
          const start = performance.now();
          const results = runNode(node, valueAt);
          times.push({ step: node.label, ms: performance.now() - start });
          return results;
        });
      }
      return [];
    });
    return times;
  }

  dispose(): void {
    this.compiled.dispose();
    dispose(this.weights);
    this.isDisposed = true;
  }

  private withFeeds(caller: string, given: Feeds, use: (feeds: Feed[]) => Tensor[]): Tensor[] {
    activeBackend(caller);
    return concerning(caller, () => {
      if (this.isDisposed) refuse('the model has been disposed');
      return tidy(() => use(this.feedsOf(given)));
    });
  }

  private feedsOf(given: Feeds): Feed[] {
    const { inputs } = this;
    const names = () => inputs.map(({ name }) => quoted(name, 200)).join(', ') || 'none';
    if (!isPlainObject(given))
      refuse(`the feeds must be an object, not ${describe(given)}. The inputs are ${names()}`);
    for (const key of Object.keys(given)) {
      if (!inputs.some(({ name }) => name === key))
        refuse(`the model has no input '${key}'. Its inputs are ${names()}`);
    }
    return inputs.map((input) => {
      const operand = Object.hasOwn(given, input.name) ? given[input.name] : undefined;
      return concerning(`input '${input.name}'`, () => feedOf(input, operand));
    });
  }

  private evaluate(feeds: Feed[], runEach = runNode): Tensor[] {
    const values = this.inputs.map((input, at) =>
      concerning(`input '${input.name}'`, () => valueOfFeed(input, feeds[at])),
    );
    return runGraph(this.graph, values, constantAt, runEach).map((value, at) => {
      const { wire, type = value.type } = this.graph.outputs[at];
      return concerning(`output '${wire.name}'`, () => {
        if (value.type.dtype !== type.dtype) refuse(`it is ${value.type.name}, not ${type.name}`);
        return asResult(value);
      });
    });
  }
}

/** The model's functions are made here, where no closure can keep the file's bytes alive. */
function modelOf(graph: Graph, weights: Tensor[]): OnnxModel {
  if (graph.outputs.length === 0) refuse('the model has no outputs');
  const runner = new Runner(graph, weights);
  return {
    inputs: graph.inputs.map(infoOf),
    outputs: graph.outputs.map(infoOf),
    run: checked('run(feeds)', (feeds: Feeds) => runner.run(feeds)),
    explain: () => runner.compiled.explain(),
    profile: checked('profile(feeds)', (feeds: Feeds) => runner.profile(feeds)),
    dispose: () => runner.dispose(),
  };
}

/** Loads a model from the bytes of an .onnx file. `tidy` does not free it. */
export const loadOnnx = /* @__PURE__ */ checked(
  'loadOnnx(bytes, {externalData})',
  (bytes: ArrayBufferLike | ArrayBufferView, { externalData }: OnnxOptions = {}): OnnxModel => {
    activeBackend('loadOnnx');
    const file = viewOfFile('loadOnnx', bytes);
    let model: OnnxModel | undefined;
    concerning('loadOnnx', () =>
      tidy(() => {
        const holdings = new Holdings();
        const { graph, constants } = buildGraph(parseModel(file), externalData ?? {});
        model = modelOf(graph, foldConstants(graph, constants, holdings));
      }),
    );
    return model as OnnxModel;
  },
);
