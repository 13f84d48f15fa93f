import { env } from '@tensorflow/tfjs-core';
import type { Builds } from './builds.js';
import { inStage } from './failures.js';
import { type Build, type BuildName, instantiate, type WasmModule } from './module.js';
import { MEMORY_PAGES } from './protocol.js';
import { wantedThreads } from './settings.js';
import { ONE_THREAD, startThreads, type Threads } from './workers.js';

export interface Runtime {
  wasm: WasmModule;
  build: BuildName;
  threads: Threads;
  /** The best build without threads, for another instance. */
  loadUnthreaded(): Promise<Build>;
}

/**
 * 1 GiB. If the host grants less shared memory, a build without threads is better, since its heap
 * can grow further.
 */
const LEAST_SHARED_PAGES = 16384;

const hasThreads = (name: BuildName) => name.endsWith('-threads');

/** Shared memory reserves its maximum at once, and phones refuse 4 GiB. */
function sharedMemory(maximum = MEMORY_PAGES.maximum): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: MEMORY_PAGES.initial, maximum, shared: true });
  } catch (error) {
    if (maximum > LEAST_SHARED_PAGES) return sharedMemory(maximum / 2);
    throw new Error(`shared memory was refused (${error}).`);
  }
}

async function startBuild(name: BuildName, load: () => Promise<Build>) {
  // The memory comes first, so that a page which is refused it does not fetch a build that it
  // cannot use.
  const memory = hasThreads(name) ? sharedMemory() : undefined;
  const build = await load();
  const wasm = await inStage('instantiate', () => instantiate(build, memory));
  wasm.useWinograd(env().getBool('WASM_USE_WINOGRAD'));
  const threads = memory
    ? await startThreads(wasm, build.compiled, memory, wantedThreads())
    : ONE_THREAD;
  return { wasm, build: name, threads };
}

/** The builds that this host can run, best first. */
async function usableBuilds(): Promise<BuildName[]> {
  if (typeof WebAssembly !== 'object' || !(await env().getAsync('WASM_HAS_SIMD_SUPPORT'))) {
    throw new Error(
      'Argand needs WebAssembly SIMD, which is missing or turned off here (WASM_HAS_SIMD_SUPPORT is ' +
        "false). Use Chrome 95, Firefox 113, Safari 16.5, Node 20.16 or later, or the 'cpu' backend.",
    );
  }
  const simd = (await env().getAsync('WASM_HAS_RELAXED_SIMD_SUPPORT')) ? 'relaxed' : 'plain';
  const threaded = wantedThreads() > 1 && (await env().getAsync('WASM_HAS_MULTITHREAD_SUPPORT'));
  return [...new Set<BuildName>([threaded ? `${simd}-threads` : simd, simd, 'plain'])];
}

/** What `use` gives for the first build that works, with a warning if a better one did not. */
async function withBestBuild<T>(
  builds: Builds,
  names: BuildName[],
  use: (name: BuildName, load: () => Promise<Build>) => Promise<T>,
): Promise<T> {
  const failures: { name: BuildName; cause: string }[] = [];
  for (const name of names) {
    const load = builds[name];
    if (!load) continue;
    try {
      const result = await use(name, load);
      if (failures.length === 0) return result;
      const [best] = failures;
      const loss = hasThreads(best.name) ? 'without threads' : 'more slowly';
      console.warn(
        `Argand runs ${loss}, on its '${name}' build, because '${best.name}' did not start: ${best.cause}`,
      );
      return result;
    } catch (error) {
      failures.push({ name, cause: (error as Error).message });
    }
  }
  throw new Error(`Argand could not start: ${failures[failures.length - 1].cause}`);
}

/** Starts the best build that works. */
export async function startRuntime(builds: Builds): Promise<Runtime> {
  const names = await usableBuilds();
  const started = await withBestBuild(builds, names, startBuild);
  const unthreaded = names.slice(names.indexOf(started.build)).filter((name) => !hasThreads(name));
  return {
    ...started,
    loadUnthreaded: () => withBestBuild(builds, unthreaded, (_, load) => load()),
  };
}
