// createAudioNode on Chromium's audio thread. Each `main` runs in the page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { logging, run } from './audio_pages.mjs';
import { moduleApp, STRICT, visit, viteSite } from './sites.mjs';

async function besideStream(tf, ag, render) {
  const length = 12800;
  const rows = [0, 1].map((c) => Float32Array.from({ length }, (_, i) => Math.sin(i * i + c)));
  const echo = (spectrum, last) => [ag.add(spectrum, ag.mul(last, 0.5)), spectrum];
  const results = [];
  for (const [frameLength, frameStep] of [
    [512, 128],
    [400, 160],
  ]) {
    const options = {
      frameLength,
      frameStep,
      channels: 2,
      state: [ag.zeros([2, 257], 'complex64')],
    };
    const context = new OfflineAudioContext(2, length, 48000);
    const node = await ag.createAudioNode(context, echo, options);
    const heard = await render(context, node, rows);
    const stream = ag.createStream(echo, options);
    const streamed = rows.map((row) => row.slice());
    stream.process(streamed, streamed);
    const from = (row, { latency }) => row.subarray(latency, latency + length - frameLength);
    const errors = streamed.map((row, c) =>
      ag.item(tf.max(ag.abs(ag.sub(from(heard.getChannelData(c), node), from(row, stream))))),
    );
    results.push({
      latency: node.latency,
      error: Math.max(...errors),
      isLoud: Math.max(...streamed[1]) > 1,
    });
  }
  return { results };
}

test('a node gives what a stream gives, from its first sample, with or without threads', async () => {
  const site = await viteSite('audio', { 'main.js': moduleApp(logging(besideStream)) });
  for (const isolated of [false, true]) {
    assert.deepEqual((await visit(site, { isolated })).results, [
      { latency: 384, error: 0, isLoud: true },
      { latency: 368, error: 0, isLoud: true },
    ]);
  }
});

test('the input may have no channels, or fewer than the node', async () => {
  const { heard } = await run('channels', async (_, ag, render) => {
    const heard = [];
    for (const mode of ['explicit', 'max']) {
      const context = new OfflineAudioContext(2, 1280, 48000);
      const node = await ag.createAudioNode(context, (x) => ag.add(x, 1), {
        frameStep: 128,
        channels: 2,
      });
      node.channelCountMode = mode;
      const output = await render(context, node, [new Float32Array(256).fill(2)], { at: 256 });
      heard.push(
        [0, 1].map((c) => [100, 300, 1200].map((i) => output.getChannelData(c)[i]).join()),
      );
    }
    return { heard };
  });
  assert.deepEqual(heard, [
    ['1,3,1', '1,3,1'],
    ['1,3,1', '1,1,1'],
  ]);
});

test('a failure on the audio thread gives silence, and an event with the cause', async () => {
  const { samples, messages } = await run('failure', async (tf, ag, render) => {
    const context = new OfflineAudioContext(1, 512, 48000);
    const step = (x, k) => [tf.mul(x, tf.gather([2, 3], k)), tf.add(k, tf.onesLike(k))];
    const state = [tf.zeros([1], 'int32')];
    const node = await ag.createAudioNode(context, step, { frameStep: 128, state });
    const events = [
      new Promise((resolve) => node.addEventListener('processorerror', resolve)),
      new Promise((resolve) => Object.assign(node, { onprocessorerror: resolve })),
    ];
    const output = await render(context, node, [new Float32Array(512).fill(1)]);
    return {
      samples: [0, 128, 256, 511].map((i) => output.getChannelData(0)[i]),
      messages: (await Promise.all(events)).map(({ message }) => message),
    };
  });
  assert.deepEqual(samples, [2, 3, 0, 0]);
  for (const message of messages) assert.match(message, /GatherV2: the index value 2/);
});

test('a running node takes new state, and measures its load', async () => {
  const { levels, load } = await run('live', async (tf, ag) => {
    const context = new AudioContext();
    const weights = tf.eye(1024);
    const heavy = (x, gain) =>
      tf.mul(
        tf.mul(x, gain),
        tf.max(tf.matMul(tf.tile(tf.onesLike(x), [4, 8]), tf.mul(weights, tf.sign(gain)))),
      );
    const node = await ag.createAudioNode(context, heavy, { frameStep: 128, state: [[0.5]] });
    const [source, analyser] = [new ConstantSourceNode(context), new AnalyserNode(context)];
    source.connect(node).connect(analyser).connect(context.destination);
    source.start();
    const levels = [];
    for (const change of [() => {}, () => node.setState(0, [0.25]), () => node.reset()]) {
      await change();
      await node.measureLoad(0.2);
      const samples = new Float32Array(1);
      analyser.getFloatTimeDomainData(samples);
      levels.push(samples[0]);
    }
    return { levels, load: await node.measureLoad(0.5) };
  });
  assert.deepEqual(levels, [0.5, 0.25, 0.5]);
  assert(load > 0, `the load is ${load}`);
});

