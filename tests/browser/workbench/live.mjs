import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { voiceAt } from '../../js/support/voice.mjs';
import { eventually, IN_BOTH, testView } from './driver.mjs';
import { sine, wavOf } from './wav.mjs';

/** The green of the waterfall's newest column at a frequency, which rises with the level. */
async function greenAt(view, hz) {
  const nyquistHz = Number((await view.text('.facts')).match(/at (\d+) Hz/)[1]) / 2;
  const read = (canvas, share) => {
    const row = canvas.height - 1 - Math.floor(share * canvas.height);
    return canvas.getContext('2d').getImageData(canvas.width - 1, row, 1, 1).data[1];
  };
  return view.read('.spectrogram canvas', read, hz / nyquistHz);
}

testView('live', 'the sliders change a playing sound, and its load is measured', async (view) => {
  await view.open('tone.wav', wavOf(48000, 5 * 48000, [sine(3000, 0.3), sine(3000, -0.3)]));
  assert.equal(await view.text('h2'), 'tone.wav');
  await view.read('audio', (audio) => audio.play());
  await eventually(async () => (await greenAt(view, 3000)) > 200);
  assert((await greenAt(view, 9000)) < 50);

  await view.set('#noise', 0);
  await view.set('#reduction', 60);
  await eventually(async () => (await greenAt(view, 3000)) < 30);
  await view.set('#reduction', 0);
  await eventually(async () => (await greenAt(view, 3000)) > 200);

  const [, percent] = await eventually(async () =>
    (await view.text('.readings')).match(/took ([\d.]+)% of the audio thread/),
  );
  assert(percent >= 0 && percent <= 100);
  await view.page.click('nav [href="#tensor"]');
  await eventually(() => view.read('audio', (audio) => audio.paused));
});

testView('live', 'the microphone is heard until the view is left', async (view) => {
  await view.click('#microphone');
  await eventually(async () => (await view.text('h2')) === 'The microphone');
  // Chromium's stand-in for a microphone beeps.
  await eventually(() =>
    view.read('.spectrogram canvas', (canvas) =>
      canvas
        .getContext('2d')
        .getImageData(0, 0, canvas.width, canvas.height)
        .data.some((value, i) => i % 4 === 1 && value > 100),
    ),
  );
  await view.page.click('nav [href="#tensor"]');
  await eventually(async () => (await view.text('#microphone')) === 'Use the microphone');
});

/** The probability in each column of the chart, from the share of it that is bright. */
const probabilities = (view) =>
  view.read('.speech canvas', (canvas) => {
    const { data, width, height } = canvas
      .getContext('2d')
      .getImageData(0, 0, canvas.width, canvas.height);
    const sums = new Array(width).fill(0);
    for (let i = 0; i < width * height; i++) sums[i % width] += (data[4 * i] > 128) / height;
    return sums;
  });

testView(
  'live',
  'a voice raises the probability of speech, and silence lowers it',
  async (view) => {
    await eventually(() => view.page.$('.speech canvas'));
    assert.match(await view.text('.credit'), /Silero VAD/);
    const licence = await view.read('.credit a:last-of-type', async ({ href }) =>
      (await fetch(href)).text(),
    );
    assert.match(licence, /Silero Team/);

    await view.open('voice.wav', wavOf(44100, 3 * 44100, [voiceAt]));
    await view.read('audio', (audio) => audio.play());
    await eventually(async () => Math.max(...(await probabilities(view))) > 0.5);
    await view.open('silence.wav', wavOf(44100, 44100, [() => 0]));
    await eventually(async () => Math.max(...(await probabilities(view)).slice(-20)) < 0.1);
  },
  IN_BOTH,
);

const fetchesOfModel = [];
testView(
  'sound',
  'only Live fetches the speech model, and plays on without it',
  async (view) => {
    for (const name of ['image', 'tensor', 'model']) {
      await view.page.click(`nav [href="#${name}"]`);
      await view.page.waitForSelector(`[data-view="${name}"][aria-busy="false"]`);
    }
    assert.equal(fetchesOfModel.length, 0);
    await view.page.click('nav [href="#live"]');
    const notice = () => view.page.$eval('.speech', ({ textContent }) => textContent);
    await eventually(async () => /is not running: the server answers 404/.test(await notice()));
    assert.equal(fetchesOfModel.length, 1);
    assert(await view.page.$('[data-view="live"] .spectrogram canvas'));
  },
  {
    async prepare(page) {
      await page.exposeFunction('onModelFetch', (address) => fetchesOfModel.push(address));
      await page.evaluateOnNewDocument(() => {
        const realFetch = fetch;
        window.fetch = async (address) => {
          if (!`${address}`.endsWith('.onnx')) return realFetch(address);
          await window.onModelFetch(`${address}`);
          return new Response('', { status: 404 });
        };
      });
      page.on(
        'request',
        (request) => request.url().endsWith('.onnx') && fetchesOfModel.push(request.url()),
      );
    },
  },
);

const TONE = wavOf(8000, 8000, [sine(440)]);

testView('live', 'a file takes over from the microphone, unless it is no sound', async (view) => {
  await view.click('#microphone');
  await eventually(async () => (await view.text('h2')) === 'The microphone');
  await view.open('notes.wav', 'Just some words.');
  assert.match(await view.text('.error'), /^notes\.wav could not be read/);
  assert.equal(await view.text('h2'), 'The microphone');

  await view.open('tone.wav', TONE);
  assert.equal(await view.text('h2'), 'tone.wav');
  assert.equal(await view.text('#microphone'), 'Use the microphone');
  assert.equal(await view.read('audio', ({ paused }) => paused), false);
});

testView('live', "a file takes over while the microphone's prompt is open", async (view) => {
  await view.page.evaluate(async () => {
    window.stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    navigator.mediaDevices.getUserMedia = () =>
      new Promise((resolve) => {
        window.allow = () => resolve(window.stream);
      });
  });
  await view.click('#microphone');
  assert.match(await view.text('#microphone'), /waiting/);
  await view.open('tone.wav', TONE);
  assert.equal(await view.text('h2'), 'tone.wav');

  await view.page.evaluate(() => window.allow());
  await eventually(() => view.page.evaluate(() => !window.stream.active));
  assert.equal(await view.text('h2'), 'tone.wav');
});

testView(
  'live',
  'a file is played whole, or refused by its cause',
  async (view) => {
    const fixture = (name) => readFileSync(`tests/browser/fixtures/${name}`);
    await view.open('twice.ogg', Buffer.concat([fixture('tones.ogg'), fixture('tones.ogg')]));
    assert(Math.abs((await view.read('audio', ({ duration }) => duration)) - 1) < 1e-3);

    await view.open('cut.mp3', fixture('tones.mp3').subarray(0, -1500));
    assert.match(await view.text('.error'), /^cut\.mp3 .*cut off or damaged/);
    await view.open('film.webm', fixture('silent.webm'));
    assert.match(await view.text('.error'), /^film\.webm .*it holds no sound/);
    assert.equal(await view.text('h2'), 'twice.ogg');
  },
  IN_BOTH,
);

testView('live', 'a sound that fails while it plays gets a message', async (view) => {
  await view.open('tone.wav', TONE);
  await view.read('audio', (audio) => audio.dispatchEvent(new Event('error')));
  assert.match(await view.text('.error'), /^tone\.wav stopped playing/);
});
