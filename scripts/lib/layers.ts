import path from 'node:path';

/** Each layer may use itself and those after it. */
const LAYERS = [
  'bindings/wasm',
  'bindings',
  'src/program',
  'src/ops',
  'src/compute',
  'src/simd',
  'src/core',
];

/** Headers that only some folders may include. */
const PRIVATE_HEADERS: [RegExp, string[]][] = [
  [/^emscripten/, ['bindings/wasm', 'bindings/linalg']],
  [/^wasm_simd128/, ['src/simd']],
  [/^Eigen\//, ['src/linalg']],
  [/^linalg\//, ['src/linalg', 'bindings/linalg', 'tests']],
];

/** Of the main module, that for linear algebra has only src/core and the way to call a kernel. */
const isOfLinalg = (file: string) => /^(src|bindings)\/linalg\//.test(file);
const CALLING_HEADERS = /^bindings\/(linalg\/\w+|kernel|extension)\.h$/;

const layerOf = (file: string) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));

function isAllowedInclude(file: string, header: string): boolean {
  const owners = PRIVATE_HEADERS.find(([pattern]) => pattern.test(header))?.[1];
  if (owners !== undefined) return owners.some((owner) => file.startsWith(owner));
  if (file.startsWith('bindings/linalg/') && CALLING_HEADERS.test(header)) return true;
  const layer = Math.max(layerOf(header), layerOf(`src/${header}`));
  const highest = layerOf(isOfLinalg(file) ? 'src/core/' : file);
  return !header.includes('..') && (layer < 0 || layer >= highest);
}

/** The other top folders that each may import from by path. The page uses the package by its name. */
const MAY_IMPORT: Record<string, string[]> = {
  js: [],
  web: [],
  scripts: ['web'],
  bench: ['scripts'],
};

/** The folders and top-level files of js/. Each may import from itself and from those after it. */
// biome-ignore format: a list of names
const JS_LAYERS = [
  'entries', 'index', 'onnx', 'exports', 'install',
  'linalg', 'graph', 'interchange', 'stream', 'compile', 'gradients', 'signal', 'api',
  'current_backend', 'backend', 'kernels', 'store', 'transfer',
  'tfjs', 'builds', 'runtime', 'format', 'arguments', 'dtypes',
];

const jsLayerOf = (file: string) => JS_LAYERS.indexOf(path.parse(file.split('/')[1]).name);

/** A folder that `JS_LAYERS` lacks can neither import nor be imported, so a new one must be listed. */
function isAllowedImport(file: string, specifier: string): boolean {
  if (!specifier.startsWith('.')) return true;
  const target = path.posix.join(path.posix.dirname(file), specifier);
  const [from, to] = [file, target].map((each) => each.split('/')[0]);
  if (from !== to) return MAY_IMPORT[from].includes(to);
  return from !== 'js' || (jsLayerOf(file) >= 0 && jsLayerOf(target) >= jsLayerOf(file));
}

/** A complaint if a file of the package, outside js/tfjs, reaches for tfjs's engine. */
export function usesOfInternals(file: string, text: string): string[] {
  const mayUse = !file.startsWith('js/') || file.startsWith('js/tfjs/');
  const uses = /\bengine\(\)|tfjs\/internals\.js/.test(text);
  return uses && !mayUse ? [`${file} may use tfjs's engine only through js/tfjs`] : [];
}

/** A complaint for each include or import in a source file that points up the layers. */
export function wrongWayImports(file: string, text: string): string[] {
  const isTypeScript = file.endsWith('.ts');
  const pattern = isTypeScript ? /\b(?:from|import)[ (]'([^']+)'/g : /^#include ["<](.+)[">]/gm;
  return [...text.matchAll(pattern)]
    .filter(([, target]) => !(isTypeScript ? isAllowedImport : isAllowedInclude)(file, target))
    .map(([, target]) => `${file} may not use ${target}`);
}
