import { env } from '@tensorflow/tfjs-core';
import { BUILDS } from './builds.js';
import type { Build, BuildName, WasmModule } from './module.js';
import { MEMORY_PAGES } from './protocol.js';
import { wantedThreads } from './settings.js';
import { ONE_THREAD, startThreads, type Threads } from './workers.js';

export interface Runtime {
  wasm: WasmModule;
  build: BuildName;
  threads: Threads;
}

const compiledBuilds = new Map<BuildName, WebAssembly.Module>();

async function compile({ binary }: Build): Promise<WebAssembly.Module> {
  const gzipped = Uint8Array.from(atob(binary), (character) => character.charCodeAt(0));
  const inflated = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(inflated).arrayBuffer());
}

async function startBuild(name: BuildName, load: () => Promise<Build>): Promise<Runtime> {
  // First, so that a page which is refused shared memory does not fetch a build it cannot use.
  const memory = name.endsWith('-threads')
    ? new WebAssembly.Memory({ ...MEMORY_PAGES, shared: true })
    : undefined;
  const build = await load();
  const compiled = compiledBuilds.get(name) ?? (await compile(build));
  compiledBuilds.set(name, compiled);
  const wasm = await new Promise<WasmModule>((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      receive: (it: WebAssembly.Instance) => void,
    ) => void WebAssembly.instantiate(compiled, imports).then(receive).catch(reject);
    build.createModule({ wasmMemory: memory, instantiateWasm }).then(resolve, reject);
  });
  wasm.useWinograd(env().getBool('WASM_USE_WINOGRAD'));
  const threads = memory ? await startThreads(wasm, compiled, memory, wantedThreads()) : ONE_THREAD;
  return { wasm, build: name, threads };
}

/** The builds that this host can run, best first. */
async function usableBuilds(): Promise<BuildName[]> {
  if (typeof WebAssembly !== 'object' || !(await env().getAsync('WASM_HAS_SIMD_SUPPORT'))) {
    throw new Error(
      'Argand needs WebAssembly SIMD, which is missing or turned off here (WASM_HAS_SIMD_SUPPORT is ' +
        "false). Use Chrome 95, Firefox 113, Safari 16.4, Node 20.16 or later, or the 'cpu' backend.",
    );
  }
  const simd = (await env().getAsync('WASM_HAS_RELAXED_SIMD_SUPPORT')) ? 'relaxed' : 'plain';
  const threaded = (await env().getAsync('WASM_HAS_MULTITHREAD_SUPPORT')) && wantedThreads() > 1;
  return [...new Set<BuildName>([threaded ? `${simd}-threads` : simd, simd, 'plain'])];
}

function cureFor(cause: unknown): string {
  if (cause instanceof WebAssembly.CompileError) {
    return "Allow 'wasm-unsafe-eval' in the script-src of the Content Security Policy, or update the browser.";
  }
  if (cause instanceof RangeError) return 'Free some memory and try again.';
  return "Deploy all of the files that the bundler made, or the package's whole dist folder.";
}

/** Starts the best build that works. */
export async function startRuntime(): Promise<Runtime> {
  let cause: unknown;
  for (const name of await usableBuilds()) {
    const load = BUILDS[name];
    try {
      if (load) return await startBuild(name, load);
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Argand could not start: ${cause}. ${cureFor(cause)}`);
}
