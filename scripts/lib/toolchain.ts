import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { announce, type Environment, findOnPath, outputOf, run, stop } from './shell.js';

// Changing a version needs a new folder name, here and in cmake/prefer_cached_toolchain.cmake.
// Emscripten brings Clang, its runtime and Node with it, so their versions are pinned from the start.
const BUILD_PACKAGES = [
  'emscripten=4.0.9',
  'clangxx=21.1.8',
  'compiler-rt=21.1.8',
  'cmake=4.4',
  'ninja=1.13',
  'nodejs=26',
];
const TEST_PACKAGES = ['clang-format=21.1.8', 'catch2=3.16'];

export const cacheFolder = process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache');
const folder = path.join(cacheFolder, 'argand', 'toolchain-1');

/** cmake/eigen.cmake looks for the same version in the same folder, and otherwise fetches it. */
const EIGEN = '5.0.1';

/** From version 22 it skips system headers, which would be most of its time. */
const CLANG_TIDY = '22.1.0';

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

/** Installs the conda-forge packages that `prefix` lacks. Returns false if there is no installer. */
function install(prefix: string, packages: string[], description: string): boolean {
  const record = path.join(prefix, 'installed');
  const present = existsSync(record) ? readFileSync(record, 'utf8').split('\n') : [];
  if (packages.every((name) => present.includes(name))) return true;
  const installer = findOnPath('micromamba', 'mamba', 'conda');
  if (installer === undefined) return false;
  announce(`Installing ${description} into ${prefix}`);
  // A folder without a record is left from an installation that was interrupted.
  if (present.length === 0) rmSync(prefix, { recursive: true, force: true });
  const command = present.length === 0 ? 'create' : 'install';
  const all = [...new Set([...present, ...packages])];
  const source = ['--override-channels', '--channel', 'conda-forge'];
  run(installer, [command, '--yes', '--prefix', prefix, ...source, ...all]);
  writeFileSync(record, all.join('\n'));
  return true;
}

/** The wasm-opt that Emscripten uses. */
export function wasmOptOf(env: Environment): string {
  return path.join(outputOf('em-config', ['BINARYEN_ROOT'], env)?.trim() ?? '', 'bin', 'wasm-opt');
}

/**
 * conda-forge pins Emscripten to a binaryen that rejects its options. A newer binaryen cannot be
 * installed beside it, so it gets a folder of its own.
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

export function installEigen(): void {
  install(path.join(cacheFolder, 'argand', `eigen-${EIGEN}`), [`eigen=${EIGEN}`], 'Eigen');
}

/** Installs the pinned toolchain on first use, and returns its environment, or undefined if it cannot. */
function pinnedEnvironment(): Environment | undefined {
  if (!HAS_PINNED_TOOLCHAIN) return undefined;
  if (!install(folder, BUILD_PACKAGES, 'the toolchain (2 GB, once)')) return undefined;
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
  return withWorkingBinaryen(env);
}

/** An environment for native tests and linters: the pinned tools, or else the user's own. */
export function nativeEnvironment(): Environment {
  const pinned = pinnedEnvironment();
  if (pinned) install(folder, TEST_PACKAGES, 'clang-format and Catch2');
  installEigen();
  return pinned ?? wasmEnvironment();
}

/** The pinned clang-tidy, or else the user's own. It is newer than the compiler, so it has its own folder. */
export function clangTidy(): string {
  const prefix = path.join(cacheFolder, 'argand', `clang-tidy-${CLANG_TIDY}`);
  // The second package has the compiler's built-in headers, such as stddef.h.
  const packages = [`clang-tools=${CLANG_TIDY}`, `clang-22=${CLANG_TIDY}`];
  const isInstalled = HAS_PINNED_TOOLCHAIN && install(prefix, packages, 'clang-tidy');
  return isInstalled ? path.join(prefix, 'bin', 'clang-tidy') : 'clang-tidy';
}

/** A Node that has relaxed SIMD, which came with version 22. */
export function relaxedSimdNode(): string {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  if (pinnedEnvironment() === undefined) {
    stop('The relaxed SIMD builds need Node 22 or later, or micromamba, mamba or conda to get it.');
  }
  return path.join(folder, 'bin', 'node');
}
