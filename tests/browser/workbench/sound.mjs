import assert from 'node:assert/strict';
import { eventually, IN_BOTH, testView } from './driver.mjs';
import { assertWaves, sine, soundOf, wavOf } from './wav.mjs';

const testSound = (...rest) => testView('sound', ...rest);

const ROUNDING = 2 ** -15;
const [LOW, HIGH] = [sine(1000), sine(6000, 0.1)];
const twoTones = (seconds) => wavOf(44100, seconds * 44100, [(t) => LOW(t) + HIGH(t)]);

testSound(
  'a saved file has the rate, channels and samples of the opened one',
  async (view) => {
    const files = [
      [48000, 'stereo', [sine(440), sine(440, -0.5)]],
      [8000, 'mono', [sine(440)]],
      [96000, '6 channels', [440, 100, 200, 300, 440, 30000].map((hz) => sine(hz))],
    ];
    for (const [sampleRate, layout, waves] of files) {
      await view.open('take.1.wav', wavOf(sampleRate, 2 * sampleRate + 1, waves));
      assert.equal(
        await view.text('.facts'),
        `2.0 s at ${sampleRate} Hz, ${layout}, strongest near 440 Hz`,
      );
      const saved = await view.save();
      const sound = soundOf(saved);
      assert.deepEqual(
        [saved.name, sound.sampleRate, sound.length],
        ['take.1-filtered.wav', sampleRate, 2 * sampleRate + 1],
      );
      assertWaves(sound, waves, ROUNDING);
    }
  },
  IN_BOTH,
);

testSound(
  'Save waits for the newest setting and the newest file',
  async (view) => {
    await view.open('song.wav', twoTones(120));
    await view.startSetting('#low', 3000);
    assertWaves(soundOf(await view.save()), [HIGH], 1e-3, 0.5);
    await view.startSetting('#low', 2000);
    await view.startOpening('next.wav', wavOf(22050, 60 * 22050, [LOW]));
    const saved = await view.save();
    assert.equal(saved.name, 'next-filtered.wav');
    assertWaves(soundOf(saved), [LOW], ROUNDING);
  },
  IN_BOTH,
);

/** Presses Save while a new setting is being drawn, and makes a change before that can end. */
function saveThen(view, change) {
  return view.read(
    '.save',
    (button, { setting, file }) => {
      const section = button.closest('section');
      const enter = (value) => {
        const box = Object.assign(section.querySelector('#low'), { value });
        box.dispatchEvent(new Event('change'));
      };
      enter(3000);
      button.click();
      if (setting) return enter(setting);
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(file)], 'next.wav'));
      const chooser = section.querySelector('[type="file"]');
      chooser.files = transfer.files;
      chooser.dispatchEvent(new Event('change'));
    },
    change,
  );
}

/** The names of the files that the page offers from now on. */
function watchDownloads(view) {
  return view.page.evaluateHandle(() => {
    const names = [];
    HTMLAnchorElement.prototype.click = function () {
      names.push(this.download);
    };
    return names;
  });
}

testSound('a change after Save cancels it, and says so', async (view) => {
  const names = await watchDownloads(view);
  for (const [change, message] of [
    [{ file: [...wavOf(8000, 800, [LOW])] }, /^The save was cancelled, because another file/],
    [{ file: [1, 2, 3] }, /^next.wav could not be read.* The save was cancelled/],
    [{ setting: 2000 }, /^The save was cancelled, because a setting/],
  ]) {
    await view.open('song.wav', twoTones(2));
    assert.equal(await view.text('.error'), '');
    await saveThen(view, change);
    await view.settled();
    assert.match(await view.text('.error'), message);
  }
  assert.deepEqual(await names.jsonValue(), []);
  await view.click('.save');
  await view.settled();
  assert.deepEqual(await names.jsonValue(), ['song-filtered.wav']);
  assert.equal(await view.text('.error'), '');
});

testSound('a failure after Save cancels it, and says so', async (view) => {
  const names = await watchDownloads(view);
  await view.set('#high', 1000);
  await view.read('.save', (button) => {
    Object.assign(document.querySelector('#low'), { value: 2000 }).dispatchEvent(
      new Event('change'),
    );
    button.click();
  });
  await view.settled();
  assert.match(await view.text('.error'), /^Nothing lies .* The save was cancelled/);
  assert.deepEqual(await names.jsonValue(), []);
});

