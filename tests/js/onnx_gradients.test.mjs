// Gradients through the random models of each differentiable operator, against central differences.
import assert from 'node:assert/strict';
import { CASES, sketchesOf } from './onnx_cases/index.mjs';
import { ag, tf } from './support/backend.mjs';
import { mapValues, modelTest, tensorOfArray } from './support/onnx_runtime.mjs';

const MODELS = Number(process.env.ARGAND_FUZZ_MODELS ?? 4) / 2;

/** These jump, have no float input or output, or are drawn with ties. */
const NOT_SMOOTH =
  /Quant|QLinear|Integer|Window|Mel|^(Arg|Is|Less|Greater|Equal|And|Or|Xor|Not|Non|Cast|Ceil|Floor|Round|Sign|Mod|Range|Eye|Constant|Shape|Size|TopK|Thresholded|Pow|LpNorm|ReduceProd)/;

const isFloat = ({ dtype }) => dtype.startsWith('float');
const dot = (a, b) => a.dataSync().reduce((sum, value, at) => sum + value * b[at], 0);

/** Along one random direction. Says whether the model had a slope to check. */
function checkSlope(model, sketch) {
  const feeds = mapValues(sketch.drawFeeds(), tensorOfArray);
  const names = Object.keys(feeds).filter(
    (name) => isFloat(feeds[name]) && !sketch.feeds[name].isFixed,
  );
  const outputsAt = (xs) =>
    Object.values(
      model.run({ ...feeds, ...Object.fromEntries(names.map((name, at) => [name, xs[at]])) }),
    ).filter(isFloat);
  const point = names.map((name) => feeds[name]);
  const [weights, directions] = [outputsAt(point), point].map((list) =>
    list.map(({ size }) => sketch.values(size)),
  );
  const lossAlong = (step) => {
    const moved = point.map((x, at) =>
      ag.add(x, ag.mul(ag.tensor(directions[at], x.shape, x.dtype), step)),
    );
    return outputsAt(moved).reduce((sum, y, at) => sum + dot(y, weights[at]), 0);
  };
  const [coarse, slope] = [2 ** -8, 2 ** -10].map(
    (step) => (lossAlong(step) - lossAlong(-step)) / (2 * step),
  );
  const slack = 0.02 * Math.max(Math.abs(slope), 1);
  // Where the two steps disagree, a kink lies between them.
  if (!slope || !(Math.abs(coarse - slope) < slack / 8)) return false;

  const loss = (...xs) => {
    const terms = outputsAt(xs).map((y, at) => ag.mul(y, ag.tensor(weights[at], y.shape, y.dtype)));
    // tfjs refuses an argument that the result does not depend on.
    return [...terms, ...xs.map((x) => ag.mul(x, 0))]
      .map((term) => tf.sum(term))
      .reduce((a, b) => ag.add(a, b));
  };
  const found = tf
    .grads(loss)(point)
    .reduce((sum, gradient, at) => sum + dot(gradient, directions[at]), 0);
  assert(Math.abs(found - slope) < slack, `the slope is ${found}, not ${slope}, in\n${sketch}`);
  return true;
}

for (const op of Object.keys(CASES).filter((name) => !NOT_SMOOTH.test(name))) {
  modelTest(`the gradient of ${op}`, (load) => {
    let [checked, tried] = [0, 0];
    for (const sketch of sketchesOf(op)) {
      // A scatter's product has no gradient, and says so.
      if (`${sketch}`.includes("reduction: 'mul'")) continue;
      checked += Number(tf.tidy(() => checkSlope(load(sketch.file), sketch)));
      if (checked >= MODELS * CASES[op].weight) break;
      assert(++tried < 30 * MODELS * CASES[op].weight, 'too few models have a slope');
    }
  });
}
