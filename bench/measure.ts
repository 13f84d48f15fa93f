// Times one side's workloads, in Node or in a page. Each side needs a process or page of its own,
// because the official backend has the same name as this one.
import * as tf from '@tensorflow/tfjs-core';
import * as keras from '@tensorflow/tfjs-layers';
import type * as Argand from 'tfjs-backend-argand';
import type * as Linalg from 'tfjs-backend-argand/linalg';
import type { Lapack } from './lapack.js';
import { noise, type Side, type Workload } from './workload.js';
import { WORKLOADS } from './workloads.js';

export interface Request {
  side: Side;
  threads: number;
  /** A regular expression for "group: name". */
  only: string;
}

/** The few of PFFFT's exports that the benchmark uses. */
interface Pffft {
  HEAPF32: Float32Array;
  _pffft_new_setup(length: number, isComplex: number): number;
  _pffft_aligned_malloc(bytes: number): number;
  _pffft_transform_ordered(
    setup: number,
    from: number,
    to: number,
    work: number,
    direction: number,
  ): void;
}

/** How the host loads what cannot be imported alike everywhere. */
export interface Loaders {
  argand(): Promise<typeof Argand>;
  linalg(): Promise<typeof Linalg>;
  lapack(): Promise<{ lapack: Lapack }>;
  official(): Promise<Pick<typeof Argand, 'setThreadsCount'>>;
  pffft(): Promise<{ default(): Promise<Pffft> }>;
}

const WARM_UP_MS = 60;
const MEASURE_MS = 150;
const BATCH_MS = 2;

export const chosenWorkloads = (only: string): Workload[] =>
  WORKLOADS.filter(({ group, name }) => new RegExp(only, 'i').test(`${group}: ${name}`));

function bestWithin(milliseconds: number, call: () => void): number {
  let best = Number.POSITIVE_INFINITY;
  for (const end = performance.now() + milliseconds; performance.now() < end; ) {
    const start = performance.now();
    let calls = 0;
    for (; performance.now() < start + BATCH_MS; calls++) call();
    best = Math.min(best, (performance.now() - start) / calls);
  }
  return best;
}

async function bestTime(call: () => void): Promise<number> {
  bestWithin(WARM_UP_MS, call);
  // The optimising compiler works in the background.
  await new Promise((resolve) => setTimeout(resolve, 30));
  return bestWithin(MEASURE_MS, call);
}

function pffftCall(
  pffft: Pffft,
  { rows, length, isReal }: NonNullable<Workload['transforms']>,
): () => void {
  const rowBytes = 4 * length * (isReal ? 1 : 2);
  const setup = pffft._pffft_new_setup(length, Number(!isReal));
  const [from, to, work] = [rows, rows, 1].map((count) =>
    pffft._pffft_aligned_malloc(count * rowBytes),
  );
  pffft.HEAPF32.set(noise((rows * rowBytes) / 4), from / 4);
  return () => {
    for (let at = 0; at < rows * rowBytes; at += rowBytes)
      pffft._pffft_transform_ordered(setup, from + at, to + at, work, 0);
  };
}

async function startBackend({ side, threads }: Request, load: Loaders): Promise<typeof Argand> {
  const api = side === 'cpu' ? undefined : await load[side === 'official' ? side : 'argand']();
  api?.setThreadsCount(threads);
  if (side === 'cpu') await import('@tensorflow/tfjs-backend-cpu');

  if (!(await tf.setBackend(api ? 'wasm' : 'cpu'))) throw new Error(`${side} did not start`);
  return api as typeof Argand;
}

/** Milliseconds for each chosen workload; null for those that are not this side's. */
export async function measure(request: Request, load: Loaders): Promise<(number | null)[]> {
  const usesTfjs = request.side !== 'pffft' && request.side !== 'lapack';
  const ag = usesTfjs ? await startBackend(request, load) : undefined;
  const linalg = await load.linalg();
  const times = [];
  for (const workload of chosenWorkloads(request.only)) {
    if (request.side !== 'argand' && request.side !== workload.peer) {
      times.push(null);
    } else if (request.side === 'pffft' && workload.transforms) {
      times.push(
        await bestTime(pffftCall(await (await load.pffft()).default(), workload.transforms)),
      );
    } else if (request.side === 'lapack' && workload.prepareLapack) {
      times.push(await bestTime(workload.prepareLapack((await load.lapack()).lapack)));
    } else {
      tf.engine().startScope();
      const call = workload.prepare({
        tf,
        ag: ag as typeof Argand,
        linalg,
        keras,
        side: request.side,
      });
      times.push(await bestTime(() => tf.dispose(call())));
      tf.engine().endScope();
    }
  }
  return times;
}
