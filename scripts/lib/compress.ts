// Gzips a binary as small as it will go, since every page downloads one.
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipAsync } from '@gfx/zopfli';
import { changedAt, run } from './shell.js';
import {
  functionBodies,
  hasNames,
  importedFunctionCount,
  withFunctionNames,
} from './wasm_format.js';

/** Binaryen has put the most called functions first, where a call takes one byte less. */
const SHORT_INDICES = 128;

/** Functions are alike if they share pieces of this many bytes. */
const PIECE_BYTES = 5;

/** Over this distance a match loses most of its worth. Gzip finds none beyond 32 KiB. */
const FADE_BYTES = 8000;

// biome-ignore format: a list of names
const FEATURES = [
  'bulk-memory', 'exception-handling', 'multivalue', 'mutable-globals', 'nontrapping-float-to-int',
  'reference-types', 'relaxed-simd', 'sign-ext', 'simd', 'threads',
];

function piecesOf(body: Buffer): string[] {
  const starts = Array.from({ length: body.length - PIECE_BYTES + 1 }, (_, start) => start);
  return [...new Set(starts.map((start) => body.toString('latin1', start, start + PIECE_BYTES)))];
}

/** After the first `fixed`, each next function is the one most like those just before it. */
function orderByLikeness(bodies: Buffer[], fixed: number): number[] {
  const pieces = bodies.map(piecesOf);
  const owners = new Map<string, number[]>(pieces.flat().map((piece) => [piece, []]));
  for (const [f, own] of pieces.entries()) for (const piece of own) owners.get(piece)?.push(f);

  const shared = new Float64Array(bodies.length);
  const likeness = (f: number) => shared[f] / (pieces[f].length + 20);
  const order: number[] = [];
  const left = [...bodies.keys()];
  while (left.length > 0) {
    const candidates = order.length < fixed ? left.slice(0, fixed - order.length) : left;
    const next = candidates.reduce((best, f) => (likeness(f) > likeness(best) ? f : best));
    order.push(...left.splice(left.indexOf(next), 1));
    const fade = Math.exp(-bodies[next].length / FADE_BYTES);
    for (const f of left) shared[f] *= fade;
    for (const piece of pieces[next]) {
      const others = owners.get(piece) as number[];
      // A rare piece says more than one that every function has.
      for (const f of others) shared[f] += 1 / others.length;
    }
  }
  return order;
}

/** Binaryen renumbers the calls. It sorts by name, so each function is named for its place. */
function withLikeFunctionsTogether(binary: Buffer, wasmOpt: string, scratchFile: string): Buffer {
  const imported = importedFunctionCount(binary);
  const order = orderByLikeness(functionBodies(binary), SHORT_INDICES - imported);
  const names = Array.from({ length: imported }, (_, i) => `import${i}`);
  for (const [place, f] of order.entries()) names[imported + f] = `f${`${place}`.padStart(6, '0')}`;
  writeFileSync(scratchFile, withFunctionNames(binary, names));
  run(wasmOpt, [
    ...FEATURES.map((feature) => `--enable-${feature}`),
    ...[
      '--reorder-functions-by-name',
      '--optimize-level=2',
      '--shrink-level=1',
      '--optimize-stack-ir',
    ],
    ...[scratchFile, '--output', scratchFile],
  ]);
  return readFileSync(scratchFile);
}

/** About a tenth smaller than by zlib. It takes seconds, so the result is kept beside `file`. */
export async function smallestGzipOf(file: string, wasmOpt: string): Promise<Uint8Array> {
  const kept = `${file}.gz`;
  if (changedAt(kept) < changedAt(file)) {
    const binary = readFileSync(file);
    // Names are there for a profiler, and would be lost.
    const ordered = hasNames(binary)
      ? binary
      : withLikeFunctionsTogether(binary, wasmOpt, `${file}.ordered`);
    writeFileSync(kept, await gzipAsync(ordered, { numiterations: 5, blocksplittingmax: 0 }));
  }
  return readFileSync(kept);
}
