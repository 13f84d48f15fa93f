// emlapack: reference LAPACK, compiled to WebAssembly.

export type Routine = (...pointers: number[]) => void;

/** The few of emlapack's exports that the benchmark uses. */
export interface Lapack extends Record<'_dgesv_' | '_dpotrf_' | '_dgesdd_' | '_dsyevd_', Routine> {
  HEAP32: Int32Array;
  HEAPF64: Float64Array;
  _malloc(bytes: number): number;
}

/** Its script fills in the object called `Module`. Only Node has a `require` for it. */
export function startLapack(script: string, wasmBinary: Uint8Array, require?: unknown) {
  return new Promise<{ lapack: Lapack }>((resolve) => {
    const onRuntimeInitialized = () => resolve({ lapack: settings as unknown as Lapack });
    const settings = { wasmBinary, onRuntimeInitialized, TOTAL_STACK: 2 ** 19, printErr() {} };
    new Function('Module', 'require', 'module', script)(settings, require, {});
  });
}
