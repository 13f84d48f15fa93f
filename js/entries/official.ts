// The official package's `dist/index.js`, with its exports alone. Libraries join that file and tfjs
// by `export *`, which drops every name that both have.
import '../index.js';

export {
  BackendWasm,
  getThreadsCount,
  setThreadsCount,
  setWasmPath,
  setWasmPaths,
  version_wasm,
} from '../index.js';
