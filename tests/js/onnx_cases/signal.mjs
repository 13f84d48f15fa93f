import { codeOf } from '../support/onnx_models.mjs';
import { each } from './elementwise.mjs';

export const SIGNAL = {
  DFT(g, op) {
    g.opset(17, 21);
    g.closeness = { tolerance: 2e-4 };
    const [shape, parts, inverse] = [g.filledShape(2, 3), g.integer(1, 2), g.flag()];
    const axis = g.integer(1, shape.length - 1) - g.pick([0, shape.length + 1]);
    const inputs = [
      g.operand([...shape, parts]),
      g.maybe(() => g.scalar('int64', g.integer(2, 9))),
    ];
    const attributes = { inverse, onesided: parts === 1 && !inverse ? g.flag() : 0 };
    if (g.version < 20) return g.op(op, inputs, { ...attributes, axis });
    return g.op(op, [...inputs, g.scalar('int64', axis)], attributes);
  },
  STFT(g, op) {
    g.closeness = { tolerance: 2e-4 };
    const length = g.pick([4, 6, 7, 16]);
    const x = g.operand([g.integer(1, 2), length + g.integer(0, 20), 1]);
    const window = g.maybe(() => g.operand([length]));
    const inputs = [x, g.scalar('int64', g.integer(1, 8)), window, g.scalar('int64', length)];
    return g.op(op, inputs, { onesided: g.flag() });
  },
  ...each('HannWindow HammingWindow BlackmanWindow', (g, op) =>
    g.op(op, [g.scalar('int64', g.integer(2, 40))], {
      periodic: g.flag(),
      output_datatype: g.maybe(() => codeOf('float64')),
    }),
  ),
  MelWeightMatrix(g, op) {
    const counts = [g.integer(1, 12), g.pick([16, 64, 400]), 16000].map((n) =>
      g.scalar('int64', n),
    );
    return g.op(op, [
      ...counts,
      ...[g.real(0, 300), g.real(3000, 7900)].map((hz) => g.scalar('float32', hz)),
    ]);
  },
};
