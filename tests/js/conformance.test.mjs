// Runs the specs that ship inside @tensorflow/tfjs-core on this backend.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { BUILD, FLAGS } from './support/backend.mjs';

const require = createRequire(import.meta.url);
const coreFolder = path.dirname(require.resolve('@tensorflow/tfjs-core'));

/** Files about model storage, platforms and tfjs's own tooling, which run no kernels. */
const NOT_ABOUT_BACKENDS =
  /^(io|platforms)\/|^(version|environment|flags|serialization|(jasmine|browser|device|hash)_util)_test/;

/**
 * The specs that are not run, by their reason. Each demands a gradient that is not the derivative, or
 * none, and gradient_values.test.mjs checks the true one.
 */
const EXCLUDED = {
  'equal extremes must share the gradient, but the spec gives each all of it': [
    'max',
    'min',
  ].flatMap((op) => [
    `${op} ${op} gradient: 1D, ties`,
    `${op} ${op} gradient: ties, 2D, axes=-1, keepDims=false`,
    `${op} ${op} gradient: ties, 3D, axes=[1, 2], keepDims=false`,
    `${op} ${op} gradient: ties, 4D, axes=[1, 2, 3], keepDims=false`,
    `${op} ${op} gradient: ties, 4D, axes=[2, 3], keepDims=true`,
  ]),
  'the spec leaves the reflections out of the gradient': [
    'mirrorPad grad',
    'mirrorPad gradient with clones',
  ],
  'the spec counts the padding in the gradient, though not in the average': [
    'avgPool gradient x=[3,3,1] f=[3,3] s=1 p=explicit',
  ],
  'the spec demands an Error for a gradient that exists': [
    'depthwiseConv2d gradients throws error on dilations > 1',
  ],
};

/** Without the name and the flags of the environment, which tfjs puts after that of the suite. */
const nameOf = (spec) => spec.getFullName().replace(` ${BUILD} ${JSON.stringify(FLAGS)}`, '');

const isExcluded = (spec) => Object.values(EXCLUDED).flat().includes(nameOf(spec));

/** The specs are ES modules with bare paths, which Node cannot load as they are. */
function bundleSpecs() {
  const listed = readFileSync(path.join(coreFolder, 'tests.js'), 'utf8').match(
    /(?<=^import '\.\/).*(?=')/gm,
  );
  const imports = listed
    .filter((file) => !NOT_ABOUT_BACKENDS.test(file))
    .map((file) => `require('./${file}');`);
  const outfile = path.resolve(`build/specs/${BUILD}.cjs`);
  const environment = { name: BUILD, backendName: 'wasm', isDataSync: true, flags: FLAGS };
  buildSync({
    stdin: {
      resolveDir: coreFolder,
      contents: `require('./index');
        require('./public/chained_ops/register_all_chained_ops');
        require('./register_all_gradients');
        require('./jasmine_util').setTestEnvs([${JSON.stringify(environment)}]);
        ${imports.join('\n')}`,
    },
    alias: { '@tensorflow/tfjs-core': path.join(coreFolder, 'index.js') },
    external: ['node-fetch'],
    bundle: true,
    ignoreAnnotations: true,
    platform: 'node',
    logLevel: 'error',
    outfile,
  });
  return outfile;
}

test("tfjs-core's specs pass", async (context) => {
  const jasmine = require('jasmine-core');
  const runner = jasmine.boot(jasmine).getEnv();
  runner.configure({ random: false, specFilter: (spec) => !isExcluded(spec) });
  const failures = [];
  let passed = 0;
  const note = ({ fullName, failedExpectations: [failure] }) =>
    failure && failures.push(`${fullName}: ${failure.message}`);
  runner.addReporter({
    specDone: (spec) => (spec.status === 'passed' ? passed++ : note(spec)),
    suiteDone: note,
  });
  for (const method of ['log', 'warn']) context.mock.method(console, method, () => {});
  require(bundleSpecs());
  await runner.execute();

  assert(failures.length === 0, failures.join('\n'));
  context.diagnostic(`${passed} specs`);
  assert(passed >= 4106 - Object.values(EXCLUDED).flat().length, `only ${passed} specs ran`);
});
