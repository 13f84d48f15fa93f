// Turns Emscripten's output into the modules that js/builds declares.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { stop } from './shell.js';

export const BUILDS = ['plain', 'relaxed', 'plain-threads', 'relaxed-threads'];

/** Every WebAssembly module: the builds of the backend, and the one for linear algebra. */
export const MODULES = [...BUILDS, 'linalg'];

export const buildsAmong = (modules: string[]) => modules.filter((name) => BUILDS.includes(name));

/** The name of a build's chunk for Node. */
export const forNode = (build: string) => `node-${build}`;

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

export const ESBUILD_OPTIONS: BuildOptions = {
  bundle: true,
  target: 'es2020',
  logLevel: 'warning',
  define: { PACKAGE_VERSION: JSON.stringify(version) },
};

/** Bundlers keep a comment of this form. */
const EIGEN_NOTICE =
  '/*! Contains Eigen, under MPL-2.0. Source: https://gitlab.com/libeigen/eigen */';

const FOLDER = 'build/wasm';
const glueExport = (name: string) => `export { default as createModule } from './${name}.js';`;

const binaryExport = (file: string) => `export { default as packed } from './${file}';`;

/** As the modules in FOLDER reach it. */
const RUNTIME = '../../js/runtime';

const inflateExport = (by: string) => `export { inflate } from '${RUNTIME}/inflate_${by}.ts';`;

export interface Compressors {
  gzip(file: string): Promise<Uint8Array>;
  xz(file: string): Uint8Array;
}

/** Compresses each binary, and writes small modules that export it with its glue, for esbuild to bundle. */
export async function packBinaries(names: string[], { gzip, xz }: Compressors): Promise<void> {
  const writeModule = (name: string, ...lines: string[]) =>
    writeFileSync(`${FOLDER}/${name}.mjs`, lines.join('\n'));
  // The glue, which is Emscripten's JavaScript, is CommonJS although this project is not.
  writeFileSync(`${FOLDER}/package.json`, '{ "type": "commonjs" }\n');
  for (const name of names)
    writeFileSync(`${FOLDER}/${name}.gz`, await gzip(`${FOLDER}/${name}.wasm`));
  for (const name of buildsAmong(names)) {
    writeFileSync(`${FOLDER}/${name}.xz`, xz(`${FOLDER}/${name}.wasm`));
    const glue = glueExport(name);
    writeModule(name, glue, binaryExport(`${name}.xz`), inflateExport('xz'));
    writeModule(forNode(name), glue, binaryExport(`${name}.gz`), inflateExport('zlib'));
  }
  writeModule('static', glueExport('plain'), binaryExport('plain.gz'));
  writeModule('glue', glueExport('plain'));
  writeModule('linalg', EIGEN_NOTICE, binaryExport('linalg.gz'));

  const glueOf = (name: string) =>
    readFileSync(`${FOLDER}/${name}.js`, 'utf8').replace(`${name}.wasm`, '');
  if (names.includes('relaxed') && glueOf('relaxed') !== glueOf('plain'))
    stop("The audio processor runs the relaxed build on the plain one's glue, but they differ.");
}

/**
 * Writes each build as one JavaScript file, with the binary inside as base64, because bundlers often
 * fail to copy a separate .wasm file. A server's compression takes back what base64 adds.
 */
export function writeChunks(names: string[], outdir: string, options: BuildOptions = {}) {
  return build({
    ...ESBUILD_OPTIONS,
    format: 'esm',
    entryPoints: names.map((name) => `${FOLDER}/${name}.mjs`),
    loader: { '.gz': 'binary', '.xz': 'binary' },
    minify: true,
    outdir,
    ...options,
  });
}

/** Each import is a literal, so that bundlers make a chunk for each build and a page fetches only one. */
function tableSource(names: string[]): string {
  const rows = names.map((name) => `  '${name}': () => import('./${name}.js'),\n`);
  return `export const PACKED_BUILDS = {\n${rows.join('')}};\n`;
}

/** Fills dist/esm/builds. The rest of dist/esm must have been written first. */
export async function writeBuildModules(names: string[]): Promise<void> {
  const outdir = 'dist/esm/builds';
  await writeChunks([...names, 'static', 'glue'], outdir);
  writeFileSync(`${outdir}/table.js`, tableSource(buildsAmong(names)));
  // Cloudflare Workers can only import a binary as a file.
  for (const name of ['plain', 'linalg'].filter((name) => names.includes(name)))
    copyFileSync(`${FOLDER}/${name}.wasm`, `${outdir}/${name}.wasm`);

  const { outputFiles } = await build({
    ...ESBUILD_OPTIONS,
    entryPoints: ['dist/esm/stream/processor.js'],
    minify: true,
    write: false,
  });
  const source = JSON.stringify(outputFiles[0].text);
  writeFileSync(`${outdir}/processor.js`, `export const PROCESSOR_SOURCE = ${source};\n`);
}
