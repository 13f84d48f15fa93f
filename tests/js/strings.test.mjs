import assert from 'node:assert/strict';
import { ag, tf } from './support/backend.mjs';
import { test } from './support/check.mjs';
import { seeded } from './support/random.mjs';

test('n-grams are the windows of the padded sequence', () => {
  const random = seeded(1);
  for (let round = 0; round < 60; round++) {
    const words = Array.from({ length: random.integer(1, 6) }, () => random.pick(['', 'é', 'ab']));
    const cut = random.integer(0, words.length);
    const widths = [random.integer(1, 5), random.integer(1, 5)];
    const padWidth = random.integer(-1, 3);
    const rows = [words.slice(0, cut), words.slice(cut)].map((row) =>
      widths.flatMap((width) => {
        const pads = Array(padWidth < 0 ? width - 1 : Math.min(padWidth, width - 1));
        const padded = [...pads.fill('«'), ...row, ...pads.fill('>')];
        return padded.slice(width - 1).map((_, i) => padded.slice(i, i + width).join('—'));
      }),
    );
    const splits = tf.tensor1d([0, cut, words.length], 'int32');
    const result = tf.string.stringNGrams(words, splits, '—', widths, '«', '>', padWidth, false);
    assert.deepEqual(result.nGrams.dataSync(), rows.flat());
    assert.deepEqual(result.nGramsSplits.arraySync(), [0, rows[0].length, rows.flat().length]);
  }
});

test('bad arguments of the string kernels are refused by name', () => {
  const words = tf.tensor(['a', 'b']);
  const doubles = ag.tensor([0, 2], [2], 'float64');
  const sequence = { data: words, dataSplits: tf.tensor1d([0, 2], 'int32') };
  const valid = { separator: ' ', leftPad: '<', rightPad: '>', padWidth: -1, nGramWidths: [2] };
  const short = { nGramWidths: [], preserveShortSequences: true };
  for (const [name, inputs, attrs, cause] of [
    ['StringNGrams', sequence, { nGramWidths: [1e9] }, 'too large'],
    ['StringNGrams', sequence, { nGramWidths: [1e6] }, 'too large'],
    ['StringNGrams', sequence, { ...short, padWidth: 1e9 }, 'too large'],
    ['StringNGrams', sequence, { nGramWidths: [0] }, 'positive'],
    ['StringNGrams', sequence, { padWidth: Number.NaN }, 'padWidth'],
    ['StringNGrams', { ...sequence, dataSplits: doubles }, {}, 'float64'],
    ['StringSplit', { input: words, delimiter: words }, {}, 'rank 0'],
    ['StringSplit', { input: words }, {}, 'delimiter'],
    ['StringToHashBucketFast', { input: doubles }, { numBuckets: 2 }, 'float64'],
    ['StringToHashBucketFast', { input: words }, { numBuckets: 2 ** 32 }, 'numBuckets'],
    ['StaticRegexReplace', { x: words }, { pattern: '(', rewrite: '' }, 'regular expression'],
    ['StaticRegexReplace', { x: words }, { pattern: 'a' }, 'rewrite'],
  ]) {
    const call = () => tf.engine().runKernel(name, inputs, { ...valid, ...attrs });
    assert.throws(call, RegExp(`${name}: .*${cause}`));
  }
});
