// Pairs the zeros and poles of a filter into second-order sections, in the order that SciPy gives.
import type { ComplexNumber } from '../api/values.js';

export type Root = ComplexNumber;

/** Removes and returns the root with the least `distance`. */
function takeLeast(roots: Root[], distance: (root: Root) => number): Root {
  const distances = roots.map(distance);
  return roots.splice(distances.indexOf(Math.min(...distances)), 1)[0];
}

/** The polynomial of the nearest root and its partner: its conjugate, or the nearest real root left. */
function takeQuadratic(roots: Root[], distance: (root: Root) => number) {
  const root = takeLeast(roots, distance);
  const partner =
    root.im > 0
      ? { re: root.re, im: -root.im }
      : takeLeast(roots, (other) => (other.im > 0 ? Number.POSITIVE_INFINITY : distance(other)));
  // Adding 0 turns -0 into 0.
  const product = root.re * partner.re - root.im * partner.im + 0;
  return { root, polynomial: [1, 0 - root.re - partner.re, product] };
}

/**
 * Rows of `[b0, b1, b2, 1, a1, a2]`. The poles nearest the unit circle go last, each with the nearest
 * zeros, which keeps the peaks between sections low. The first section has the gain.
 *
 * There are as many zeros as poles. Complex ones come with their conjugates, and real ones have an
 * imaginary part of exactly 0.
 */
export function sectionsOf(allZeros: Root[], allPoles: Root[], gain: number): number[][] {
  const origin = allPoles.length % 2 === 1 ? [{ re: 0, im: 0 }] : [];
  const [zeros, poles] = [allZeros, allPoles].map((roots) =>
    [...roots, ...origin].filter(({ im }) => im >= 0).sort((a, b) => a.re - b.re),
  );
  const sections: number[][] = [];
  while (poles.length > 0) {
    const a = takeQuadratic(poles, ({ re, im }) => Math.abs(1 - Math.hypot(re, im)));
    const b = takeQuadratic(zeros, ({ re, im }) => Math.hypot(re - a.root.re, im - a.root.im));
    const scale = poles.length === 0 ? gain : 1;
    sections.unshift([...b.polynomial.map((value) => scale * value), ...a.polynomial]);
  }
  return sections;
}
