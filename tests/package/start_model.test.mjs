// `npm start -- model.onnx`, as someone who has only the file would use it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { fromJson, toBinary } from '@bufbuild/protobuf';
import { TensorProto_DataType as DataType, ModelProtoSchema } from 'onnx-buf';

const SILERO = path.resolve('node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx');
const folder = mkdtempSync(path.join(tmpdir(), 'argand-model-'));
after(() => rmSync(folder, { recursive: true }));

const start = (...args) =>
  spawnSync(process.execPath, ['scripts/run.mjs', 'scripts/start.ts', ...args], {
    encoding: 'utf8',
    env: { ...process.env, INIT_CWD: folder },
  });

function printed(...args) {
  const { status, stdout, stderr } = start(...args);
  assert.equal(status, 0, stderr);
  return stdout.replace(/ +/g, ' ');
}

function complaint(...args) {
  const { status, stderr } = start(...args);
  assert.equal(status, 1);
  assert.doesNotMatch(stderr, /^\s+at /m);
  return stderr;
}

function save(name, bytes) {
  mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  writeFileSync(path.join(folder, name), bytes);
  return name;
}

function declared(name, shape, elemType = DataType.FLOAT) {
  const dim = shape.map((length) => ({
    [typeof length === 'string' ? 'dimParam' : 'dimValue']: length,
  }));
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}

/** A model of one node, which takes the inputs and then the initializers. */
function modelOf(opType, input, initializer = []) {
  const node = [
    { opType, input: [...input, ...initializer].map(({ name }) => name), output: ['y'] },
  ];
  const graph = { node, input, initializer, output: [{ name: 'y' }] };
  return toBinary(
    ModelProtoSchema,
    fromJson(ModelProtoSchema, { graph, opsetImport: [{ version: 17 }] }),
  );
}

function modelWithDataAt(location) {
  const externalData = [{ key: 'location', value: location }];
  const weights = {
    name: 'w',
    dataType: DataType.FLOAT,
    dims: [3],
    dataLocation: 'EXTERNAL',
    externalData,
  };
  return modelOf('Add', [declared('x', [2, 1])], [weights]);
}

const WEIGHTS = Float32Array.of(1, 2, 3);

test('Silero runs with no options, and its slowest steps come first', () => {
  const text = printed(SILERO);
  assert.match(
    text,
    /loaded in [\d.]+ ms\nInputs\n input float32 \[\?, \?\]\n state float32 \[2, \?, 128\]\n sr int32 \[\]\nOutputs\n output/,
  );
  assert.match(text, /and gave\n output float32 \[1, 1\]\n stateN float32 \[2, 1, 128\]/);
  assert.match(text, /First run [\d.]+ ms, then [\d.]+ ms a run/);
  assert.match(text, /4 × FusedConv2D \+ Relu\n/);
  const times = [...text.matchAll(/% ([\d.e-]+) ms/g)].map(([, ms]) => Number(ms));
  assert.deepEqual(
    times,
    times.toSorted((a, b) => b - a),
  );
});

test('it takes shapes and values', () => {
  const text = printed(
    SILERO,
    '--shape',
    'input=3,288',
    '--shape=state=2,3,128',
    '--value',
    'sr=8000',
  );
  assert.match(text, /sr int32 \[\] = 8000\nand gave\n output float32 \[3, 1\]/);
});

test('a named length is the same in all inputs, however it is chosen', () => {
  const inputs = ['a=b', 'c'].map((name) => declared(name, ['batch', 'time']));
  const file = save('sum.onnx', modelOf('Add', inputs));
  assert.match(printed(file), /gave\n y any dtype \[1, 256\]/);
  assert.match(printed(file, '--length', 'batch=4'), /c float32 \[4, 256\]/);
  assert.match(printed(file, '--shape', 'a=b=2,5'), /c float32 \[2, 5\]/);
});

test('a model that cannot be compiled shows the times of its operators', () => {
  const file = save('where.onnx', modelOf('NonZero', [declared('x', [4], DataType.INT64)]));
  assert.match(printed(file, '--value', 'x=0,7,0,2'), /\[1, 2\].*100% [\d.e-]+ ms 1 × NonZero\n$/s);
});

test('a model that fails on every guess says what to pass', () => {
  const inputs = [declared('x', ['rows', 'columns']), declared('w', [7, 2])];
  const file = save('product.onnx', modelOf('MatMul', inputs));
  assert.match(complaint(file), /cannot be multiplied.*--length rows=1.*from: --shape x=1,256\n$/s);
  assert.match(printed(file, '--length', 'columns=7'), /y any dtype \[1, 2\]/);
});

test('the advice after a wrong length has a state that suits the batch', () => {
  assert.match(complaint(SILERO, '--shape', 'input=1,4000'), /--shape state=2,1,128 /);
});

test('later guesses find a batch that the first takes for a length', () => {
  const inputs = [declared('x', [1, 'rows', 'columns']), declared('w', [1, 5, 1])];
  assert.match(printed(save('later.onnx', modelOf('Add', inputs))), /x float32 \[1, 1, 256\]/);
});

test('a mistake in the options is named', () => {
  assert.match(
    complaint(SILERO, '--value', 'rate=1'),
    /no input 'rate'. It has 'input', 'state', 'sr'/,
  );
  assert.match(complaint(SILERO, '--length', 'batch=1'), /no named length 'batch'/);
  assert.match(
    complaint(SILERO, '--shape', 'input=1x576'),
    /^Cannot understand --shape input=1x576\nusage/,
  );
});

test('external data is found under the folder of the model, and beside what it links to', () => {
  save('nested/data/w.bin', WEIGHTS);
  assert.match(printed(save('nested/m.onnx', modelWithDataAt('data/w.bin'))), /\[2, 3\]/);

  save('blobs/1', modelWithDataAt('w.bin'));
  save('blobs/2', WEIGHTS);
  symlinkSync('../blobs/1', path.join(folder, 'nested/linked.onnx'));
  symlinkSync('../blobs/2', path.join(folder, 'nested/w.bin'));
  assert.match(printed('nested/linked.onnx'), /\[2, 3\]/);
});

test('external data elsewhere is not read', () => {
  const outside = path.join(folder, save('outside.bin', WEIGHTS));
  save('inner/m.onnx', '');
  symlinkSync(outside, path.join(folder, 'inner/link.bin'));
  for (const location of ['../outside.bin', outside, 'link.bin'])
    assert.match(
      complaint(save('inner/m.onnx', modelWithDataAt(location))),
      /outside the model's folder/,
    );
});

for (const [cause, bytes] of Object.entries({
  'Git LFS pointer': 'version https://git-lfs.github.com/spec/v1\n',
  truncated: readFileSync(SILERO).subarray(0, 100_000),
  'not supported: Un\\?known': modelOf('Un\x1bknown', [declared('x', [1])]),
  'missing: download it too, as .*absent.bin': modelWithDataAt('absent.bin'),
  'no such file': undefined,
})) {
  test(`it names the cause: ${cause}`, () => {
    const file = bytes ? save('bad.onnx', bytes) : 'absent.onnx';
    assert.match(complaint(file), new RegExp(`^Cannot load ${file}: .*${cause}.*\n$`));
  });
}
