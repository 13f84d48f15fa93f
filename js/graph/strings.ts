// Ops on text.
import * as tf from '@tensorflow/tfjs-core';
import { exactText } from '../tfjs/graph_nodes.js';
import type { GraphOp, GraphOps } from './node.js';

/** From RE2's replacement text to JavaScript's: \0 is the match, \1 a group, and $ is plain. */
const replacementOf = (rewrite: string): string =>
  rewrite.replace(/\\[\d\\]|\$/g, (token) => {
    if (token === '$') return '$$';
    if (token === '\\\\') return '\\';
    return token === '\\0' ? '$&' : `$0${token[1]}`;
  });

/** The converter puts the pattern and its replacement in lower case. */
const staticRegexReplace: GraphOp = (node) =>
  tf.string.staticRegexReplace(
    node.inputs[0],
    exactText(node, 'pattern'),
    replacementOf(exactText(node, 'rewrite')),
    node.attrs.replace_global !== false,
  );

/** The converter puts the separator and the padding in lower case. */
const stringNGrams: GraphOp = (node) => {
  const { inputs, attrs } = node;
  const { nGrams, nGramsSplits } = tf.string.stringNGrams(
    inputs[0] as tf.Tensor1D,
    inputs[1],
    exactText(node, 'separator'),
    (attrs.ngram_widths as number[] | undefined) ?? [],
    exactText(node, 'left_pad'),
    exactText(node, 'right_pad'),
    attrs.pad_width as number,
    attrs.preserve_short_sequences === true,
  );
  return [nGrams, nGramsSplits];
};

export const stringOps = (): GraphOps => ({
  StaticRegexReplace: staticRegexReplace,
  StringNGrams: stringNGrams,
});
