// usage: npm run lint      Formatters, linters, the type checker and the direction of includes.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { usesOfInternals, wrongWayImports } from './lib/layers.js';
import {
  announce,
  type Environment,
  filesUnder,
  outputOf,
  packageProgram,
  run,
  stop,
} from './lib/shell.js';
import { cppFiles } from './lib/sources.js';
import { nativeEnvironment, wasmEnvironment } from './lib/toolchain.js';

/** clang-tidy's arguments for a file. Those that only Emscripten compiles need its headers. */
function tidyArguments(file: string): string[] {
  if (!/^bindings\/(wasm|linalg)\//.test(file)) return ['--quiet', '-p', 'build/asan', file];
  const flags = outputOf('em++', ['--cflags'], wasmEnvironment())?.trim().split(' ') ?? [];
  return [
    '--quiet',
    file,
    '--',
    '-std=c++20',
    '-msimd128',
    '-Isrc',
    '-I.',
    ...flags,
    '-fexceptions',
  ];
}

async function tidy(files: string[], env: Environment): Promise<string[]> {
  const complaints: string[] = [];
  const takeFiles = async () => {
    for (let file = files.pop(); file !== undefined; file = files.pop()) {
      await promisify(execFile)('clang-tidy', tidyArguments(file), { env }).catch((error) =>
        complaints.push(error.stdout || error.message),
      );
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, takeFiles));
  return complaints;
}

function requireNone(problems: string[]): void {
  if (problems.length > 0) stop(problems.join('\n'));
}

const env = nativeEnvironment();

announce('Biome, which also finds import cycles, and the type checker');
run(packageProgram('biome'), ['ci', '--error-on-warnings']);
run(packageProgram('tsc'), []);

announce('The direction of includes and imports');
const sources = [...cppFiles(), ...filesUnder(['js', 'web', 'scripts', 'bench'], /\.ts$/)];
requireNone(
  sources.flatMap((file) => {
    const text = readFileSync(file, 'utf8');
    return [...wrongWayImports(file, text), ...usesOfInternals(file, text)];
  }),
);

announce('clang-format and clang-tidy');
run('clang-format', ['--dry-run', '--Werror', ...cppFiles()], env);

run('cmake', ['--preset', 'asan', '--log-level=WARNING'], env);
requireNone(
  await tidy(
    cppFiles().filter((file) => file.endsWith('.cpp')),
    env,
  ),
);
