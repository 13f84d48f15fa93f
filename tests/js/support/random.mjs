/** A repeatable source of test inputs. */
export function seeded(seed) {
  let state = seed;
  const unit = () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
  /** From low to high, both included. */
  const integer = (low, high) => low + Math.floor(unit() * (high - low + 1));
  return {
    unit,
    integer,
    pick: (choices) => choices[integer(0, choices.length - 1)],
    /** Between -1 and 1, and exact in float32. */
    values: (length) => Array.from({ length }, () => Math.fround(2 * unit() - 1)),
  };
}
