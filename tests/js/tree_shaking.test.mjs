// An app ships the codecs and signal functions that it calls, and no others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** The files that leave any code in the bundle of an app, a line each. */
async function bundledFiles(statement) {
  const { metafile } = await build({
    stdin: {
      contents: `import * as ag from 'tfjs-backend-argand'; ${statement}`,
      resolveDir: fileURLToPath(new URL('../..', import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
    external: ['@tensorflow/*', '../builds/*'],
    // The project's tsconfig would lead to the sources instead of the package.
    tsconfigRaw: {},
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  return Object.keys(inputs)
    .filter((file) => inputs[file].bytesInOutput > 0)
    .join('\n');
}

test('an app that calls no codec ships none, nor protobuf or fflate', async () => {
  const files = await bundledFiles('console.log(ag.fft([1, 2]));');
  assert.match(files, /dist\/esm\/install\.js/);
  assert.doesNotMatch(files, /esm\/interchange\/|@bufbuild|fflate/);
});

test('an app that calls only the .npy codec ships no protobuf or fflate', async () => {
  const files = await bundledFiles('console.log(ag.decodeNpy(ag.encodeNpy(x)));');
  assert.match(files, /interchange\/npy\.js/);
  assert.doesNotMatch(files, /interchange\/proto|@bufbuild|fflate/);
});

test('an app that calls the .npz codec ships fflate and no protobuf', async () => {
  const files = await bundledFiles('console.log(ag.decodeNpz(ag.encodeNpz({ x })));');
  assert.match(files, /node_modules\/fflate/);
  assert.doesNotMatch(files, /interchange\/proto|@bufbuild/);
});

test('an app that calls the TensorProto codec ships it and protobuf', async () => {
  const files = await bundledFiles('console.log(ag.decodeTensorProto(ag.encodeTensorProto(x)));');
  for (const part of [/proto_decode\.js/, /proto_encode\.js/, /@bufbuild\/protobuf/]) {
    assert.match(files, part);
  }
  assert.doesNotMatch(files, /interchange\/npy|fflate/);
});

test('an app ships only the signal functions that it calls', async () => {
  const files = await bundledFiles('console.log(ag.resample(x, { from: 2, to: 1 }));');
  assert.match(files, /signal\/resample\.js/);
  assert.doesNotMatch(files, /signal\/(butter|dct|firwin|iir|mel|welch)/);
  assert.doesNotMatch(files, /signal\/(checks|chroma|hpss|interp|onset|stretches|yin)/);
});

test('an app ships nothing of ONNX unless it imports that module', async () => {
  assert.doesNotMatch(await bundledFiles('console.log(ag);'), /onnx/);
  const files = await bundledFiles("export { loadOnnx } from 'tfjs-backend-argand/onnx';");
  for (const part of [/esm\/onnx\/model\.js/, /onnx-buf/]) assert.match(files, part);
});
