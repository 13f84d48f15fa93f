import assert from 'node:assert/strict';
import { PNG } from 'pngjs';
import { IN_BOTH, testView } from './driver.mjs';

/** A grey picture whose rows are all alike. */
function pngOf(width, height, greyAt) {
  const png = new PNG({ width, height });
  const row = Buffer.alloc(4 * width).map((_, i) => (i % 4 < 3 ? Math.round(greyAt(i >> 2)) : 255));
  png.data.fill(row);
  return PNG.sync.write(png, { filterType: 0 });
}

const stripes = (frequency) => (x) => 128 + 100 * Math.cos(2 * Math.PI * frequency * (x + 0.5));

const middleRow = (view) =>
  view.read('canvas', (canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, canvas.height >> 1, canvas.width, 1);
    return [...data.filter((_, i) => i % 4 === 0)];
  });

testView(
  'image',
  'stripes at the cut-off keep half their contrast',
  async (view) => {
    await view.open('stripes.png', pngOf(80, 45, stripes(0.125)));
    assert.equal(await view.text('.facts'), '80 × 45 pixels');
    await view.set('#cutoff', 0.125);
    for (const keep of ['low', 'high']) {
      await view.set('#keep', keep);
      for (const [x, grey] of (await middleRow(view)).entries())
        assert(Math.abs(grey - (128 + stripes(0.125)(x)) / 2) < 1, `${keep}: ${grey} at ${x}`);
    }
  },
  IN_BOTH,
);

testView('image', 'the spectrum is that of the filtered picture', async (view) => {
  await view.open('stripes.png', pngOf(64, 64, stripes(0.25)));
  const brightestAt = async (keep) => {
    await view.set('#keep', keep);
    const { width, rgba } = await view.raster('.spectrum');
    const greens = rgba.filter((_, i) => i % 4 === 1).slice(32 * width, 33 * width);
    return { zero: greens[32] > 200, stripes: greens[48] > 200 };
  };
  assert.deepEqual(await brightestAt('low'), { zero: true, stripes: false });
  assert.deepEqual(await brightestAt('high'), { zero: false, stripes: true });
});

testView('image', 'stripes too fine for the screen do not become false ones', async (view) => {
  await view.open('fine.png', pngOf(4000, 3000, stripes(0.26)));
  await view.set('#cutoff', 0.5);
  assert.match(await view.text('.facts'), /^4000 × 3000 pixels, shown at \d+ × \d+$/);
  assert.deepEqual(new Set(await middleRow(view)), new Set([128]));
});

testView('image', 'opposite edges do not bleed into each other', async (view) => {
  await view.open(
    'halves.png',
    pngOf(200, 50, (x) => (x < 100 ? 0 : 255)),
  );
  await view.set('#cutoff', 0.02);
  const row = await middleRow(view);
  assert.deepEqual([row[0], row[199]], [0, 255]);
  assert(row[95] > 20 && row[104] < 235);
});
