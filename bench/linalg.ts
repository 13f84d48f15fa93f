// Factorisations in float64, beside LAPACK's.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Lapack, Routine } from './lapack.js';
import { noise, type Workload } from './workload.js';

const NAMES = ['solve', 'cholesky', 'svd', 'eigh'] as const;
type Name = (typeof NAMES)[number];

/** Symmetric and positive definite, but for the SVD, which would converge too soon on those. */
function matrices(name: Name, count: number, n: number): Float64Array {
  const values = noise(count * n * n);
  return Float64Array.from(values, (value, at) => {
    const [i, j] = [Math.floor(at / n) % n, at % n];
    if (name === 'svd') return value;
    if (i === j) return value + 3 * Math.sqrt(n);
    return i > j ? value : values[at + (j - i) * (n - 1)];
  });
}

function lapackCall(lapack: Lapack, name: Name, count: number, size: number): () => void {
  const values = matrices(name, count, size);
  const doubles = (length: number) => lapack._malloc(8 * length);
  const integer = (value: number) => {
    const pointer = doubles(1);
    lapack.HEAP32[pointer / 4] = value;
    return pointer;
  };
  const letter = (text: string) => integer(text.charCodeAt(0));
  const workLength = 5 * size * (size + 40);
  const [all, u, vh] = [doubles(values.length), doubles(size ** 2), doubles(size ** 2)];
  const [vector, work, integers] = [doubles(size), doubles(workLength), doubles(5 * size + 5)];
  const [n, one, room, status] = [size, 1, workLength, 0].map(integer);
  const integerRoom = integer(10 * size + 10);
  const [lower, full, withVectors] = ['L', 'A', 'V'].map(letter);
  const routines: Record<Name, Routine> = {
    solve(a) {
      lapack.HEAPF64.fill(1, vector / 8, vector / 8 + size);
      lapack._dgesv_(n, one, a, n, integers, vector, n, status);
    },
    cholesky: (a) => lapack._dpotrf_(lower, n, a, n, status),
    svd: (a) =>
      lapack._dgesdd_(full, n, n, a, n, vector, u, n, vh, n, work, room, integers, status),
    eigh: (a) =>
      lapack._dsyevd_(
        withVectors,
        lower,
        n,
        a,
        n,
        vector,
        work,
        room,
        integers,
        integerRoom,
        status,
      ),
  };
  return () => {
    // LAPACK overwrites its input.
    lapack.HEAPF64.set(values, all / 8);
    for (let member = 0; member < count; member++) routines[name](all + 8 * member * size ** 2);
    if (lapack.HEAP32[status / 4] !== 0) throw new Error(`LAPACK failed in ${name}`);
  };
}

function factorisation(name: Name, count: number, n: number): Workload {
  return {
    group: 'Linear algebra',
    name: `${name} ${count}×${n}×${n}`,
    peer: 'lapack',
    prepare({ ag, linalg }) {
      const a = ag.tensor(matrices(name, count, n), [count, n, n]);
      const b = ag.ones([count, n, 1], 'float64');
      if (name === 'solve') return () => linalg.solve(a, b);
      const factor: (x: Tensor) => Tensor | Tensor[] = linalg[name];
      return () => factor(a);
    },
    prepareLapack: (lapack) => lapackCall(lapack, name, count, n),
  };
}

export const LINALG: Workload[] = NAMES.flatMap((name) => [
  factorisation(name, 10_000, 4),
  factorisation(name, 1, 64),
  factorisation(name, 1, 256),
]);
