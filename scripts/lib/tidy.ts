// Runs clang-tidy. All files take about ten minutes, so it skips those that passed last time unchanged.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { type Environment, filesUnder, outputOf } from './shell.js';
import { cppFiles } from './sources.js';
import { cacheFolder, wasmEnvironment } from './toolchain.js';

const PASSED = path.join(cacheFolder, 'argand', 'passed-clang-tidy.txt');

const SETTINGS = ['.clang-tidy', 'CMakeLists.txt', 'CMakePresets.json', 'scripts/lib/tidy.ts'];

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

/** Hashes a source with all else that could change the verdict: every header, the flags and the tool. */
function fingerprinter(env: Environment): (file: string) => string {
  const headers = cppFiles().filter((file) => !file.endsWith('.cpp'));
  const shared = createHash('sha256').update(outputOf('clang-tidy', ['--version'], env) ?? '');
  for (const file of [...headers, ...SETTINGS, ...filesUnder(['cmake'], /\.cmake$/)].sort())
    shared.update(file).update(readFileSync(file));
  return (file) => shared.copy().update(file).update(readFileSync(file)).digest('hex');
}

/** Gives the complaints. */
export async function tidy(env: Environment): Promise<string[]> {
  const fingerprintOf = fingerprinter(env);
  const passedBefore = existsSync(PASSED) ? readFileSync(PASSED, 'utf8').split('\n') : [];
  const files = cppFiles().filter((file) => file.endsWith('.cpp'));
  const [passed, complaints]: string[][] = [[], []];
  const takeFiles = async () => {
    for (let file = files.pop(); file !== undefined; file = files.pop()) {
      const fingerprint = fingerprintOf(file);
      if (passedBefore.includes(fingerprint)) {
        passed.push(fingerprint);
        continue;
      }
      await promisify(execFile)('clang-tidy', tidyArguments(file), { env }).then(
        () => passed.push(fingerprint),
        (error) => complaints.push(error.stdout || error.message),
      );
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, takeFiles));
  mkdirSync(path.dirname(PASSED), { recursive: true });
  writeFileSync(PASSED, passed.join('\n'));
  return complaints;
}
