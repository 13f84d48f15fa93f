import assert from 'node:assert/strict';
import { eventually, testView } from './driver.mjs';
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
