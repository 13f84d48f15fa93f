import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type Environment, run } from './shell.js';

const isConfigured = (preset: string) => existsSync(`build/${preset}/compile_commands.json`);

function buildTargets(preset: string, env: Environment, targets: string[]): void {
  const jobs = ['--parallel', `${availableParallelism()}`];
  run(
    'cmake',
    ['--build', '--preset', preset, ...jobs, ...targets.flatMap((name) => ['--target', name])],
    env,
  );
}

/** Configures a native preset if that has not been done, and builds it. */
export function buildNative(preset: string, env: Environment): void {
  if (!isConfigured(preset)) run('cmake', ['--preset', preset], env);
  buildTargets(preset, env, []);
}

/** Builds WebAssembly modules. CMake looks for Eigen only once linalg has been asked for. */
export function buildWasm(modules: string[], env: Environment): void {
  const configure = (linalg: string) =>
    run('emcmake', ['cmake', '--preset', 'wasm', `-DARGAND_LINALG=${linalg}`], env);
  const needsEigen = modules.includes('linalg');
  const isLinalgOff = () =>
    readFileSync('build/wasm/CMakeCache.txt', 'utf8').includes('ARGAND_LINALG:BOOL=OFF');
  if (!isConfigured('wasm') || (needsEigen && isLinalgOff())) configure(needsEigen ? 'ON' : 'OFF');
  buildTargets('wasm', env, modules);
}
