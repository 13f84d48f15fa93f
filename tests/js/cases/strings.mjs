import { intsOf, listOf, sizeOf, sumOf } from '../support/arrays.mjs';
import { asOnCpu } from '../support/cpu.mjs';
import { splitsOf } from './sparse.mjs';

const wordOf = (g, most = 8) => listOf(g.integer(0, most), () => g.pick([...'aab ,é語'])).join('');
const textOf = (shape, re) => ({ dtype: 'string', shape, re, isText: true });

/** Any other dtype is there to be refused. */
const wordsOf = (g, shape, most) =>
  g.dtype === 'string'
    ? textOf(
        shape,
        listOf(sizeOf(shape), () => wordOf(g, most)),
      )
    : g.array(shape);

export const STRINGS = {
  StaticRegexReplace(g, name) {
    const attrs = {
      pattern: g.pick(['a+', '(a)(b)', '^.', '[ ,]', 'é|語', '']),
      rewrite: g.pick(['', '-', '$1$&']),
      replaceGlobal: g.flag(),
    };
    return asOnCpu(name, { x: wordsOf(g, g.shape(0, 4, { size: 30 })) }, attrs, ['string']);
  },
  StringNGrams(g, name) {
    const lengths = listOf(g.integer(1, 4), () => g.integer(1, 5));
    const inputs = { data: wordsOf(g, [sumOf(lengths)]), dataSplits: intsOf(splitsOf(lengths)) };
    const padWidth = g.integer(-1, 3);
    const attrs = {
      separator: wordOf(g, 2),
      nGramWidths: listOf(g.integer(1, 3), () => g.integer(1, 5)),
      leftPad: wordOf(g, 2),
      rightPad: wordOf(g, 2),
      padWidth,
      preserveShortSequences: padWidth >= 0 && g.flag(),
    };
    return asOnCpu(name, inputs, attrs, ['string', 'int32']);
  },
  StringSplit(g, name) {
    const delimiter = textOf([], [g.pick([' ', ', ', 'a'])]);
    const inputs = { input: wordsOf(g, [g.count(6)]), delimiter };
    return asOnCpu(name, inputs, { skipEmpty: g.flag() }, ['int32', 'string', 'int32']);
  },
  StringToHashBucketFast(g, name) {
    const input = wordsOf(g, g.shape(0, 4, { size: 10 }), 80);
    return asOnCpu(name, { input }, { numBuckets: g.pick([1, 10, 2 ** 31 - 1]) }, ['int32']);
  },
};
