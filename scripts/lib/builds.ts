// Turns Emscripten's output into the modules that js/builds declares.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { stop } from './shell.js';

export const BUILDS = ['plain', 'relaxed', 'plain-threads', 'relaxed-threads'];

/** Every WebAssembly module: the builds of the backend, and the one for linear algebra. */
export const MODULES = [...BUILDS, 'linalg'];

export const buildsAmong = (modules: string[]) => modules.filter((name) => BUILDS.includes(name));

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

const binaryExport = (name: string) => `export { default as gzipped } from './${name}.gz';`;

export type Compress = (file: string) => Promise<Uint8Array>;

/** Writes what the functions below bundle. */
export async function packBinaries(names: string[], compress: Compress): Promise<void> {
  // The glue is CommonJS, whatever the project around it is.
  writeFileSync(`${FOLDER}/package.json`, '{ "type": "commonjs" }\n');
  for (const name of names)
    writeFileSync(`${FOLDER}/${name}.gz`, await compress(`${FOLDER}/${name}.wasm`));
  for (const name of buildsAmong(names))
    writeFileSync(`${FOLDER}/${name}.mjs`, `${glueExport(name)} ${binaryExport(name)}`);
  writeFileSync(`${FOLDER}/glue.mjs`, glueExport('plain'));
  writeFileSync(`${FOLDER}/linalg.mjs`, `${EIGEN_NOTICE}\n${binaryExport('linalg')}`);

  const glueOf = (name: string) =>
    readFileSync(`${FOLDER}/${name}.js`, 'utf8').replace(`${name}.wasm`, '');
  if (names.includes('relaxed') && glueOf('relaxed') !== glueOf('plain'))
    stop("The audio processor runs the relaxed build on the plain one's glue, but they differ.");
}

/**
 * Each build as one module: the glue and the binary, so that no bundler has a file to lose.
 * Base64 of gzip compresses back to the size of the gzip.
 */
export function writeChunks(names: string[], outdir: string, options: BuildOptions = {}) {
  return build({
    ...ESBUILD_OPTIONS,
    format: 'esm',
    entryPoints: names.map((name) => `${FOLDER}/${name}.mjs`),
    loader: { '.gz': 'binary' },
    minify: true,
    outdir,
    ...options,
  });
}

/** It spells out each import, so that bundlers give each build a chunk and a page fetches one. */
function tableSource(names: string[]): string {
  const rows = names.map((name) => `  '${name}': () => import('./${name}.js'),\n`);
  return `export const PACKED_BUILDS = {\n${rows.join('')}};\n`;
}

/** Fills dist/esm/builds. The rest of dist/esm must be there. */
export async function writeBuildModules(names: string[]): Promise<void> {
  const outdir = 'dist/esm/builds';
  await writeChunks([...names, 'glue'], outdir);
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
