// Starting, failing to start, and being removed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ag, BUILD, FLAGS, tf } from './support/backend.mjs';

const factory = tf.findBackendFactory('wasm');

function restart(flags = {}) {
  tf.removeBackend('wasm');
  tf.registerBackend('wasm', factory);
  tf.env().reset();
  for (const [name, value] of Object.entries({ ...FLAGS, ...flags })) tf.env().set(name, value);
  return tf.setBackend('wasm');
}

test("the official package's settings are accepted", async () => {
  ag.setWasmPaths('/nowhere/');
  ag.setWasmPaths({ 'tfjs-backend-wasm.wasm': '/nowhere.wasm' }, true);
  ag.setWasmPath('/nowhere.wasm');
  assert(await restart());
  assert(tf.backend() instanceof ag.BackendWasm);
  assert.equal(ag.getThreadsCount(), BUILD.endsWith('threads') ? 2 : 1);
});

test('without SIMD it does not start, and says why', async (context) => {
  const warn = context.mock.method(console, 'warn', () => {});
  assert.equal(await restart({ WASM_HAS_SIMD_SUPPORT: false }), false);
  assert.match(warn.mock.calls.at(-1).arguments[0], /needs WebAssembly SIMD/);
  assert.throws(() => ag.fft([1]), /fft: the backend is not ready/);
});

test('without an internal of tfjs-core that it needs, it does not start, and names that', async (context) => {
  const warn = context.mock.method(console, 'warn', () => {});
  tf.engine().moveData = undefined;
  context.after(() => delete tf.engine().moveData);
  assert.equal(await restart(), false);
  assert.match(
    warn.mock.calls.at(-1).arguments[0],
    /tfjs-core \d\.\d+\.\d+ lacks engine\.moveData\./,
  );
});

test('it takes a smaller shared memory if it must, and else warns and runs on one thread', async (context) => {
  const warn = context.mock.method(console, 'warn', () => {});
  const warnings = () =>
    warn.mock.calls.map((call) => call.arguments[0]).filter((text) => /Argand/.test(text));
  ag.setThreadsCount(2);
  assert(await restart({ WASM_HAS_MULTITHREAD_SUPPORT: false }));
  assert.equal(ag.getThreadsCount(), 1);

  let mostPages = 20000;
  const { Memory } = WebAssembly;
  context.after(() => Object.assign(WebAssembly, { Memory }));
  WebAssembly.Memory = class extends Memory {
    constructor(limits) {
      if (limits.maximum > mostPages) throw new RangeError('refused');
      super(limits);
    }
  };
  assert(await restart());
  assert.deepEqual([ag.getThreadsCount(), warnings()], [2, []]);
  assert.throws(() => tf.fill([2 ** 28], 1), /out of memory/);

  mostPages = 0;
  assert(await restart());
  assert.equal(ag.getThreadsCount(), 1);
  assert.match(warnings().join(), /without threads.*shared memory was refused/);
});

test('a stream ends with its backend', async () => {
  const stream = ag.createStream((x) => x, { frameStep: 1 });
  assert(await restart());
  assert.throws(() => stream.reset(), /its backend has been removed/);
  stream.dispose();
});

test('results do not depend on the number of threads', async () => {
  const results = [];
  for (const threads of [1, 3]) {
    ag.setThreadsCount(threads);
    assert(await restart());
    assert.equal(ag.getThreadsCount(), threads);
    const x = tf.randomUniform([300, 300], -1, 1, 'float32', 1);
    const image = tf.reshape(x, [1, 60, 75, 20]);
    const filter = tf.randomUniform([3, 3, 20, 20], -1, 1, 'float32', 2);
    const outputs = [
      tf.matMul(x, x),
      ag.fft2(x),
      ag.rfft(tf.reshape(x, [-1])),
      tf.conv2d(image, filter, 1, 'same'),
      tf.exp(x),
    ];
    results.push(outputs.map((output) => output.dataSync()));
  }
  assert.deepEqual(results[0], results[1]);
});

test('workers take part in a large product', async () => {
  ag.setThreadsCount(2);
  assert(await restart());
  const { wasm } = tf.backend();
  const x = tf.ones([512, 512]);
  // On a busy machine a worker may be slow to wake, and the caller does not wait for it.
  for (let tries = 0; tries < 500 && wasm.workerChunks() === 0; tries++) tf.matMul(x, x).dispose();
  assert(wasm.workerChunks() > 0);
});

test('a worker installs a generated loop in its own table', async (context) => {
  const threads = process.getBuiltinModule('node:worker_threads');
  const { Worker } = threads;
  const installed = new Int32Array(new SharedArrayBuffer(4));
  const spy = `const { set } = WebAssembly.Table.prototype;
    WebAssembly.Table.prototype.set = function (...args) {
      set.apply(this, args);
      Atomics.add(require('node:worker_threads').workerData, 0, 1);
    };`;
  context.after(() => Object.assign(threads, { Worker }));
  threads.Worker = class extends Worker {
    constructor(source, options) {
      super(spy + source, { ...options, workerData: installed });
    }
  };
  ag.setThreadsCount(2);
  assert(await restart());
  const chain = ag.compile((x) => tf.sub(tf.mul(tf.add(x, 1), x), 3));
  const x = tf.fill([1 << 20], 2);
  for (let tries = 0; tries < 500 && Atomics.load(installed, 0) === 0; tries++) chain(x).dispose();
  assert.equal(Atomics.load(installed, 0), 1);
  assert.deepEqual(new Set(chain(x).dataSync()), new Set([3]));
});

test('idle workers sleep, and removing the backend ends them', async () => {
  const exits = [];
  const watch = (worker) => exits.push(new Promise((resolve) => worker.once('exit', resolve)));
  process.on('worker', watch);
  ag.setThreadsCount(3);
  assert(await restart());
  process.off('worker', watch);
  const x = tf.matMul(tf.ones([200, 200]), tf.ones([200, 200]));

  await sleep(1500);
  const before = process.cpuUsage();
  await sleep(500);
  assert(process.cpuUsage(before).user < 250_000, 'a spinning worker would have used 500,000 µs');

  tf.removeBackend('wasm');
  const stayAlive = setInterval(() => {}, 100);
  assert.equal((await Promise.all(exits)).length, 2);
  clearInterval(stayAlive);
  assert.throws(() => x.dataSync(), /has been removed/);
});

test('a backend that is removed while it starts ends its workers', async () => {
  const exits = [];
  const watch = (worker) => exits.push(new Promise((resolve) => worker.once('exit', resolve)));
  process.on('worker', watch);
  ag.setThreadsCount(3);
  tf.registerBackend('wasm', factory);
  const starting = tf.setBackend('wasm');
  tf.removeBackend('wasm');
  assert.equal(await starting, false);
  process.off('worker', watch);
  const stayAlive = setTimeout(() => {}, 10_000);
  assert.equal((await Promise.all(exits)).length, 2);
  clearTimeout(stayAlive);
});
