import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { announce, type Environment, findOnPath, outputOf, run, stop } from './shell.js';

/** Changing these needs a new folder name, here and in cmake/prefer_cached_toolchain.cmake. */
const PACKAGES = [
  'emscripten=4.0.9',
  'clangxx=21.1.8',
  'clang-tools=21.1.8',
  'compiler-rt=21.1.8',
  'catch2=3.16',
  'cmake=4.4',
  'ninja=1.13',
  'nodejs=26',
];
export const cacheFolder = process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache');
const folder = path.join(cacheFolder, 'argand', 'toolchain-1');

/** cmake/eigen.cmake looks for the same version in the same folder, and otherwise fetches it. */
const EIGEN = '5.0.1';

const LEAST_EMSCRIPTEN_MAJOR = 4;
const LEAST_BINARYEN = 121;

const BOTH_WAYS = `Argand needs Emscripten ${LEAST_EMSCRIPTEN_MAJOR} or later to build. Either
  - put its emcc on PATH, with CMake 3.25 or later (https://emscripten.org), or
  - put micromamba, mamba or conda on PATH (https://mamba.readthedocs.io), and this command will
    install everything it needs into ${folder}.`;

/** conda-forge has no build of the pinned Emscripten for Linux on Arm. */
const HAS_PINNED_TOOLCHAIN = process.platform !== 'linux' || process.arch === 'x64';

const OWN_TOOLS = `conda-forge has no Emscripten of the pinned version for Linux on ${process.arch}, so this command
cannot install it. Put the emcc of Emscripten ${LEAST_EMSCRIPTEN_MAJOR} or later on PATH, with CMake 3.25 or later
(https://emscripten.org).`;

function hasOwnEmscripten(): boolean {
  const major = outputOf('emcc', ['--version'])?.match(/\) (\d+)\.\d+\.\d+/)?.[1];
  return Number(major) >= LEAST_EMSCRIPTEN_MAJOR && findOnPath('cmake') !== undefined;
}

/** Installs conda-forge packages into `prefix`, once. Returns false if there is no installer. */
function install(prefix: string, packages: string[], description: string): boolean {
  const finishedMark = path.join(prefix, 'installed');
  if (existsSync(finishedMark)) return true;
  const installer = findOnPath('micromamba', 'mamba', 'conda');
  if (installer === undefined) return false;
  announce(`Installing ${description} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge'];
  run(installer, ['create', '--yes', '--prefix', prefix, ...source, ...packages]);
  writeFileSync(finishedMark, packages.join('\n'));
  return true;
}

/** The wasm-opt that Emscripten uses. */
export function wasmOptOf(env: Environment): string {
  return path.join(outputOf('em-config', ['BINARYEN_ROOT'], env)?.trim() ?? '', 'bin', 'wasm-opt');
}

/**
 * conda-forge pins Emscripten to a binaryen that rejects its options. A newer one cannot share its
 * folder, so it gets one of its own.
 */
function withWorkingBinaryen(env: Environment): Environment {
  const version = outputOf(wasmOptOf(env), ['--version'], env)?.match(/\d+/)?.[0];
  if (Number(version) >= LEAST_BINARYEN) return env;
  const prefix = path.join(cacheFolder, 'argand', `binaryen-${LEAST_BINARYEN}`);
  if (!install(prefix, [`binaryen=${LEAST_BINARYEN}`], 'binaryen')) {
    stop(`Emscripten needs binaryen ${LEAST_BINARYEN} or later: set EM_BINARYEN_ROOT to one.`);
  }
  return { ...env, EM_BINARYEN_ROOT: prefix };
}

function installEigen(): void {
  install(path.join(cacheFolder, 'argand', `eigen-${EIGEN}`), [`eigen=${EIGEN}`], 'Eigen');
}

/** The environment of the pinned toolchain, installed on first use; nothing if it cannot be. */
function pinnedEnvironment(): Environment | undefined {
  if (!HAS_PINNED_TOOLCHAIN) return undefined;
  if (!install(folder, PACKAGES, 'the toolchain (2 GB, once)')) return undefined;
  return {
    ...process.env,
    PATH: [path.join(folder, 'bin'), process.env.PATH].join(path.delimiter),
    CMAKE_GENERATOR: 'Ninja',
  };
}

/** An environment with emcc and cmake. */
export function wasmEnvironment(): Environment {
  const env = hasOwnEmscripten() ? process.env : pinnedEnvironment();
  if (!env) stop(HAS_PINNED_TOOLCHAIN ? BOTH_WAYS : OWN_TOOLS);
  installEigen();
  return withWorkingBinaryen(env);
}

/** An environment for native tests and linters: the pinned tools, or else the user's own. */
export function nativeEnvironment(): Environment {
  const env = pinnedEnvironment() ?? wasmEnvironment();
  installEigen();
  return env;
}

/** A Node that has relaxed SIMD, which came with version 22. */
export function relaxedSimdNode(): string {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  if (pinnedEnvironment() === undefined) {
    stop('The relaxed SIMD builds need Node 22 or later, or micromamba, mamba or conda to get it.');
  }
  return path.join(folder, 'bin', 'node');
}
