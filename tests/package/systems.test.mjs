// A clone says so where it cannot build. The system is faked before the script starts.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

function refusalOn(facts, args) {
  const fakes = Object.entries(facts).map(
    ([name, value]) => `Object.defineProperty(process, '${name}', { value: '${value}' });`,
  );
  const { status, stderr } = spawnSync(process.execPath, args(fakes.join('')), {
    encoding: 'utf8',
    env: { PATH: '' },
  });
  assert.equal(status, 1);
  return stderr;
}

test('native Windows is sent to WSL', () => {
  const args = (fakes) => [
    '--import',
    `data:text/javascript,${fakes}`,
    'scripts/run.mjs',
    'scripts/build.ts',
  ];
  assert.match(refusalOn({ platform: 'win32' }, args), /native Windows.*WSL/);
});

test('Linux on Arm is asked for an Emscripten of its own', () => {
  const program = "import('./scripts/lib/toolchain.ts').then((it) => it.wasmEnvironment());";
  // The loader is started first, since it needs its own binary for the true system.
  const args = (fakes) => [
    '--import',
    'tsx',
    '--eval',
    `import('./scripts/lib/shell.ts').then(() => { ${fakes} ${program} });`,
  ];
  assert.match(
    refusalOn({ platform: 'linux', arch: 'arm64' }, args),
    /no Emscripten .* Linux on arm64.*emcc/s,
  );
});