testSound('the bar follows the work, and an outdated pass stops', async (view) => {
  await view.open('song.wav', twoTones(300));
  // Each value that the bar gets is recorded, and the first changes the setting again.
  await view.read('progress', (bar) => {
    const box = document.querySelector('#low');
    window.passes = [[]];
    new MutationObserver(() => {
      const pass = window.passes.at(-1);
      if (bar.hasAttribute('value')) pass.push({ done: bar.value, at: performance.now() });
      else if (pass.length > 0) window.passes.push([]);
      if (pass.length === 0 || box.value === '4000') return;
      box.value = 4000;
      box.dispatchEvent(new Event('change'));
    }).observe(bar, { attributes: true });
  });
  await view.set('#low', 3000);
  const [outdated, whole] = await view.page.evaluate(() => window.passes);
  assert.equal(outdated.length, 1);
  assert(whole.length > 50);
  assert(whole.every(({ done }, i) => done < 1 && done >= (whole[i - 1]?.done ?? 0)));
});

testSound('a narrow band keeps its tone and drops the neighbours', async (view) => {
  const [hum, tone, third] = [sine(60, 0.4), sine(100, 0.3), sine(125, 0.2)];
  await view.open('hum.wav', wavOf(44100, 8 * 44100, [(t) => hum(t) + tone(t) + third(t)]));
  assert.match(await view.text('.facts'), /strongest near 60 Hz$/);
  await view.set('#low', 90);
  await view.set('#high', 120);
  assert.match(await view.text('.facts'), /strongest near 100 Hz$/);
  assertWaves(soundOf(await view.save()), [tone], 1e-3, 2);

  const { position, notchesPerPixel } = await view.read('#low-slider', (slider) => ({
    position: slider.valueAsNumber,
    notchesPerPixel: Math.ceil(slider.max / slider.clientWidth),
  }));
  await view.set('#low-slider', position + notchesPerPixel);
  const moved = (await view.read('#low', (box) => box.valueAsNumber)) - 90;
  assert(moved > 0 && moved < 10, `A pixel is ${moved} Hz.`);
});

testSound('the gate keeps the louder of two tones', async (view) => {
  // Long enough to be filtered in more than one piece.
  await view.open('tones.wav', twoTones(15));
  await view.set('#gate', -18);
  assertWaves(soundOf(await view.save()), [LOW], 0.05, 0.1);
});

testSound('a very short file has a duration and a waveform', async (view) => {
  await view.open('click.wav', wavOf(44100, 100, [LOW]));
  assert.match(await view.text('.facts'), /^2\.27 ms at 44100 Hz/);
  const box = await view.read('.waveform [aria-label="area"]', (area) => {
    const { width, height } = area.getBBox();
    return { width, height };
  });
  assert(box.width > 500 && box.height > 50, JSON.stringify(box));
  assertWaves(soundOf(await view.save()), [LOW], ROUNDING);
});

testSound('crossed sliders get a message, and nothing to save', async (view) => {
  await view.set('#high', 1000);
  await view.set('#low', 2000);
  assert.match(await view.text('.error'), /^Nothing lies from 2000 Hz up to 1000 Hz/);
  assert(await view.read('.save', (button) => button.disabled));
  await view.set('#high', 3000);
  assert.equal(await view.text('.error'), '');
  assert(await view.read('.save', (button) => !button.disabled));
});

testSound('playing goes on through a new setting, and stops with the view', async (view) => {
  const player = () => view.read('audio', ({ currentTime, paused }) => ({ currentTime, paused }));
  await view.open('song.wav', twoTones(60));
  await view.read('audio', (audio) => Object.assign(audio, { currentTime: 20 }).play());
  await view.set('#low', 3000);
  const { currentTime, paused } = await player();
  assert(currentTime >= 20 && !paused);
  await eventually(async () => (await player()).currentTime > currentTime + 0.1);
  await view.page.click('nav [href="#image"]');
  await eventually(async () => (await player()).paused);
});

testSound('a tone lies at its frequency on either scale', async (view) => {
  await view.open('tone.wav', wavOf(16000, 32000, [LOW]));
  const mel = (hz) => Math.log1p(hz / 700);
  for (const [scale, share] of [
    ['linear', 1000 / 8000],
    ['mel', mel(1000) / mel(8000)],
  ]) {
    await view.set('#scale', scale);
    const { width, height, rgba } = await view.raster('.spectrogram');
    // The top of the colour scale is its greenest part. The raster's first row is the lowest.
    const greens = Array.from({ length: height }, (_, y) => rgba[4 * (y * width + 9) + 1]);
    const row = greens.indexOf(Math.max(...greens));
    assert(Math.abs(row / height - share) < 0.015, `${scale}: row ${row} of ${height}`);
  }
  assert.match(await view.text('.spectrogram'), /Level \(dB\).*mel scale.*Time \(s\)/s);
});
