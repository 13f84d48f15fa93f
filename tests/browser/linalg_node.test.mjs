// Linear algebra on the audio thread. Each `main` runs in the page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { page, SCRIPTS, STRICT, scriptSite, visit } from './sites.mjs';

async function main(tf, ag) {
  ag.setThreadsCount(2);
  await tf.setBackend('wasm');
  const length = 1280;
  const rows = [0, 1].map((c) => Float32Array.from({ length }, (_, i) => Math.sin(i * i + c)));
  const options = { frameStep: 128, channels: 2 };
  const sentModules = [];
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message, ...rest) {
    const plan = message?.command?.plan;
    if (plan) sentModules.push(plan.extension instanceof WebAssembly.Module);
    postMessage.call(this, message, ...rest);
  };

  async function play(process) {
    const context = new OfflineAudioContext(2, length, 48000);
    const node = await ag.createAudioNode(context, process, options);
    const failure = new Promise((resolve) =>
      node.addEventListener('processorerror', ({ message }) => resolve(message)),
    );
    const buffer = context.createBuffer(2, length, 48000);
    for (const [c, row] of rows.entries()) buffer.copyToChannel(row, c);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(node).connect(context.destination);
    source.start();
    return { heard: await context.startRendering(), latency: node.latency, failure };
  }

  async function errorOf(process) {
    const { heard, latency } = await play(process);
    const frames = tf.split(tf.stack(rows.map((row) => tf.tensor(row))), length / 128, 1);
    const expected = tf.concat(frames.map(process), 1).arraySync();
    const errors = expected.flatMap((row, c) =>
      Array.from(heard.getChannelData(c).subarray(latency), (y, i) => Math.abs(y - row[i])),
    );
    return Math.max(...errors);
  }

  const covarianceOf = (x) => tf.matMul(x, x, false, true);
  const whiten = (x) => ag.linalg.solve(tf.add(covarianceOf(x), tf.eye(2)), x);
  const inLoop = (x) => ag.scan((y) => [whiten(y), null], x, tf.zeros([2]))[0];
  const errors = [await errorOf(whiten), await errorOf(inLoop), await errorOf((x) => tf.neg(x))];
  // The matrix is regular for the silence that the function is recorded with.
  const { failure } = await play((x) =>
    ag.linalg.solve(tf.mul(tf.eye(2), tf.cast(tf.less(tf.max(x), 0.5), 'float32')), x),
  );
  console.log(JSON.stringify({ errors, failure: await failure, sentModules }));
}

test('a node solves as the page does, under a strict policy, and names a singular matrix', async () => {
  const scripts = SCRIPTS.toSpliced(2, 0, 'tf-backend-argand-linalg.min.js');
  const site = scriptSite('linalg-node', main, { 'index.html': page(scripts) });
  for (const isolated of [false, true]) {
    const { errors, failure, sentModules } = await visit(site, {
      csp: `${STRICT} blob:`,
      isolated,
    });
    assert.deepEqual(errors, [0, 0, 0]);
    assert.match(failure, /solve: the matrix is singular/);
    assert.deepEqual(sentModules, [true, true, false, true]);
  }
});
