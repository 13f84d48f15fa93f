// usage: npm test [-- native browser package node oldest]   Every suite, or only those named.
//        npm test -- tests/js/graph.test.mjs                Only these files, on ARGAND_BUILD or plain.
import path from 'node:path';
import { findChromium, findFirefox } from './lib/browsers.js';
import { buildPackage } from './lib/build.js';
import { BUILDS, MODULES } from './lib/builds.js';
import { buildNative } from './lib/cmake.js';
import { installHosts, testsBesideOldestTfjs } from './lib/hosts.js';
import { type Job, type Outcome, runJobs } from './lib/jobs.js';
import { announce, filesUnder, run, stop } from './lib/shell.js';
import { nativeEnvironment, relaxedSimdNode } from './lib/toolchain.js';

const testsIn = (folder: string) => filesUnder([folder], /\.test\.mjs$/);

/**
 * Every Node test runs on these two builds, and so with each kind of SIMD, with threads and without.
 * The other two builds are linked from the same object files.
 */
const FULLY_TESTED_BUILDS = ['plain', 'relaxed-threads'];

/** These run on all four builds. They cover what linking can break: start-up, memory and each kernel. */
const TESTS_OF_EVERY_BUILD = ['differential', 'backend', 'conformance', 'lifecycle', 'memory'];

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

const testsNamed = (names: string[], folder: string) =>
  names.map((name) => `${folder}/${name}.test.mjs`);

function nodeJob(files: string[], build?: string): Job {
  // The browser tests start their browsers through scripts/lib, which is TypeScript.
  const loader = files.some((file) => file.startsWith('tests/browser')) ? ['--import', 'tsx'] : [];
  return {
    name: build ? `${files} on ${build}` : `${files}`,
    program: build?.startsWith('relaxed') ? relaxedSimdNode() : process.execPath,
    args: [...loader, '--test', '--test-reporter=spec', ...files],
    env: { ...process.env, ARGAND_BUILD: build },
  };
}

const jobForEach = (files: string[], build?: string) => files.map((file) => nodeJob([file], build));

/**
 * Each suite prepares what it needs and lists its jobs. The suites with the longest jobs come first,
 * so that no core is left with a long job at the end.
 */
const SUITES: Record<string, () => Job[]> = {
  native() {
    const env = nativeEnvironment();
    return ['asan', 'tsan'].map((preset) => {
      announce(`Compiling the native tests: ${preset}`);
      buildNative(preset, env);
      return { name: `native tests: ${preset}`, program: 'ctest', args: ['--preset', preset], env };
    });
  },
  browser: () => jobForEach(testsIn('tests/browser')),
  package() {
    installHosts();
    return jobForEach(testsIn('tests/package'));
  },
  node: () =>
    BUILDS.flatMap((build) => {
      const files = FULLY_TESTED_BUILDS.includes(build)
        ? testsIn('tests/js')
        : testsNamed(TESTS_OF_EVERY_BUILD, 'tests/js');
      return jobForEach(files, build);
    }),
  oldest: () => jobForEach(testsNamed(TESTS_OF_INTERNALS, testsBesideOldestTfjs())),
};

function report({ job, passed, seconds, output }: Outcome): void {
  console.error(`${passed ? 'ok    ' : 'FAILED'} ${seconds.toFixed(1).padStart(6)} s  ${job.name}`);
  if (!passed) console.error(output);
}

async function runSuites(names: string[]): Promise<void> {
  if (!names.every((name) => name in SUITES)) {
    stop(`Name test files, or some of the suites: ${Object.keys(SUITES).join(', ')}.`);
  }
  if (names.includes('browser')) for (const find of [findChromium, findFirefox]) find();
  if (names.some((name) => name !== 'native')) await buildPackage();
  const jobs = names.flatMap((name) => SUITES[name]());
  announce(`Running ${jobs.length} test programs`);
  const failed = (await runJobs(jobs, report)).filter(({ passed }) => !passed);
  if (failed.length > 0) stop(`Failed:\n${failed.map(({ job }) => `  ${job.name}`).join('\n')}`);
}

/** These tests load builds other than ARGAND_BUILD, so dist/ must hold all of them. */
const NEEDS_EVERY_BUILD = /^tests.(browser|package)|(docs|lifecycle)\.test/;

/** Builds only what these files need, and shows each test as it runs. */
async function runFiles(files: string[]): Promise<void> {
  const build = process.env.ARGAND_BUILD ?? 'plain';
  const needsEveryBuild = files.some((file) => NEEDS_EVERY_BUILD.test(file));
  await buildPackage(needsEveryBuild ? MODULES : [build, 'linalg']);
  if (files.some((file) => file.startsWith('tests/package'))) installHosts();
  const { program, args, env } = nodeJob(files, build);
  run(program, args, env);
}

const chosen = process.argv.slice(2);
if (chosen.some((name) => name.endsWith('.mjs'))) await runFiles(chosen.map(path.normalize));
else await runSuites(chosen.length > 0 ? chosen : Object.keys(SUITES));
announce('All tests passed');
