// Runs clang-tidy. It skips the files that passed last time and have not changed.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runJobs } from './jobs.js';
import { type Environment, filesUnder, outputOf, run } from './shell.js';
import { cppFiles } from './sources.js';
import { cacheFolder, clangTidy, wasmEnvironment } from './toolchain.js';

const PASSED = path.join(cacheFolder, 'argand', 'passed-clang-tidy.txt');

const COMMANDS_FOLDER = 'build/tidy';

const SETTINGS = ['.clang-tidy', 'CMakeLists.txt', 'CMakePresets.json', 'scripts/lib/tidy.ts'];

/** clang-tidy's arguments for a file. Those that only Emscripten compiles need its headers. */
function tidyArguments(file: string): string[] {
  if (!/^bindings\/(wasm|linalg)\//.test(file)) return ['--quiet', '-p', COMMANDS_FOLDER, file];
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

/** Hashes a source with all else that could change the verdict: every header, the flags and the tool. */
function fingerprinter(toolVersion: string): (file: string) => string {
  const headers = cppFiles().filter((file) => !file.endsWith('.cpp'));
  const shared = createHash('sha256').update(toolVersion);
  for (const file of [...headers, ...SETTINGS, ...filesUnder(['cmake'], /\.cmake$/)].sort())
    shared.update(file).update(readFileSync(file));
  return (file) => shared.copy().update(file).update(readFileSync(file)).digest('hex');
}

/** Returns clang-tidy's output for each file that fails. */
export async function tidy(env: Environment): Promise<string[]> {
  // clang-tidy cannot read the compiler's precompiled headers, so it gets commands without them.
  const settings = ['-B', COMMANDS_FOLDER, '-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON'];
  run('cmake', ['--preset', 'asan', '--log-level=WARNING', ...settings], env);

  const program = clangTidy();
  const fingerprintOf = fingerprinter(outputOf(program, ['--version'], env) ?? '');
  const passedBefore = existsSync(PASSED) ? readFileSync(PASSED, 'utf8').split('\n') : [];
  const files = cppFiles().filter((file) => file.endsWith('.cpp'));
  const fingerprints = new Map(files.map((file) => [file, fingerprintOf(file)]));
  const jobs = [...fingerprints]
    .filter(([, fingerprint]) => !passedBefore.includes(fingerprint))
    .map(([file]) => ({ name: file, program, args: tidyArguments(file), env }));
  const failures = (await runJobs(jobs)).filter(({ passed }) => !passed);

  for (const { job } of failures) fingerprints.delete(job.name);
  mkdirSync(path.dirname(PASSED), { recursive: true });
  writeFileSync(PASSED, [...fingerprints.values()].join('\n'));
  return failures.map(({ output }) => output);
}
