// The host's part in bindings/extension.h. It needs no tfjs, so it also runs on the audio thread.

/** What bindings/linalg exports. Addresses count words of 4 bytes, and 0 stands for a failure. */
export interface ExtensionExports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  /** Text with a line for each row: its name and its parameters, separated by spaces. */
  kernelTable(): number;
  /** Makes room for the message, or for the next plane of the operands. */
  addInput(words: number): number;
  /** Gives the results' types as int32: their count, and a dtype, a rank and dimensions for each. */
  run(): number;
  /** A plane of the results. */
  outputAt(index: number): number;
  /** Text that says why the call has failed. */
  causeAt(): number;
  clear(): void;
}

/**
 * 64 MiB. A WebAssembly heap cannot shrink. An extension's holds nothing between calls, so an
 * instance that grows beyond this size is discarded.
 */
const MOST_KEPT_WORDS = 2 ** 24;

const NO_WORDS: Int32Array = /* @__PURE__ */ new Int32Array(0);

/** It copies by a loop, because `subarray` would leave garbage. */
function copy(from: Int32Array, first: number, to: Int32Array, at: number, count: number): void {
  for (let i = 0; i < count; i++) to[at + i] = from[first + i];
}

/** A module with a heap and kernels of its own, which serves one instance of the main module. */
export class Extension {
  /** All of its heap. */
  words = NO_WORDS;
  private mainWords = NO_WORDS;
  private instance: ExtensionExports | undefined;

  constructor(readonly compiled: WebAssembly.Module) {}

  /** Each call is between a `begin` and an `end`. */
  begin(): ExtensionExports {
    return this.instance ?? this.start();
  }

  end(): void {
    this.instance?.clear();
    if (this.words.length > MOST_KEPT_WORDS) this.discard();
  }

  /** Runs a step of a program. It never throws, because the main module could not catch that. */
  runStep(main: WebAssembly.Memory, ranges: number, inputs: number, outputs: number): boolean {
    try {
      const instance = this.begin();
      const heap = this.viewOf(main, ranges, 1 + inputs + outputs);
      let range = ranges + 2;
      let status = 1;
      for (let k = 0; k < inputs && status; k++, range += 2) {
        status = instance.addInput(heap[range + 1]);
        if (status) copy(heap, heap[range], this.words, status, heap[range + 1]);
      }
      status &&= instance.run();
      if (!status) copy(this.words, instance.causeAt(), heap, heap[ranges], heap[ranges + 1]);
      for (let k = 0; k < outputs && status; k++, range += 2)
        copy(this.words, instance.outputAt(k), heap, heap[range], heap[range + 1]);
      this.end();
      return status !== 0;
    } catch {
      this.discard();
      return false;
    }
  }

  /** Growth leaves a view of private memory empty, and one of shared memory too short. */
  private viewOf(main: WebAssembly.Memory, ranges: number, count: number): Int32Array {
    const heap = this.mainWords;
    const end = ranges + 2 * count;
    let covers = end <= heap.length;
    for (let range = ranges; range < end && covers; range += 2)
      covers = heap[range] + heap[range + 1] <= heap.length;
    if (!covers) this.mainWords = new Int32Array(main.buffer);
    return this.mainWords;
  }

  private start(): ExtensionExports {
    const renewView = () => {
      this.words = new Int32Array(instance.memory.buffer);
    };
    const imports = { env: { emscripten_notify_memory_growth: renewView } };
    const { exports } = new WebAssembly.Instance(this.compiled, imports);
    const instance = exports as unknown as ExtensionExports;
    instance._initialize();
    renewView();
    this.instance = instance;
    return instance;
  }

  private discard(): void {
    this.instance = undefined;
    this.words = NO_WORDS;
  }
}
