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
  await view.open('fine.png', pngOf(4000, 3000, stripes(0.06)));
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

const countOf = (row, isCounted) => row.filter(isCounted).length;

testView(
  'image',
  'a picture of any size opens with a clear blur, and clear edges',
  async (view) => {
    for (const [width, height] of [
      [3024, 4032],
      [16000, 200],
      [300, 200],
      [24, 24],
    ]) {
      await view.open(
        'halves.png',
        pngOf(width, height, (x) => (x < width / 2 ? 0 : 255)),
      );
      await view.set('#keep', 'low');
      const low = await middleRow(view);
      const blurred = countOf(low, (grey) => grey > 20 && grey < 235) / low.length;
      assert(blurred > 0.02 && blurred < 0.3, `${blurred} of ${width} is blurred.`);
      await view.set('#keep', 'high');
      assert(Math.max(...(await middleRow(view))) > 210, `${width} has no edge.`);
      await view.set('#cutoff-slider', 400);
      assert(Math.max(...(await middleRow(view))) > 135, `${width} is flat at the slider's end.`);
    }
  },
);

testView('image', 'one grey has no high frequencies in its spectrum', async (view) => {
  await view.set('#keep', 'high');
  for (const side of [40, 301, 2000]) {
    await view.open(
      'grey.png',
      pngOf(side, side, () => 200),
    );
    const { rgba } = await view.raster('.spectrum');
    assert.equal(
      countOf(rgba, (value, i) => i % 4 === 0 && value > 0),
      0,
      `at ${side}`,
    );
  }
});

testView('image', 'the spectrum of a large picture has a peak at its stripes', async (view) => {
  await view.open('stripes.png', pngOf(3000, 3000, stripes(0.02)));
  await view.set('#keep', 'high');
  const { width, rgba } = await view.raster('.spectrum');
  const greens = rgba.filter((_, i) => i % 4 === 1);
  const along =
    ((greens.lastIndexOf(greens.reduce((a, b) => Math.max(a, b))) % width) + 0.5) / width;
  const miss = await view.read(
    '.spectrum',
    (chart, fraction) => {
      const raster = chart.querySelector('[aria-label="raster"] image').getBoundingClientRect();
      const [zero, other] = [...chart.querySelectorAll('[aria-label="x-axis tick label"] text')]
        .map((label) => ({ value: Number(label.textContent), box: label.getBoundingClientRect() }))
        .filter(({ value }) => value >= 0)
        .map(({ value, box }) => ({ value, x: box.x + box.width / 2 }));
      return (
        ((raster.x + fraction * raster.width - zero.x) / (other.x - zero.x)) * other.value - 0.02
      );
    },
    along,
  );
  assert(Math.abs(miss) < 0.002, `${miss}`);
});

/** Noise, so that most of the file is pixels. */
async function encodedNoise(view, type) {
  const bytes = await view.page.evaluate(async (type) => {
    const canvas = new OffscreenCanvas(200, 200);
    const noise = new Uint8ClampedArray(160_000).map((_, i) => (i % 4 < 3 ? (i * i) % 251 : 255));
    canvas.getContext('2d').putImageData(new ImageData(noise, 200), 0, 0);
    return [...new Uint8Array(await (await canvas.convertToBlob({ type })).arrayBuffer())];
  }, type);
  return Buffer.from(bytes);
}

