import assert from 'node:assert/strict';
import { zipSync } from 'fflate';
import { PNG } from 'pngjs';
import { eventually, IN_BOTH, testView } from './driver.mjs';

const testTensor = (...rest) => testView('tensor', ...rest);

function npyOf(descr, shape, values) {
  const sides = shape.map((side) => `${side},`).join(' ');
  const header = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${sides}), }`;
  const start = Buffer.from(`\x93NUMPY\x01\0\x76\0${header.padEnd(117)}\n`, 'latin1');
  return Buffer.concat([start, new Uint8Array(values.buffer)]);
}

const PHONE = { prepare: (page) => page.setViewport({ width: 320, height: 900 }) };

const yTicks = async (view) =>
  (await view.texts('[aria-label="y-axis tick label"] text')).map(Number);

testTensor(
  'a TensorProto goes to .npy and back',
  async (view) => {
    assert.equal(await view.text('.facts'), 'complex64 [240, 240]');
    const values = Buffer.from(new Float32Array([1, -2, 0.5, 8]).buffer);
    const proto = Buffer.concat([Buffer.from('0808' + '120412020802' + '2210', 'hex'), values]);
    await view.open('pair.pb', proto);
    assert.equal(await view.text('.facts'), 'complex64 [2]');
    assert.deepEqual(await view.texts('td'), ['1-2i', '0.5+8i']);
    const npy = await view.save();
    assert.equal(npy.name, 'pair.npy');
    assert.deepEqual(npy.bytes.subarray(-16), values);
    await view.open(npy.name, npy.bytes);
    assert.deepEqual((await view.save()).bytes, proto);
  },
  IN_BOTH,
);

testTensor(
  'each array of an .npz can be read and saved',
  async (view) => {
    const cube = Float32Array.from({ length: 24 }, (_, i) => i);
    const files = {
      'count.npy': npyOf('<i8', [2], BigInt64Array.of(7n, -3n)),
      'cube.npy': npyOf('<f4', [2, 3, 4], cube),
    };
    await view.open('both.npz', zipSync(files));
    assert.equal(await view.text('.facts'), 'int64 [2], read exactly as int32 and saved as that');
    assert.deepEqual(await view.texts('td'), ['7', '-3']);
    await view.set('#array', 'cube');
    await view.set('[aria-label="Index on axis 0"]', 1);
    assert.deepEqual((await view.texts('td')).map(Number), [...cube.slice(12)]);
    const { name, bytes } = await view.save();
    assert.equal(name, 'both-cube.npy');
    assert.deepEqual(bytes.subarray(-96), Buffer.from(cube.buffer));
  },
  IN_BOTH,
);

testTensor('a plot skips no peak', async (view) => {
  const spectrum = new Float32Array(2 * 8192).fill(0.001);
  spectrum.set([0, -4096], 2 * 441);
  await view.open('fft.npy', npyOf('<c8', [8192], spectrum));
  assert.match(await view.text('.readings'), /Largest in magnitude: 0-4096i at \[441\]/);
  assert(Math.max(...(await yTicks(view))) >= 4000);

  const matrix = new Float32Array(1000 * 1000);
  matrix[333 * 1000 + 777] = 5;
  await view.open('spike.npy', npyOf('<f4', [1000, 1000], matrix));
  const { rgba } = await view.raster('.values');
  assert.equal(rgba.filter((value, i) => i % 4 === 0 && value > 200).length, 1);
});

testTensor('the largest magnitude of a complex matrix is opaque at any scale', async (view) => {
  for (const scale of [1e-20, 0.01, 1000]) {
    const values = Float32Array.of(1, 0, 0, 0.25, 0, 0, 0, -1).map((value) => value * scale);
    await view.open('small.npy', npyOf('<c8', [2, 2], values));
    const opacities = (await view.raster('.values')).rgba.filter((_, i) => i % 4 === 3);
    assert.deepEqual(
      opacities.map((opacity) => Math.round(opacity / 25.5)),
      [10, 5, 0, 10],
    );
  }
});

testTensor('doubles are plotted and listed with all their digits', async (view) => {
  const values = Float64Array.from({ length: 8 }, (_, i) => 42.5 + i * 1e-9);
  await view.open('fine.npy', npyOf('<f8', [8], values));
  assert.deepEqual((await view.texts('td')).map(Number), [...values]);
  const ticks = await yTicks(view);
  assert(new Set(ticks).size > 3 && ticks.every((tick) => Math.abs(tick - 42.5) < 1e-8));
  const room = await view.read('[aria-label="y-axis tick label"]', (labels) => {
    const leftOf = (element) => element.getBoundingClientRect().left;
    return leftOf(labels) - leftOf(labels.ownerSVGElement);
  });
  assert(room >= 0, `The labels lose ${-room} px.`);
});

testTensor('other files are called neither format, and the open one stays', async (view) => {
  const files = {
    'notes.txt': 'Just some words.',
    'table.csv': 'time,level\r\n0,1.5\r\n',
    'picture.png': PNG.sync.write(new PNG({ width: 2, height: 2 })),
  };
  for (const [name, bytes] of Object.entries(files)) {
    await view.open(name, bytes);
    assert.match(await view.text('.error'), /not a \.npy, \.npz or TensorProto file/);
  }
  assert.equal((await view.save()).name, 'three-vortices.pb');
});

testTensor('a long string stays text, and inside the page', async (view) => {
  const text = '<b>'.padEnd(100_000, 'w');
  const codePoints = Uint32Array.from(text, (letter) => letter.codePointAt(0));
  await view.open('long.npy', npyOf(`<U${text.length}`, [1], codePoints));
  assert.match(await view.text('td'), /^"<b>w+…"$/);
  assert(await view.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

/** The pixels on the screen that have the colour of a matrix's highest value. */
async function yellowPixels(view) {
  const chart = await view.page.$('.values figure > svg:last-of-type');
  const { data } = PNG.sync.read(Buffer.from(await chart.screenshot()));
  return data.filter((red, i) => i % 4 === 0 && red > 240 && data[i + 1] > 220 && data[i + 2] < 60)
    .length;
}

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  testTensor(
    `a peak in any row or column reaches the screen of a ${screen}`,
    async (view) => {
      const peaks = [
        [1001, 1001, 1000, 1000],
        [1001, 1001, 1000, 0],
        [3, 5121, 1, 5120],
        [257, 2, 256, 1],
      ];
      for (let i = 100; i < 106; i++) peaks.push([256, 256, i, i]);
      for (const [height, width, row, column] of peaks) {
        const matrix = new Float32Array(height * width);
        matrix[row * width + column] = 5;
        await view.open('peak.npy', npyOf('<f4', [height, width], matrix));
        assert((await yellowPixels(view)) > 0, `[${row}, ${column}] of ${height} × ${width}`);
      }
    },
    options,
  );
}

/** The labels that are not inside their chart, or that run into the one before. */
const spoiltLabels = (view) =>
  view.read('.values', (chart) =>
    [...chart.querySelectorAll('svg')].flatMap((svg) => {
      const frame = svg.getBoundingClientRect();
      const labels = [...svg.querySelectorAll('.tick text, [aria-label$="tick label"] text')];
      const boxes = labels.map((label) => label.getBoundingClientRect());
      const isSpoilt = ({ left, right, top }, before) =>
        left < frame.left - 2 ||
        right > frame.right + 2 ||
        (before?.top === top && before.right > left);
      return labels.filter((_, i) => isSpoilt(boxes[i], boxes[i - 1])).map((l) => l.textContent);
    }),
  );

testTensor(
  'legends and axes have distinct, whole labels for any range',
  async (view) => {
    for (const [low, high, expected] of [
      [0.3, 0.94, ['0.3', '0.62', '0.94']],
      [-3, 5, ['-3', '1', '5']],
      [7, 7, ['0', '3.5', '7']],
      [0, 0, ['0', '0.5', '1']],
      [1e-30, 3e-30, ['1e-30', '2e-30', '3e-30']],
      [42.5, 42.5 + 8e-9, ['0', '4e-9', '8e-9']],
      [-1.2345e-100, -1.2341e-100],
      [1, 1 + Number.EPSILON],
      [-Number.MAX_VALUE, Number.MAX_VALUE],
      [0, Number.MIN_VALUE],
    ]) {
      const values = Float64Array.of(low, low, low, high);
      await view.open('matrix.npy', npyOf('<f8', [2, 2], values));
      const ticks = await view.texts('.tick text');
      assert.equal(new Set(ticks.map(Number).filter(Number.isFinite)).size, 3, `${low}: ${ticks}`);
      if (expected) assert.deepEqual(ticks, expected);
      assert.equal((await yellowPixels(view)) > 0, high !== 0);
      assert.deepEqual(await spoiltLabels(view), []);
      await view.open('vector.npy', npyOf('<f8', [4], values));
      const levels = await yTicks(view);
      assert(levels.length > 2 && new Set(levels).size === levels.length, `${low}: ${levels}`);
      assert.deepEqual(await spoiltLabels(view), []);
    }
    await view.open('long.npy', npyOf('|u1', [2_000_001], new Uint8Array(2_000_001)));
    assert.deepEqual(await spoiltLabels(view), []);
  },
  PHONE,
);

/** The numbers in an element that are on two lines, or not wholly on the screen. */
const spoiltNumbers = (view, selector) =>
  view.read(selector, (element) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const spoilt = [];
    while (walker.nextNode()) {
      if (walker.currentNode.parentElement.matches('style')) continue;
      for (const { 0: number, index } of walker.currentNode.data.matchAll(
        /-?\d[\d.]*(e[-+]\d+)?/g,
      )) {
        const range = new Range();
        range.setStart(walker.currentNode, index);
        range.setEnd(walker.currentNode, index + number.length);
        const [{ left, right }, ...others] = range.getClientRects();
        const isOutside = !element.closest('.scrolls') && (left < 0 || right > innerWidth);
        if (others.length > 0 || isOutside) spoilt.push(number);
      }
    }
    return spoilt;
  });

const LONG_NUMBER = -1.2345678901234567e-100;

testTensor(
  'no number breaks across lines',
  async (view) => {
    await view.open('long.npy', npyOf('<c16', [8, 8], new Float64Array(128).fill(LONG_NUMBER)));
    for (let width = 320; width < 720; width += 20) {
      await view.page.setViewport({ width, height: 900 });
      for (const selector of ['.readings', 'table'])
        assert.deepEqual(await spoiltNumbers(view, selector), [], `${selector} at ${width}`);
    }
  },
  IN_BOTH,
);

testTensor(
  'the tooltip shows a whole number anywhere on a phone',
  async (view) => {
    await view.open('long.npy', npyOf('<c16', [9, 9], new Float64Array(162).fill(LONG_NUMBER)));
    const raster = await view.page.$('.values [aria-label="raster"]');
    await raster.scrollIntoView();
    const { x, y, width, height } = await raster.boundingBox();
    for (let i = 0; i < 9; i++) {
      await view.page.mouse.move(x + ((i + 0.5) * width) / 9, y + ((i + 0.5) * height) / 9);
      assert.deepEqual(await spoiltNumbers(view, '.values'), []);
      assert.equal(await view.text('.tip'), `${LONG_NUMBER}${LONG_NUMBER}i at [${i}, ${i}]`);
    }
    await view.page.mouse.move(0, 0);
    assert.deepEqual(await view.texts('.tip'), []);
  },
  PHONE,
);

testTensor('an .npz shows what it can, and names each member that is left out', async (view) => {
  const unsupported = {
    '<b>when.npy': npyOf('<M8[s]', [1], BigInt64Array.of(1n)),
    'inner.npz': zipSync({}),
  };
  const gain = npyOf('<f4', [1], Float32Array.of(2));
  await view.open('mixed.npz', zipSync({ ...unsupported, 'gain.npy': gain }));
  assert.deepEqual(await view.texts('td'), ['2']);
  assert.deepEqual(await view.texts('.left-out li'), [
    "'<b>when.npy' is left out: dtype '<M8[s]' (datetime64) is not supported.",
    "'inner.npz' is left out: this is not a .npy file but an .npz or other zip archive.",
  ]);
  await view.open('none.npz', zipSync(unsupported));
  assert.match(await view.text('.error'), /no arrays that can be shown.*datetime64.*inner\.npz/);
  await view.open('gain.npy', gain);
  assert.deepEqual(await view.texts('.left-out li'), []);
});

testTensor('messages name no function of the package', async (view) => {
  await view.open('cut.npy', npyOf('<f4', [2], Float32Array.of(1)));
  assert.match(await view.text('.error'), /as a tensor: the file is truncated/);
  // One string, which is a zero byte.
  await view.open('zero.pb', Buffer.from('0807' + '120412020801' + '420100', 'hex'));
  await view.click('.save');
  await view.settled();
  assert.match(await view.text('.error'), /zero/);
  assert.doesNotMatch(await view.text('.error'), /code[A-Z]/);
});

testTensor(
  'a table that scrolls shows each number whole or not at all',
  async (view) => {
    await view.open('long.npy', npyOf('<f8', [8], new Float64Array(8).fill(LONG_NUMBER)));
    const shownColumns = () =>
      view.read('.scrolls', (box) =>
        [...box.querySelectorAll('td')]
          .filter((cell) => getComputedStyle(cell).color === getComputedStyle(box).color)
          .map((cell) => cell.cellIndex - 1)
          .join(),
      );
    await eventually(async () => (await shownColumns()) === '0');
    await view.read('.scrolls', (box) => box.scrollTo(box.scrollWidth, 0));
    await eventually(async () => (await shownColumns()) === '7');
    await view.open('long.npy', npyOf('<c16', [2], new Float64Array(4).fill(LONG_NUMBER)));
    await eventually(async () => (await shownColumns()).length === 1);
  },
  PHONE,
);
