// usage: npm test [-- native node browser package]      Every suite, or only those named.
import { buildPackage } from './lib/build.js';
import { findChromium } from './lib/chromium.js';
import { buildPreset } from './lib/cmake.js';
import { BUILDS } from './lib/package.js';
import { announce, filesUnder, run, stop } from './lib/shell.js';
import { nativeEnvironment, relaxedSimdNode } from './lib/toolchain.js';

function runNodeTests(
  folder: string,
  options: string[],
  node = process.execPath,
  env = process.env,
): void {
  const files = filesUnder([folder], /\.test\.mjs$/);
  run(node, [...options, '--test', '--test-reporter=spec', ...files], env);
}

const SUITES: Record<string, () => void> = {
  native() {
    const env = nativeEnvironment();
    for (const preset of ['asan', 'tsan']) {
      announce(`Native tests: ${preset}`);
      buildPreset(preset, env);
      run('ctest', ['--preset', preset], env);
    }
  },
  node() {
    for (const build of BUILDS) {
      announce(`Node tests: ${build}`);
      const node = build.startsWith('relaxed') ? relaxedSimdNode() : process.execPath;
      runNodeTests('tests/js', [], node, { ...process.env, ARGAND_BUILD: build });
    }
  },
  browser() {
    announce('Browser tests');
    // They start Chromium through scripts/lib, which is TypeScript.
    runNodeTests('tests/browser', ['--import', 'tsx']);
  },
  package() {
    announce('Tests of the package and its commands');
    runNodeTests('tests/package', []);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
if (!chosen.every((name) => name in SUITES))
  stop(`The suites are: ${Object.keys(SUITES).join(', ')}.`);
if (chosen.includes('browser')) findChromium();
if (chosen.some((name) => name !== 'native')) await buildPackage();
for (const name of chosen) SUITES[name]();
announce('All tests passed');