testView(
  'image',
  'a file that cannot be shown gets its own cause',
  async (view) => {
    const files = [
      ['notes.png', 'Just some words.', /not a picture/],
      ['page.xml', '<?xml version="1.0"?><page/>', /not a picture/],
      ['paper.jpg', '%PDF-1.7\n'.padEnd(2000), /format is PDF, not a picture/],
      ['layers.psd', '8BPS\0\x01'.padEnd(200, '\0'), /does not support the PSD format/],
      ['cut.svg', '<svg xmlns="http://www.w3.org/2000/svg"><rect wid', /not valid SVG/],
      ['wide.png', pngOf(40000, 2, () => 0), /40000 × 2 pixels, and the limit/],
    ];
    for (const format of ['jpeg', 'png', 'webp']) {
      const whole = await encodedNoise(view, `image/${format}`);
      for (const length of [40, ...[0.2, 0.5, 0.7, 0.95].map((part) => part * whole.length)])
        files.push([`${length}.${format}`, whole.subarray(0, length), /is truncated or damaged/]);
    }
    const wrong = [];
    for (const [name, bytes, cause] of files) {
      await view.open(name, bytes);
      if (!cause.test(await view.text('.error')))
        wrong.push(`${name}: ${await view.text('.error')}`);
    }
    assert.deepEqual(wrong, []);
    assert.equal(await view.text('h2'), 'Colour wheel');
    for (const format of ['jpeg', 'png', 'webp']) {
      await view.open(`whole.${format}`, await encodedNoise(view, `image/${format}`));
      assert.equal(await view.text('h2'), `whole.${format}`);
    }
  },
  IN_BOTH,
);

const svgOf = (attributes, content) =>
  `<svg xmlns="http://www.w3.org/2000/svg" ${attributes}>${content}</svg>`;

testView(
  'image',
  'an SVG opens with or without a size, and its script does not run',
  async (view) => {
    const content = `<rect width="100%" height="100%" fill="white"/><rect width="50%" height="100%"/>
    <foreignObject width="1" height="1"><p xmlns="http://www.w3.org/1999/xhtml"/></foreignObject>
    <script>document.querySelector('rect').remove(); top.document.title = 'Ran';</script>`;
    for (const [name, attributes, size] of [
      ['sized.svg', 'width="40" height="10"', /^1024 × 256 pixels/],
      ['boxed.svg', 'viewBox="0 0 10 20"', /^512 × 1024 pixels/],
      ['bare', '', /^1024 × \d+ pixels/],
    ]) {
      await view.open(name, svgOf(attributes, content));
      assert.equal(await view.text('.error'), '');
      assert.match(await view.text('.facts'), size);
      const row = await middleRow(view);
      assert.deepEqual([row[row.length >> 2], row.at(-(row.length >> 2))], [0, 255], name);
    }
    assert.notEqual(await view.page.title(), 'Ran');
  },
  IN_BOTH,
);

testView(
  'image',
  'artwork of any shade stands out from its transparent background',
  async (view) => {
    for (const greys of [[255], [0], [128], [0, 255], [0, 128, 255]]) {
      const png = new PNG({ width: 300, height: 4 });
      for (let i = 0; i < 1200; i++) {
        const grey = greys[Math.floor((i % 300) / 60)];
        if (grey !== undefined) png.data.set([grey, grey, grey, 255], 4 * i);
      }
      await view.open('artwork.png', PNG.sync.write(png));
      const row = await middleRow(view);
      for (const bar of greys.keys())
        assert(Math.abs(row[60 * bar + 30] - row[299]) > 60, `${greys[bar]} of ${greys}`);
    }
  },
);

for (const [name, box, steps] of [
  [
    'image',
    '#cutoff',
    [
      [0.06, 0.061, 0.059],
      [0.1, 0.11, 0.099],
      [0.25, 0.25, 0.24],
    ],
  ],
  [
    'sound',
    '#low',
    [
      [0, 10, 0],
      [1000, 1100, 990],
      [1234, 1300, 1200],
    ],
  ],
  [
    'live',
    '#noise',
    [
      [-55, -54, -56],
      [0, 0, -1],
    ],
  ],
]) {
  testView(name, "arrow keys step through round values in a slider's box", async (view) => {
    const valueAfter = async (start, key) => {
      await view.set(box, start);
      await (await view.page.$(box)).press(key);
      return view.read(box, ({ valueAsNumber }) => valueAsNumber);
    };
    for (const [start, ...expected] of steps)
      assert.deepEqual(
        [await valueAfter(start, 'ArrowUp'), await valueAfter(start, 'ArrowDown')],
        expected,
      );
  });
}
