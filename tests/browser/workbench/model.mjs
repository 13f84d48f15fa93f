import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { external, fileOf, graph, node } from '../../js/support/onnx_models.mjs';
import { IN_BOTH, testView } from './driver.mjs';

const SILERO = readFileSync('node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx');

async function rowsOf(view) {
  const cells = await view.texts('tr:not(:first-child) > *');
  return cells.flatMap((_, i) => (i % 5 === 0 ? [cells.slice(i, i + 5).join(' | ')] : []));
}

async function runWith(view, texts) {
  for (const [at, text] of texts.entries())
    await view.startSetting(`.fields label:nth-child(${at + 1}) input`, text);
  await view.click('.run');
  await view.settled();
}

testView(
  'model',
  'a published model runs, with its time and its slowest steps',
  async (view) => {
    assert(await view.read('.run', ({ disabled }) => disabled));
    await view.open('silero.onnx', SILERO);
    assert.equal(await view.text('.error'), '');
    assert.equal(await view.text('h2'), 'silero.onnx');
    assert.deepEqual(await view.texts('tr > :first-child'), [
      'Name',
      'input',
      'state',
      'sr',
      'output',
      'stateN',
    ]);
    assert(Number.parseFloat(await view.text('.facts')) > 0);

    const shares = (await view.texts('.steps [aria-label="text"] text')).map(Number.parseFloat);
    assert(shares.length > 2 && shares[0] > 0);
    assert.deepEqual(
      shares,
      shares.toSorted((a, b) => b - a),
    );
    assert.equal((await view.texts('.steps [aria-label="bar"] rect')).length, shares.length);
  },
  IN_BOTH,
);

const PRODUCT = fileOf(
  graph(
    {
      a: ['float32', ['rows', null]],
      b: ['float32', [4, 'rows']],
      count: ['int64', []],
      free: ['float32'],
    },
    [node('MatMul', 'a b', 'y'), node('Neg', 'count', 'less'), node('Neg', 'free', 'z')],
    { y: ['float32', ['rows', 'rows']], less: ['int64', []], z: ['float32'] },
  ),
);

testView('model', 'the free lengths are chosen, and wrong ones get their cause', async (view) => {
  await view.open('product.onnx', PRODUCT);
  assert.match(await view.text('.error'), /^The model fails on these lengths and values: .*MatMul/);
  assert.deepEqual(await view.texts('.fields label'), [
    'rows',
    'Axis 1 of a',
    'Value of count',
    'Shape of free',
    'Value of free',
  ]);

  await runWith(view, [3, 4, 7, '2, 5']);
  assert.equal(await view.text('.error'), '');
  assert.deepEqual(await rowsOf(view), [
    'a | input | float32 | [rows, ?] | [3, 4]',
    'b | input | float32 | [4, rows] | [4, 3]',
    'count | input | int32 | [] | []',
    'free | input | float32 | any | [2, 5]',
    'y | output | float32 | [rows, rows] | [3, 3]',
    'less | output | int32 | [] | []',
    'z | output | float32 | any | [2, 5]',
  ]);

  for (const text of ['2.5', '-1', '', 'many']) {
    await runWith(view, [text]);
    assert.match(await view.text('.error'), /^rows must be a whole number/);
  }
  await runWith(view, [2e9]);
  assert.match(await view.text('.error'), /fails on these lengths.*too large: the limit/);
  assert.equal(await view.text('.facts'), '');
  await runWith(view, [1]);
  assert.match(await view.text('.facts'), /ms a run/);
});

testView('model', 'the lacking ops are named, and names from a file stay text', async (view) => {
  const name = '<img src=x onerror=throw(1)>';
  const echo = (ops) =>
    fileOf(
      graph(
        { [name]: ['float32', [name]] },
        ops.map((op, i) => node(op, [name], `y${i}`)),
        'y0',
      ),
    );
  await view.open('echo.onnx', echo(['Neg']));
  assert.deepEqual(await view.texts('.fields label'), [name]);
  assert.match((await rowsOf(view))[0], /^<img src=x onerror=throw\(1\)> \| input/);

  await view.open('lacking.onnx', echo(['Det', '<b>Bold', 'Unique']));
  assert.match(
    await view.text('.error'),
    /^lacking\.onnx could not be read as a model: (?!loadOnnx).*Det, <b>Bold, Unique/,
  );
  assert.equal(await view.page.$('img, b'), null);
  await runWith(view, [5]);
  assert.equal(await view.text('h2'), 'echo.onnx');
  assert.match((await rowsOf(view))[1], /\[5\]$/);
});

function withDataAt(...locations) {
  const weights = locations.map((location, i) => [`w${i}`, external('float32', [2], { location })]);
  const names = weights.map(([name]) => name);
  return fileOf(
    graph(
      { x: ['float32', [2]] },
      [node('Sum', ['x', ...names], 'y')],
      'y',
      Object.fromEntries(weights),
    ),
  );
}

testView('model', 'external data comes with its model, or after it', async (view) => {
  const data = new Uint8Array(8);
  await view.open('a.data', data, { 'together.onnx': withDataAt('weights/a.data') });
  assert.equal(await view.text('h2'), 'together.onnx');

  await view.open('apart.onnx', withDataAt('a.data', 'b.data'));
  assert.match(await view.text('.error'), /^apart\.onnx .*'a\.data'\. Open that file too/);
  await view.open('a.data', data);
  assert.match(await view.text('.error'), /^apart\.onnx .*'b\.data'\. Open that file too/);
  await view.open('b.data', data);
  assert.equal(await view.text('h2'), 'apart.onnx');
  assert.match(await view.text('.facts'), /ms a run/);

  await view.open('twins.onnx', withDataAt('left/a.data', 'right/a.data'), { 'a.data': data });
  assert.match(await view.text('.error'), /the same name in two folders/);
});
