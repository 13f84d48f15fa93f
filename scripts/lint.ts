// usage: npm run lint      Formatters, linters, the type checker and the direction of includes.
import { readFileSync } from 'node:fs';
import { usesOfInternals, wrongWayImports } from './lib/layers.js';
import { announce, filesUnder, packageProgram, run, stop } from './lib/shell.js';
import { cppFiles } from './lib/sources.js';
import { tidy } from './lib/tidy.js';
import { nativeEnvironment } from './lib/toolchain.js';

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
requireNone(await tidy(env));
