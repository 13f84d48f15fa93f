// The process of one side and one model: takes a Request as its argument, and prints a Report.
// Each call starts from typed arrays and ends with them, on both sides.
import { readFileSync } from 'node:fs';
import { noise, sizeOf } from '../workload.js';

export interface Feeds {
  /** Of the float inputs, which hold noise. */
  shapes: Record<string, number[]>;
  /** The int64 scalars. */
  integers?: Record<string, number>;
  /** The axis of the input `x` whose length is free, and by how much it grows from call to call. */
  free?: { axis: number; step: number };
}

export interface Request extends Feeds {
  side: keyof typeof SIDES;
  threads: number;
  file: string;
}

/** In milliseconds. */
export interface Times {
  steady: number;
  /** From before the runtime is imported. */
  first: number;
  newLength?: number;
}

export interface Report extends Times {
  outputs: Record<string, number[]>;
}

type Inputs = { name: string; shape: number[]; values: Float32Array }[];
type Outputs = [name: string, values: ArrayLike<number>][];
type Run = (inputs: Inputs) => Outputs | Promise<Outputs>;

/** V8 takes this long to optimise onnxruntime's large module. */
const WARM_UP_MS = 1000;
const MEASURE_MS = 500;
const BATCH_MS = 10;
const NEW_LENGTHS = 16;

const SIDES = {
  async argand(
    bytes: Uint8Array,
    { threads, integers }: Feeds & { threads: number },
  ): Promise<Run> {
    const tf = await import('@tensorflow/tfjs-core');
    const ag = await import('tfjs-backend-argand');
    const { loadOnnx } = await import('tfjs-backend-argand/onnx');
    ag.setThreadsCount(threads);
    await tf.setBackend('wasm');
    const model = loadOnnx(bytes);
    return (inputs) => {
      const feeds = Object.fromEntries(
        inputs.map(({ name, shape, values }) => [name, tf.tensor(values, shape)]),
      );
      const results = model.run({ ...feeds, ...integers });
      const outputs: Outputs = Object.entries(results).map(([name, y]) => [name, y.dataSync()]);
      tf.dispose([feeds, results]);
      return outputs;
    };
  },

  async onnxruntime(
    bytes: Uint8Array,
    { threads, integers }: Feeds & { threads: number },
  ): Promise<Run> {
    const { env, InferenceSession, Tensor } = await import('onnxruntime-web');
    env.wasm.numThreads = threads;
    const session = await InferenceSession.create(bytes, { logSeverityLevel: 3 });
    const scalars = Object.entries(integers ?? {}).map(([name, value]) => [
      name,
      new Tensor('int64', [value], []),
    ]);
    return async (inputs) => {
      const feeds = inputs.map(({ name, shape, values }) => [name, new Tensor(values, shape)]);
      const results = await session.run(Object.fromEntries([...feeds, ...scalars]));
      return Object.entries(results).map(([name, y]) => [name, y.data as Float32Array]);
    };
  },
};

const inputsOf = (shapes: Feeds['shapes']): Inputs =>
  Object.entries(shapes).map(([name, shape]) => ({ name, shape, values: noise(sizeOf(shape)) }));

async function bestWithin(milliseconds: number, call: () => unknown): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (const end = performance.now() + milliseconds; performance.now() < end; ) {
    const start = performance.now();
    let calls = 0;
    for (; calls === 0 || performance.now() < start + BATCH_MS; calls++) await call();
    best = Math.min(best, (performance.now() - start) / calls);
  }
  return best;
}

/** The median of calls at lengths that the model has not seen, after as many others to warm up. */
async function timeNewLengths(run: Run, { shapes, free }: Feeds): Promise<number | undefined> {
  if (!free) return undefined;
  const times = [];
  for (let call = 2 * NEW_LENGTHS; call > 0; call--) {
    const inputs = inputsOf({
      ...shapes,
      x: shapes.x.with(free.axis, shapes.x[free.axis] + call * free.step),
    });
    const start = performance.now();
    await run(inputs);
    times.push(performance.now() - start);
  }
  return times.slice(NEW_LENGTHS).sort((a, b) => a - b)[NEW_LENGTHS / 2];
}

const request: Request = JSON.parse(process.argv[2]);
const [bytes, inputs] = [readFileSync(request.file), inputsOf(request.shapes)];

const start = performance.now();
const run = await SIDES[request.side](bytes, request);
await run(inputs);
const first = performance.now() - start;

await bestWithin(WARM_UP_MS, () => run(inputs));
const steady = await bestWithin(MEASURE_MS, () => run(inputs));
const outputs = Object.fromEntries(
  (await run(inputs)).map(([name, values]) => [name, Array.from(values)]),
);
const report: Report = { first, steady, newLength: await timeNewLengths(run, request), outputs };
// onnxruntime's workers would keep the process alive.
process.stdout.write(JSON.stringify(report), () => process.exit());
