// The host's part in src/compute/generated/function.cpp, as a library for Emscripten's glue. Workers
// have no glue, and do the same in js/runtime/workers.ts.
addToLibrary({
  installFunction__deps: ['$wasmTable'],
  installFunction__sig: 'ipii',
  installFunction(start, size, slot) {
    try {
      const module = new WebAssembly.Module(new Uint8Array(wasmMemory.buffer, start, size).slice());
      const { f } = new WebAssembly.Instance(module, { m: { m: wasmMemory, t: wasmTable } })
        .exports;
      const place = slot || wasmTable.grow(1);
      wasmTable.set(place, f);
      return place;
    } catch {
      // Some hosts, such as Cloudflare Workers, allow no new code. The module then does without.
      return 0;
    }
  },
});
