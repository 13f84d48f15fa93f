/** Emscripten's JavaScript for the linear algebra module. It starts that synchronously. */
export function createModule<Exports>(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance) => void,
  ): void;
}): Exports;
