// Node has no xz, but Python does, and Emscripten needs that anyway.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Environment } from './shell.js';

// WebAssembly has no alignment (pb), and a byte depends much on the one before it (lc).
// The decoder allocates the whole dictionary, so that is no larger than a binary needs.
const PROGRAM = `
import lzma, sys
options = dict(id=lzma.FILTER_LZMA2, preset=9 | lzma.PRESET_EXTREME, pb=0, lc=4, dict_size=2**20)
packed = lzma.compress(sys.stdin.buffer.read(), check=lzma.CHECK_CRC32, filters=[options])
sys.stdout.buffer.write(packed)
`;

export function xzOf(file: string, env: Environment): Uint8Array {
  const python = env.EMSDK_PYTHON ?? 'python3';
  return execFileSync(python, ['-c', PROGRAM], { env, input: readFileSync(file) });
}
