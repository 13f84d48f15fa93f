import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type Environment, run } from './shell.js';

/** Configures a preset if that has not been done, and builds its targets: all, if none are named. */
export function buildPreset(preset: string, env: Environment, targets: string[] = []): void {
  configurePreset(preset, env);
  const jobs = ['--parallel', `${availableParallelism()}`];
  run(
    'cmake',
    ['--build', '--preset', preset, ...jobs, ...targets.flatMap((name) => ['--target', name])],
    env,
  );
}

function configurePreset(preset: string, env: Environment): void {
  if (existsSync(`build/${preset}/compile_commands.json`)) return;
  if (preset === 'wasm') run('emcmake', ['cmake', '--preset', preset], env);
  else run('cmake', ['--preset', preset], env);
}
