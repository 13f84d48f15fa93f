// The host's part in bindings/extension.h, as a library for Emscripten's glue. The work is done by
// the `Extension` of js/runtime/extension.ts that has been linked to this instance.
addToLibrary({
  callExtension__sig: 'iiii',
  callExtension: (ranges, inputCount, outputCount) =>
    Module.extension?.runStep(wasmMemory, ranges, inputCount, outputCount),
});
