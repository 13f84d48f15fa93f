import type { WasmModule } from './module.js';

const START_LIMIT_MS = 5000;

/**
 * The worker's code is a string, because bundlers tend to lose separate worker files. See
 * bindings/wasm/workers.cpp.
 */
const WORKER_SOURCE = `
const port = globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort ?? self;
port.addEventListener('message', ({ data: { compiled, memory, entry, index } }) => {
  const imports = {};
  for (const { module, name, kind } of WebAssembly.Module.imports(compiled)) {
    const unavailable = () => { throw new Error('a worker called ' + name); };
    (imports[module] ??= {})[name] = kind === 'memory' ? memory : unavailable;
  }
  imports.env.installFunction = (start, size, slot) => {
    try {
      memory.grow(0); // brings this thread's buffer up to date
      const module = new WebAssembly.Module(new Uint8Array(memory.buffer, start >>> 0, size).slice());
      table.grow(Math.max(slot + 1 - table.length, 0));
      table.set(slot, new WebAssembly.Instance(module, { m: { m: memory, t: table } }).exports.f);
      return slot;
    } catch {
      return 0;
    }
  };
  const table = new WebAssembly.Instance(compiled, imports).exports.__indirect_function_table;
  port.postMessage('ready');
  table.get(entry)(index);
}, { once: true });`;

interface PoolWorker {
  ready: Promise<unknown>;
  end(): void;
}

function startWorker(job: object): PoolWorker {
  const nodeThreads = globalThis.process?.getBuiltinModule?.('node:worker_threads');
  if (nodeThreads) {
    const worker = new nodeThreads.Worker(WORKER_SOURCE, { eval: true, execArgv: [] });
    worker.postMessage(job);
    const ready = new Promise((resolve, reject) =>
      worker.once('message', resolve).on('error', reject),
    );
    // An earlier `unref` would let the process exit while it waits for the worker.
    return { ready: ready.then(() => worker.unref()), end: () => void worker.terminate() };
  }
  const address = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }));
  const worker = new Worker(address);
  worker.postMessage(job);
  const ready = new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => {
      event.preventDefault();
      const advice = "A Content Security Policy must allow 'blob:' in worker-src.";
      reject(new Error(event.message || advice));
    };
  });
  return {
    ready: ready.finally(() => URL.revokeObjectURL(address)),
    end: () => worker.terminate(),
  };
}

export interface Threads {
  count: number;
  end(): void;
}

export const ONE_THREAD: Threads = { count: 1, end() {} };

/** Starts workers for the module's thread pool. If any cannot start, the module runs on one thread. */
export async function startThreads(
  wasm: WasmModule,
  compiled: WebAssembly.Module,
  memory: WebAssembly.Memory,
  count: number,
): Promise<Threads> {
  const workers: PoolWorker[] = [];
  const end = () => {
    wasm.stopWorkers();
    for (const worker of workers) {
      worker.ready.catch(() => {});
      worker.end();
    }
  };
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    const entry = wasm.prepareWorkers(count);
    for (let index = 1; index < count; index++)
      workers.push(startWorker({ compiled, memory, entry, index }));
    const tooLate = new Promise((_, reject) => {
      const message = `They took more than ${START_LIMIT_MS / 1000} seconds.`;
      timer = setTimeout(reject, START_LIMIT_MS, new Error(message));
    });
    await Promise.race([Promise.all(workers.map((worker) => worker.ready)), tooLate]);
    wasm.setThreads(count);
    return { count, end };
  } catch (error) {
    end();
    console.warn(
      `Argand runs without threads, because its workers did not start. ${(error as Error).message}`,
    );
    return ONE_THREAD;
  } finally {
    clearTimeout(timer);
  }
}
