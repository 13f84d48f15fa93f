// Lays out dist/ from the TypeScript sources and the WebAssembly modules in build/wasm.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { filesUnder, packageProgram, run } from './shell.js';

export const BUILDS = ['plain', 'relaxed', 'plain-threads', 'relaxed-threads'];

const { version, unpkg } = JSON.parse(readFileSync('package.json', 'utf8'));
const shared: BuildOptions = {
  bundle: true,
  target: 'es2020',
  logLevel: 'warning',
  define: { PACKAGE_VERSION: JSON.stringify(version) },
};

/**
 * One build as a module: Emscripten's glue and the binary, so that no bundler has a file to lose.
 * Base64 of gzip compresses back to the size of the gzip.
 */
function buildSource(name: string): string {
  const binary = gzipSync(readFileSync(`build/wasm/${name}.wasm`), { level: 9 }).toString('base64');
  return `export { default as createModule } from './${name}.js'; export const binary = '${binary}';`;
}

/** Embeds a build where the source says `import ... from 'build:plain'`. */
const embedBuilds: Plugin = {
  name: 'builds',
  setup(bundler) {
    bundler.onResolve({ filter: /^build:/ }, (request) => ({
      path: request.path.slice('build:'.length),
      namespace: 'build',
    }));
    bundler.onLoad({ filter: /./, namespace: 'build' }, (request) => ({
      contents: buildSource(request.path),
      resolveDir: 'build/wasm',
    }));
  },
};

/**
 * The module that js/runtime/builds.d.ts declares. It names only the builds that are written, and
 * spells out each import, so that bundlers give each build a chunk and a page fetches one.
 */
function buildTableSource(names: string[], locate: (name: string) => string): string {
  const rows = names.map((name) => `  '${name}': () => import('${locate(name)}'),\n`);
  return `export const BUILDS = {\n${rows.join('')}};\n`;
}

function writeBuilds(names: string[], outdir: string, options: BuildOptions): Promise<unknown> {
  const entryPoints = names.map((name) => ({ in: `build:${name}`, out: name }));
  return build({
    ...shared,
    ...options,
    entryPoints,
    outdir,
    minify: true,
    plugins: [embedBuilds],
  });
}

/** For bundlers: a file per source file, so that an app ships only what it calls. */
async function writeEsm(names: string[]): Promise<void> {
  const keepImports: Plugin = {
    name: 'keep-imports',
    setup: (bundler) =>
      bundler.onResolve({ filter: /./ }, ({ kind }) =>
        kind === 'entry-point' ? null : { external: true },
      ),
  };
  await build({
    ...shared,
    entryPoints: filesUnder(['js'], /(?<!\.d|\.script)\.ts$/),
    format: 'esm',
    outdir: 'dist/esm',
    plugins: [keepImports],
  });
  writeFileSync(
    'dist/esm/runtime/builds.js',
    buildTableSource(names, (name) => `../builds/${name}.js`),
  );
  await writeBuilds(names, 'dist/esm/builds', { format: 'esm' });
}

/** For Node: CommonJS, and a thin ES module over it, so that a process has one copy of the state. */
async function writeNode(names: string[]): Promise<void> {
  const buildTable: Plugin = {
    name: 'build-table',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\/builds\.js$/ }, () => ({ path: '.', namespace: 'table' }));
      bundler.onResolve({ filter: /./, namespace: 'table' }, () => ({ external: true }));
      bundler.onLoad({ filter: /./, namespace: 'table' }, () => ({
        contents: buildTableSource(names, (name) => `./builds/${name}.cjs`),
      }));
    },
  };
  await build({
    ...shared,
    entryPoints: ['js/index.ts'],
    platform: 'node',
    packages: 'external',
    supported: { 'dynamic-import': false },
    outfile: 'dist/node/index.cjs',
    plugins: [buildTable],
  });
  await writeBuilds(names, 'dist/node/builds', { format: 'cjs', outExtension: { '.js': '.cjs' } });
  writeFileSync('dist/node/index.mjs', "export * from './index.cjs';\n");
}

/** For script tags: one file that can start alone, and the better builds beside it. */
async function writeScript(names: string[]): Promise<void> {
  const forScriptTags: Plugin = {
    name: 'script-tag',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\/builds\.js$/ }, ({ resolveDir }) => ({
        path: path.join(resolveDir, 'builds.script.ts'),
      }));
      bundler.onResolve({ filter: /^@tensorflow\/tfjs-core$/ }, () => ({
        path: 'tf',
        namespace: 'global',
      }));
      bundler.onLoad({ filter: /./, namespace: 'global' }, () => ({
        contents: 'module.exports = globalThis.tf',
      }));
    },
  };
  await build({
    ...shared,
    entryPoints: ['js/index.ts'],
    format: 'iife',
    globalName: 'globalThis.tf.wasm',
    minify: true,
    outfile: unpkg,
    plugins: [embedBuilds, forScriptTags],
  });
  const others = names.filter((name) => name !== 'plain');
  await writeBuilds(others, path.join(path.dirname(unpkg), 'builds'), { format: 'esm' });
}

function writeTypes(): void {
  run(packageProgram('tsc'), ['--project', 'js', '--noEmit', 'false', '--outDir', 'dist/types']);
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  for (const file of ['index.d.mts', 'index.d.cts']) {
    writeFileSync(`dist/types/${file}`, "export * from './index.js';\n");
  }
}

/** The builds that dist/ holds now. */
export const packagedBuilds = (): string[] =>
  BUILDS.filter((name) => existsSync(`dist/node/builds/${name}.cjs`));

/** Replaces dist/ by a package that holds, and imports, exactly these builds. */
export async function writePackage(names: string[]): Promise<void> {
  rmSync('dist', { recursive: true, force: true });
  // The glue is CommonJS, whatever the project around it is.
  writeFileSync('build/wasm/package.json', '{ "type": "commonjs" }\n');
  await Promise.all([writeEsm(names), writeNode(names), writeScript(names)]);
  writeTypes();
}
