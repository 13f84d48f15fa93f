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
  // That one spec starts a worker with the cpu backend, from a path in tfjs's own repository.
  runner.configure({
    random: false,
    specFilter: (spec) => !spec.getFullName().includes('computation in worker'),
  });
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
  assert(passed >= 4106, `only ${passed} specs ran`);
});
