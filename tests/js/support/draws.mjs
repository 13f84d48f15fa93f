import { floatOf, isComplex, isDouble, listOf, range, rounded, sizeOf } from './arrays.mjs';
import { seeded } from './random.mjs';

export const NON_FINITE = [Number.NaN, Infinity, -Infinity];

const EDGES = [0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, -3, 6, 1e-5, 1e-20, -1e-42, 20, 88.5, -90, 710];
const SPECIALS = {
  int32: [0, 1, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 24 + 1, 46341, -65536],
  float32: [...NON_FINITE, ...EDGES, -12345.678, 2 ** 31, -1e20, 3e38],
  float64: [...NON_FINITE, ...EDGES, -12345.678, 2 ** 31, -1e20, 1e-310, 1e200, -1.7e308],
};

/** Around the multiples of a vector's length. */
const EXTENTS = [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 31, 33, 65];
const SMALL_SIZE = 400;
const LARGE_SIZE = 100_000;

/**
 * The random choices of one case. `scale` is 'small', 'large' (enough for blocks and threads),
 * 'plain' (nothing empty and no special value) or 'mixed' (plain, but some arrays would fit a
 * narrower dtype). Otherwise doubles have more bits than float32 holds.
 */
export function drawsOf(seed, dtype, scale) {
  const { unit, integer, pick } = seeded(seed);
  const chance = (probability) => unit() < probability;
  const isLarge = scale === 'large';
  const mayBeEmpty = scale === 'small' && chance(0.15);
  const hasSpecials = (isLarge || scale === 'small') && chance(0.35);

  function shuffled(list) {
    const rest = [...list];
    return list.map(() => rest.splice(integer(0, rest.length - 1), 1)[0]);
  }

  /** From 1 to `most`, or at times 0. */
  const count = (most) => (mayBeEmpty && chance(0.3) ? 0 : integer(1, most));

  function shape(leastRank = 0, mostRank = 16, { least = 0, size } = {}) {
    const rank = integer(leastRank, chance(0.15) ? mostRank : Math.min(mostRank, leastRank + 3));
    let room = size ?? (isLarge ? LARGE_SIZE : SMALL_SIZE);
    const extents = listOf(rank, (axis) => {
      const usual = rank > 5 ? integer(1, 3) : pick(EXTENTS);
      const wanted = isLarge && axis === rank - 1 ? integer(Math.ceil(room / 2), room) : usual;
      const extent = Math.min(wanted, room);
      room = Math.floor(room / extent);
      return Math.max(least, mayBeEmpty && chance(0.3) ? 0 : extent);
    });
    return shuffled(extents);
  }

  function number(type, low, high) {
    if (type === 'bool') return integer(0, 1);
    if (type === 'string') return integer(0, 5);
    if (type === 'int32') return integer(Math.ceil(4 * low), Math.floor(4 * high));
    const fraction = isDouble(type) ? unit() + unit() * 2 ** -32 : unit();
    return rounded(low + (high - low) * fraction, type);
  }

  /** `specials` is a list for inexact dtypes, or true for all that a real dtype has. */
  function array(extents, { type = dtype, low = -1, high = 1, specials } = {}) {
    const isListed = Array.isArray(specials) && /float|complex/.test(type);
    const pool = hasSpecials && (isListed ? specials : specials === true && SPECIALS[type]);
    const rate = isListed ? Math.min(0.2, 2 / sizeOf(extents)) : 0.4;
    const anySize = () => (2 * unit() - 1) * 2 ** pick([integer(-30, 30), integer(-140, 127)]);
    const special = () => (isListed || chance(0.6) ? pick(pool) : anySize());
    const plane = () =>
      listOf(sizeOf(extents), () =>
        pool && chance(rate) ? rounded(special(), type) : number(type, low, high),
      );
    const planes = listOf(isComplex(type) ? 2 : 1, plane);
    const isMixed = scale === 'mixed';
    const [re, im] = isMixed && chance(0.5) ? planes.map((part) => part.map(Math.fround)) : planes;
    if (isMixed && chance(0.3)) im?.fill(0);
    return { dtype: type, shape: extents, re, im };
  }

  return {
    ...{ dtype, isLarge, unit, integer, pick, chance, shuffled, count, shape, array },
    flag: () => chance(0.5),
    real: (low, high) => number(floatOf(dtype), low, high),
    ints: (extents, low, high, type = 'int32') => ({
      dtype: type,
      shape: extents,
      re: listOf(sizeOf(extents), () => integer(low, high)),
      ...(isComplex(type) && { im: listOf(sizeOf(extents), () => 0) }),
    }),
    axis: (rank) => integer(0, rank - 1),
    axes: (rank) => shuffled(range(rank).filter(() => chance(0.5))),
    /** An axis, at times counted from the end. */
    signed: (axis, rank) => (chance(0.3) ? axis - rank : axis),
    /** A shape that broadcasts to the given one. */
    within(extents) {
      if (chance(0.4)) return extents;
      return extents
        .slice(chance(0.5) ? 0 : integer(0, extents.length))
        .map((n) => pick([n, n, 1]));
    },
  };
}
