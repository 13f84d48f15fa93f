// Stands in for the official package's `dist/index.js`, and exports only the names that it has.
// Libraries combine that file with tfjs by `export *`, which drops every name that both export.
import '../index.js';

export {
  BackendWasm,
  getThreadsCount,
  setThreadsCount,
  setWasmPath,
  setWasmPaths,
  version_wasm,
} from '../index.js';
