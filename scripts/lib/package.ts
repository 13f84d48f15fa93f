// Lays out dist/ from the TypeScript sources and the WebAssembly modules in build/wasm.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, type Plugin } from 'esbuild';
import {
  BUILDS,
  buildsAmong,
  type Compressors,
  ESBUILD_OPTIONS,
  forNode,
  MODULES,
  packBinaries,
  writeBuildModules,
  writeChunks,
} from './builds.js';
import { filesUnder, packageProgram, run } from './shell.js';

const { unpkg } = JSON.parse(readFileSync('package.json', 'utf8'));

/** How the files of js/onnx import the package's public functions. */
const MAIN_EXPORTS = /^(\.\.\/)+exports\.js$/;

/** Keeps the imports that match `filter` out of the bundle. `rename` may change their paths. */
function keepImports(filter: RegExp, rename = (name: string) => name): Plugin {
  return {
    name: 'keep-imports',
    setup: (bundler) =>
      bundler.onResolve({ filter }, (request) =>
        request.kind === 'entry-point' ? null : { path: rename(request.path), external: true },
      ),
  };
}

/** For bundlers: a file per source file, so that an app ships only what it calls. The other formats are bundled from these. */
async function writeEsm(names: string[]): Promise<void> {
  await build({
    ...ESBUILD_OPTIONS,
    entryPoints: filesUnder(['js'], /(?<!\.d)\.ts$/),
    format: 'esm',
    outdir: 'dist/esm',
    plugins: [keepImports(/./)],
  });
  await writeBuildModules(names);
  // For bundlers that do not read the package's exports.
  writeFileSync('dist/index.js', "export * from './esm/entries/official.js';\n");
}

/** esbuild copies all of tfjs-core's exports for each `import *`. The files of js/graph share one copy. */
const ONE_NAMESPACE: Plugin = {
  name: 'one-namespace',
  setup(bundler) {
    const namespace = 'shared';
    bundler.onResolve({ filter: /^@tensorflow\/tfjs-core$/ }, ({ path: name, importer }) =>
      path.basename(path.dirname(importer)) === 'graph' ? { path: name, namespace } : null,
    );
    bundler.onLoad({ filter: /./, namespace }, ({ path: name }) => ({
      contents: `export * from '${name}';`,
      resolveDir: '.',
    }));
  },
};

/** For the files into which the schema of ONNX is bundled. Bundlers keep a comment of this form. */
const noticeFor = (entry: string) =>
  entry.startsWith('onnx')
    ? {
        js: "/*! Contains onnx-buf by Eric Zhang, under MIT, and ONNX's schema, under Apache-2.0. See licenses/onnx-buf.txt. */",
      }
    : undefined;

/** The few functions that it uses of its dependencies are bundled, since Node loads each file slowly. */
function writeCommonJs(entry: string, outfile: string, plugins: Plugin[] = []): Promise<unknown> {
  return build({
    ...ESBUILD_OPTIONS,
    banner: noticeFor(entry),
    entryPoints: [`dist/esm/entries/${entry}.js`],
    platform: 'node',
    external: ['@tensorflow/tfjs-core'],
    mainFields: ['module', 'main'],
    // Its file for Node loads worker_threads, which we never use.
    alias: { fflate: 'fflate/browser' },
    supported: { 'dynamic-import': false },
    outfile,
    plugins: [ONE_NAMESPACE, ...plugins],
  });
}

/** The module for ONNX shares the state of `compile` and `scan` with the main file beside it. */
function writeOnnxBeside(folder: string): Promise<unknown> {
  return writeCommonJs('onnx_commonjs', `${folder}/onnx.cjs`, [
    keepImports(MAIN_EXPORTS, () => './index.cjs'),
  ]);
}

