// Nodes that work at another rate and report to the page, in each browser. Each `main` runs in the page.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { run } from './audio_pages.mjs';
import { BROWSERS, esbuildSite, firstLine, page, SCRIPTS, scriptSite } from './sites.mjs';

const SILERO = readFileSync('node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx');
const WITH_MODEL = {
  'index.html': page(
    SCRIPTS.toSpliced(-1, 0, 'tf-backend-argand-onnx.min.js', 'tf-backend-argand-linalg.min.js'),
  ),
  'silero_vad.onnx': SILERO,
};

/** Two channels at 44.1 kHz become one at 16 kHz, by a solve, and Silero listens to that. */
async function besideStream(tf, ag, render) {
  const vad = ag.loadOnnx(await (await fetch('silero_vad.onnx')).arrayBuffer());
  const process = (x, state) => {
    const input = tf.sum(ag.linalg.solve(tf.diag(tf.tensor([2, 4])), x), 0, true);
    const { output, stateN } = vad.run({ input, state, sr: 16000 });
    return { output: input, state: [stateN], report: { speech: output, peak: tf.max(input) } };
  };
  const optionsFor = (reports) => ({
    sampleRate: 16000,
    domain: 'time',
    frameLength: 576,
    frameStep: 512,
    channels: 2,
    state: [tf.zeros([2, 1, 128])],
    onReport: ({ speech, peak }, frame) => reports.push([frame, speech[0], peak[0]]),
  });
  const length = 256 * 128;
  const rows = [30, 7].map((period) =>
    Float32Array.from({ length }, (_, i) => Math.sin(i / period)),
  );
  const [ofNode, ofStream] = [{ reports: [] }, { reports: [] }];

  const context = new OfflineAudioContext(1, length, 44100);
  const node = await ag.createAudioNode(context, process, optionsFor(ofNode.reports));
  ofNode.samples = [...(await render(context, node, rows)).getChannelData(0)];
  ofNode.state = [...(await node.getState(0))];

  const stream = ag.createStream(process, { ...optionsFor(ofStream.reports), hostRate: 44100 });
  stream.process(rows, [rows[0]]);
  Object.assign(ofStream, { samples: [...rows[0]], state: [...stream.getState(0)] });
  return { ofNode, ofStream, channels: node.outputChannels };
}

/** Several frames end in each block, the page is busy, and `onReport` throws once. */
async function listenWhileBusy(tf, ag) {
  const context = new AudioContext();
  const [counts, errors] = [[], []];
  addEventListener('error', (event) => {
    event.preventDefault();
    errors.push(event.error.message);
  });
  const count = (_, before) => ({ state: [tf.add(before, 1)], report: { before } });
  const onReport = ({ before }, frame) => {
    counts.push(before[0] === frame ? frame : -1);
    if (frame === 3) throw new Error('frame 3');
  };
  const node = await ag.createAudioNode(context, count, { frameStep: 48, state: [0], onReport });
  while (counts.length < 10) await new Promise((resolve) => setTimeout(resolve, 10));

  const [first] = await node.getState(0);
  for (const end = performance.now() + 500; performance.now() < end; );
  const [last] = await node.getState(0);
  const lost = last - counts.filter((frame, position) => frame === position && frame < last).length;
  node.dispose();
  errors.push(await node.getState(0).catch(({ message }) => message));
  return { seconds: (48 * (last - first)) / context.sampleRate, lost, errors };
}

for (const browserName of Object.keys(BROWSERS)) {
  test(`${browserName}: a model at its own rate gives the samples, reports and state of a stream`, async () => {
    const { ofNode, ofStream, channels } = await run(
      'rate',
      besideStream,
      { browserName },
      WITH_MODEL,
    );
    assert.equal(channels, 1);
    assert.equal(ofNode.reports.length, 23);
    assert(Math.max(...ofNode.samples) > 0.5);
    assert.deepEqual(ofNode, ofStream);
  });

  test(`${browserName}: a node that only listens runs unconnected, and a busy page loses no report`, async () => {
    const { seconds, lost, errors } = await run('listen', listenWhileBusy, { browserName });
    assert(seconds > 0.1, `only ${seconds} s of audio passed`);
    assert.equal(lost, 0);
    assert.deepEqual(errors, ['frame 3', 'getState: the node has ended, because it is disposed.']);
  });
}

test('a node has the values of the call that made it, and leaves no tensor behind', async () => {
  const { samples, left } = await run('values', async (tf, ag, render) => {
    const context = new OfflineAudioContext(1, 128, 48000);
    const gain = tf.variable(tf.scalar(2));
    const before = tf.memory().numTensors;
    const making = [];
    tf.tidy(() => {
      const offset = tf.scalar(1);
      const scale = (x) => tf.add(tf.mul(x, gain), offset);
      making.push(ag.createAudioNode(context, scale, { frameStep: 128 }));
      gain.assign(tf.scalar(5));
    });
    const output = await render(context, await making[0], [new Float32Array(128).fill(1)]);
    return {
      samples: [...new Set(output.getChannelData(0))],
      left: tf.memory().numTensors - before,
    };
  });
  assert.deepEqual({ samples, left }, { samples: [3], left: 0 });
});

const MICROPHONE = `navigator.mediaDevices.getUserMedia = async () =>
  new AudioContext().createMediaStreamDestination().stream;`;

function assertNoSpeech(line) {
  assert(Number(line) > 0 && Number(line) < 0.1, `silence has ${line}`);
}

test("the manual's page moves its meter, with a stand-in for the microphone", async () => {
  const [, html] = readFileSync('docs/real-time.md', 'utf8').match(/```html\n(.*?)```/s);
  const visitor = `<script>${MICROPHONE} const meter = document.querySelector('meter');
    new MutationObserver(() => console.log(meter.value)).observe(meter, { attributes: true });
    document.querySelector('button').click();</script>`;
  const files = { 'index.html': html + visitor, 'silero_vad.onnx': SILERO };
  assertNoSpeech((await firstLine(scriptSite('manual-audio', '() => {}', files))).line);
});

test("so does the README's example", async () => {
  const [, code] = readFileSync('README.md', 'utf8').match(/```js\n(.*?)```/s);
  const quiet = code.replace(/^console\.log.*/gm, '');
  const visitor = `${MICROPHONE} showSpeech({ set value(speech) { console.log(speech); } });`;
  const site = await esbuildSite('readme-audio', { 'main.js': quiet + visitor });
  writeFileSync(path.join(site, 'silero_vad.onnx'), SILERO);
  assertNoSpeech((await firstLine(site)).line);
});