test('nodes end with their context, and what was asked of them settles', async () => {
  const { settled, made } = await run('closed', async (tf, ag) => {
    const options = { frameStep: 128, state: [tf.scalar(1)] };
    const make = (context) => ag.createAudioNode(context, (x, gain) => tf.mul(x, gain), options);
    const context = new AudioContext();
    const node = await make(context);
    const pending = node.measureLoad(100);
    await context.close();
    const settled = await Promise.all([pending, node.setState(0, [2]), node.reset()]);
    // Chromium has address space for about 120 heaps.
    let made = 0;
    for (; made < 140; made++) {
      const offline = new OfflineAudioContext(1, 128, 48000);
      (await make(offline)).connect(offline.destination);
      await offline.startRendering();
    }
    return { settled, made };
  });
  assert.deepEqual([settled, made], [[0, null, null], 140]);
});

test('a compiled function sees a canvas change', async () => {
  const { seen } = await run('pixels', async (tf, ag) => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1, height: 1 });
    const pen = canvas.getContext('2d');
    const brightest = (source) => tf.max(tf.browser.fromPixels(source));
    const [closing, taking] = [ag.compile(() => brightest(canvas)), ag.compile(brightest)];
    console.warn = () => {};
    const seen = [10, 20, 30, 40].map((level) => {
      pen.fillStyle = `rgb(${level}, 0, 0)`;
      pen.fillRect(0, 0, 1, 1);
      return ag.item(tf.add(closing(), taking(canvas)));
    });
    return { seen };
  });
  assert.deepEqual(seen, [20, 40, 60, 80]);
});

test('a disposed node lets go of its heap', async () => {
  const { counts } = await run('dispose', async (_, ag) => {
    const context = new AudioContext();
    const spy = `const memories = [], { instantiate } = WebAssembly;
      WebAssembly.instantiate = async (...args) => {
        const instance = await instantiate(...args);
        memories.push(new WeakRef(Object.values(instance.exports).find((x) => x instanceof WebAssembly.Memory)));
        return instance;
      };
      registerProcessor('spy', class extends AudioWorkletProcessor {
        constructor() {
          super();
          this.port.onmessage = () => { gc(); this.port.postMessage(memories.filter((x) => x.deref()).length); };
        }
        process() { return true; }
      });`;
    await context.audioWorklet.addModule(
      URL.createObjectURL(new Blob([spy], { type: 'text/javascript' })),
    );
    const { port } = new AudioWorkletNode(context, 'spy');
    const countHeaps = async () => {
      await new Promise((resolve) => setTimeout(resolve, 200));
      port.postMessage('');
      return (await new Promise((resolve) => Object.assign(port, { onmessage: resolve }))).data;
    };
    const make = () => ag.createAudioNode(context, (x) => x, { frameStep: 128 });
    const nodes = [await make(), await make()];
    for (const node of nodes) node.connect(context.destination);
    const counts = [await countHeaps()];
    for (const node of nodes) {
      node.dispose();
      counts.push(await countHeaps());
    }
    return { counts };
  });
  assert.deepEqual(counts, [2, 1, 0]);
});

test('a policy without blob: and a closed context are refused by their cause', async () => {
  const main = async (_, ag) => {
    const [open, closed] = [new AudioContext(), new AudioContext()];
    await closed.close();
    const errors = [open, closed, {}].map((context) =>
      ag.createAudioNode(context, (x) => x, { frameStep: 128 }).catch(({ message }) => message),
    );
    return { errors: await Promise.all(errors) };
  };
  const { errors } = await run('refused', main, { csp: STRICT });
  assert.match(errors[0], /^createAudioNode: .*must allow 'blob:' in script-src/);
  assert.match(errors[1], /^createAudioNode: the audio context is closed/);
  assert.match(errors[2], /^createAudioNode: the first argument must be an audio context/);
});