/** For Node: CommonJS, and thin ES modules over it, so that a process has one copy of the state. */
async function writeNode(names: string[]): Promise<void> {
  const chunks = new RegExp(`^\\./(${BUILDS.join('|')})\\.js$`);
  await writeCommonJs('node', 'dist/node/index.cjs', [
    keepImports(chunks, (name) => `./builds/${forNode(path.basename(name, '.js'))}.cjs`),
  ]);
  await writeChunks(buildsAmong(names).map(forNode), 'dist/node/builds', {
    format: 'cjs',
    platform: 'node',
    outExtension: { '.js': '.cjs' },
  });
  await writeCommonJs('official', 'dist/node/official.cjs', [
    keepImports(/index\.js$/, () => './index.cjs'),
  ]);
  await writeOnnxBeside('dist/node');
  const entries = ['index', 'official', 'onnx'];
  if (names.includes('linalg')) {
    await writeCommonJs('linalg', 'dist/node/linalg.cjs');
    entries.push('linalg');
  }
  for (const name of entries) {
    const from = `from './${name}.cjs';`;
    writeFileSync(`dist/node/${name}.mjs`, `export * ${from}\nexport { default } ${from}\n`);
  }
}

/** Takes the imports that match `filter` from a global that an earlier script has set. */
function fromGlobal(filter: RegExp, name: string): Plugin {
  return {
    name,
    setup(bundler) {
      bundler.onResolve({ filter }, () => ({ path: name, namespace: name }));
      bundler.onLoad({ filter: /./, namespace: name }, () => ({
        contents: `module.exports = globalThis.${name}`,
      }));
    },
  };
}

/** For script tags: one file that has the plain build inside, and the other builds in a folder beside it. */
async function writeScript(names: string[]): Promise<void> {
  const write = (
    entry: string,
    globalName: string | undefined,
    outfile: string,
    ...plugins: Plugin[]
  ) =>
    build({
      ...ESBUILD_OPTIONS,
      entryPoints: [`dist/esm/entries/${entry}.js`],
      banner: noticeFor(entry),
      format: 'iife',
      globalName,
      minify: true,
      outfile,
      plugins: [fromGlobal(/^@tensorflow\/tfjs-core$/, 'tf'), ...plugins],
    });
  await write('script', 'globalThis.tf.wasm', unpkg);
  if (names.includes('linalg'))
    await write('linalg', 'globalThis.tf.wasm.linalg', unpkg.replace('.min', '-linalg.min'));
  await write(
    'onnx_script',
    undefined,
    unpkg.replace('.min', '-onnx.min'),
    fromGlobal(MAIN_EXPORTS, 'tf.wasm'),
  );
  const others = buildsAmong(names).filter((name) => name !== 'plain');
  await writeChunks(others, path.join(path.dirname(unpkg), 'builds'));
}

function writeTypes(): void {
  run(packageProgram('tsc'), ['--project', 'js', '--noEmit', 'false', '--outDir', 'dist/types']);
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  const entries = {
    index: './exports.js',
    official: './entries/official.js',
    linalg: './linalg/exports.js',
    onnx: './onnx/exports.js',
  };
  for (const [name, file] of Object.entries(entries)) {
    const named = `export * from '${file}';\n`;
    writeFileSync(`dist/types/${name}.d.cts`, named);
    writeFileSync(`dist/types/${name}.d.mts`, named);
    writeFileSync(`dist/types/${name}.node.d.mts`, `${named}export * as default from '${file}';\n`);
  }
}

/** The modules that dist/ holds now. */
export const packagedModules = (): string[] =>
  MODULES.filter((name) => existsSync(`dist/esm/builds/${name}.js`));

/** Replaces dist/ by a package that holds, and imports, exactly these modules. */
export async function writePackage(names: string[], compressors: Compressors): Promise<void> {
  await packBinaries(names, compressors);
  rmSync('dist', { recursive: true, force: true });
  await writeEsm(names);
  await Promise.all([
    writeNode(names),
    writeCommonJs('static', 'dist/static/index.cjs'),
    writeOnnxBeside('dist/static'),
    writeScript(names),
  ]);
  writeTypes();
}
