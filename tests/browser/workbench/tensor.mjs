import assert from 'node:assert/strict';
import { zipSync } from 'fflate';
import { PNG } from 'pngjs';
import { IN_BOTH, testView } from './driver.mjs';

const testTensor = (...rest) => testView('tensor', ...rest);

function npyOf(descr, shape, values) {
  const sides = shape.map((side) => `${side},`).join(' ');
  const header = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${sides}), }`;
  const start = Buffer.from(`\x93NUMPY\x01\0\x76\0${header.padEnd(117)}\n`, 'latin1');
  return Buffer.concat([start, new Uint8Array(values.buffer)]);
}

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
