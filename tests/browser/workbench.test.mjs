// The page in web/, built as it is deployed and judged by the values it shows and saves.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { build } from 'vite';
import wavefile from 'wavefile';
import { launchChromium, serveFolder } from '../../scripts/lib/chromium.ts';

await build({ configFile: 'web/vite.config.ts', logLevel: 'error' });
const server = await serveFolder('build/web', { base: '/some/path/', isolated: true });
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.close()]));

async function openView(context, name, options) {
  const page = await browser.newPage(options);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(`${server.url}#${name}`);
  const find = (selector) => page.locator(`[data-view="${name}"] ${selector}`);
  const settled = () =>
    page.locator(`[data-view="${name}"][aria-busy="false"]`).waitFor({ timeout: 120_000 });
  await settled();
  return {
    page,
    find,
    settled,
    open: (name, bytes) =>
      find('[type="file"]')
        .setInputFiles({ name, mimeType: '', buffer: Buffer.from(bytes) })
        .then(settled),
    set: (selector, value) => find(selector).fill(`${value}`).then(settled),
    async save() {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        find('a[download]').press('Enter'),
      ]);
      return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
    },
  };
}

const RATE = 44100;
const wave = (hz, i) => Math.sin((2 * Math.PI * hz * i) / RATE);

function twoTones(seconds) {
  const wav = new wavefile.WaveFile();
  const samples = Int16Array.from(
    { length: seconds * RATE },
    (_, i) => 16384 * wave(1000, i) + 3277 * wave(6000, i),
  );
  wav.fromScratch(1, RATE, '16', samples);
  return wav.toBuffer();
}

/** The largest difference between a saved file and a formula, away from the ends. */
function distance(bytes, formula) {
  const samples = new wavefile.WaveFile(bytes).getSamples();
  const inner = samples.subarray(2048, -2048);
  return inner.reduce(
    (worst, value, i) => Math.max(worst, Math.abs(value / 32768 - formula(i + 2048))),
    0,
  );
}

test('sound: the band filter and the gate each keep one of two tones', async (context) => {
  const view = await openView(context, 'sound');
  assert.match(
    await view.find('.spectrogram').textContent(),
    /Level \(dB\).*Frequency \(kHz\).*Time \(s\)/s,
  );
  // Long enough to be filtered in more than one piece.
  await view.open('tones.wav', twoTones(15));
  assert.match(
    await view.find('.facts').textContent(),
    /^15\.0 s at 44100 Hz, strongest near 991 Hz/,
  );

  await view.set('#low', 3000);
  const high = await view.save();
  assert.equal(high.name, 'tones-filtered.wav');
  assert(distance(high.bytes, (i) => 0.1 * wave(6000, i)) < 1e-3);

  await view.set('#low', 0);
  await view.set('#gate', -18);
  assert(distance((await view.save()).bytes, (i) => 0.5 * wave(1000, i)) < 0.05);
});

test('image: a grating at the cut-off keeps half its contrast', async (context) => {
  const view = await openView(context, 'image');
  const png = new PNG({ width: 80, height: 45 });
  png.data.set(
    png.data.map((_, i) =>
      i % 4 === 3 ? 255 : Math.round(128 + 100 * Math.cos((Math.PI * (i >> 2)) / 4)),
    ),
  );
  await view.open('grating.png', PNG.sync.write(png));
  await view.set('#cutoff', 0.125);
  const row = await view
    .find('canvas')
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 20, 5, 1).data]);
  assert.deepEqual([row[0], row[8], row[16]], [178, 128, 78]);
  assert.equal(await view.find('.facts').textContent(), '80 × 45 pixels');
});

test('tensor: a TensorProto goes to .npy and back', async (context) => {
  const view = await openView(context, 'tensor');
  assert.equal(await view.find('.facts').textContent(), 'complex64 [240, 240]');
  assert.match(await view.find('.values').textContent(), /Phase \(rad\).*Magnitude/s);

  const values = Buffer.from(new Float32Array([1, -2, 0.5, 8]).buffer);
  const proto = Buffer.concat([Buffer.from('0808' + '120412020802' + '2210', 'hex'), values]);
  await view.open('pair.pb', proto);
  assert.equal(await view.find('.facts').textContent(), 'complex64 [2]');
  const npy = await view.save();
  assert.equal(npy.name, 'pair.npy');
  assert.deepEqual(npy.bytes.subarray(-16), values);
  await view.open(npy.name, npy.bytes);
  assert.deepEqual((await view.save()).bytes, proto);
});

test('speed: every workload has a bar and two times', async (context) => {
  const view = await openView(context, 'speed');
  assert.match(
    await view.find('.facts').textContent(),
    /^Build: relaxed(-threads)?, on \d threads?$/,
  );
  const times = await view.find('td:not(:first-child)').allTextContents();
  assert.equal(times.filter((text) => Number.parseFloat(text) > 0).length, 10);
  assert.equal(await view.find('[aria-label="bar"] > *').count(), 5);
});

for (const [name, cause] of Object.entries({
  sound: /as audio.*decode/,
  image: /as a picture.*decode/,
  tensor: /as a tensor.*npy/,
})) {
  test(`${name}: a wrong file is named as text, and the view fits a phone`, async (context) => {
    const view = await openView(context, name, {
      viewport: { width: 360, height: 720 },
      colorScheme: 'dark',
    });
    const title = await view.find('h2').textContent();
    await view.open('<b>notes</b>.npy', 'Just some words.');
    const message = await view.find('.error').textContent();
    assert(message.startsWith('<b>notes</b>.npy could not be read'), message);
    assert.match(message, cause);
    assert.equal(await view.find('h2').textContent(), title);
    assert.equal(await view.page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
}

test('the keyboard reaches the views and the sliders', async (context) => {
  const { page } = await openView(context, 'sound');
  for (const key of ['Tab', 'Tab', 'Enter', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowRight']) {
    await page.keyboard.press(key, { delay: 50 });
  }
  assert.equal(await page.locator('output[for="cutoff"]').textContent(), '0.065 cycles/px');
});
