// usage: npm test [-- native node oldest browser package]      Every suite, or only those named.
//        npm test -- tests/js/graph.test.mjs            Only these files, on one build: ARGAND_BUILD, or plain.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { findChromium, findFirefox } from './lib/browsers.js';
import { buildPackage } from './lib/build.js';
import { BUILDS } from './lib/builds.js';
import { buildPreset } from './lib/cmake.js';
import { installHosts, testsBesideOldestTfjs } from './lib/hosts.js';
import { announce, filesUnder, run, stop } from './lib/shell.js';
import { nativeEnvironment, relaxedSimdNode } from './lib/toolchain.js';

const testsIn = (folder: string) => filesUnder([folder], /\.test\.mjs$/);

/** The tests of what js/tfjs does with tfjs-core's internals. */
const TESTS_OF_INTERNALS = [
  'backend',
  'compile',
  'doubles',
  'gradient_tape',
  'graph',
  'lifecycle',
  'memory',
  'operands',
  'stream',
  'training',
];

function runNodeTests(files: string[], build = 'plain'): void {
  const node = build.startsWith('relaxed') ? relaxedSimdNode() : process.execPath;
  // The browser tests start their browsers through scripts/lib, which is TypeScript.
  const loader = files.some((file) => file.startsWith('tests/browser')) ? ['--import', 'tsx'] : [];
  const env = { ...process.env, ARGAND_BUILD: build };
  // Node would leave one core idle. The other suites have files that share a folder or a browser.
  const jobs = files.some((file) => /^tests.(browser|package)/.test(file))
    ? 1
    : availableParallelism();
  const options = ['--test', '--test-reporter=spec', `--test-concurrency=${jobs}`];
  run(node, [...loader, ...options, ...files], env);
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
      runNodeTests(testsIn('tests/js'), build);
    }
  },
  oldest() {
    announce('Node tests: the oldest tfjs');
    const folder = testsBesideOldestTfjs();
    runNodeTests(TESTS_OF_INTERNALS.map((name) => `${folder}/${name}.test.mjs`));
  },
  browser() {
    announce('Browser tests');
    runNodeTests(testsIn('tests/browser'));
  },
  package() {
    installHosts();
    announce('Tests of the package and its commands');
    runNodeTests(testsIn('tests/package'));
  },
};

async function runSuites(names: string[]): Promise<void> {
  if (!names.every((name) => name in SUITES)) {
    stop(`Name test files, or some of the suites: ${Object.keys(SUITES).join(', ')}.`);
  }
  if (names.includes('browser')) for (const find of [findChromium, findFirefox]) find();
  if (names.some((name) => name !== 'native')) await buildPackage();
  for (const name of names) SUITES[name]();
}

/** Tests in a page or of the package, and two that start other builds than the one under test. */
const NEEDS_EVERY_BUILD = /^tests.(browser|package)|(docs|lifecycle)\.test/;

/** The edit loop. */
async function runFiles(files: string[]): Promise<void> {
  const build = process.env.ARGAND_BUILD ?? 'plain';
  await buildPackage(files.some((file) => NEEDS_EVERY_BUILD.test(file)) ? BUILDS : [build]);
  if (files.some((file) => file.startsWith('tests/package'))) installHosts();
  runNodeTests(files, build);
}

const chosen = process.argv.slice(2);
if (chosen.some((name) => name.endsWith('.mjs'))) await runFiles(chosen.map(path.normalize));
else await runSuites(chosen.length > 0 ? chosen : Object.keys(SUITES));
announce('All tests passed');
