import { cast, scalar, type Tensor, zeros } from '@tensorflow/tfjs-core';
import {
  add,
  conj,
  div,
  divOrZero,
  imag,
  mul,
  neg,
  pow,
  real,
  replaceZeros,
  run,
  sub,
  sumTo,
  timesI,
} from './ops.js';
import { eachInput, type Inputs, type Rule, type Rules } from './rule.js';

/** Of the inputs, and of the output `y` and its gradient `dy`. */
type Formula = (tensors: Inputs) => Tensor;

/** A rule from each input's gradient in the broadcast shape. */
function broadcasting(formulas: Record<string, Formula>): Rule {
  return ({ inputs, y, dy }) =>
    eachInput(inputs, (input, name) => sumTo(formulas[name]({ ...inputs, y, dy }), input.shape));
}

/** A rule from the derivative with respect to each input. */
function holomorphic(derivatives: Record<string, Formula>): Rule {
  return ({ inputs, y, dy }) =>
    eachInput(inputs, (input, name) =>
      sumTo(mul(dy, conj(derivatives[name]({ ...inputs, y }))), input.shape),
    );
}

const same: Formula = ({ dy }) => dy;
const opposite: Formula = ({ dy }) => neg(dy);
const nothing: Rule = ({ inputs }) => eachInput(inputs, ({ shape }) => zeros(shape));
const passThrough: Rule = ({ inputs, dy }) => eachInput(inputs, () => dy);

export const LINEAR_ELEMENTWISE: Rules = {
  Identity: passThrough,
  Cast: passThrough,
  Real: passThrough,
  AddN: passThrough,
  ZerosLike: nothing,
  OnesLike: nothing,
  Imag: broadcasting({ input: ({ dy }) => timesI(dy) }),
  Conj: broadcasting({ x: ({ dy }) => conj(dy) }),
  Neg: broadcasting({ x: opposite }),
  Add: broadcasting({ a: same, b: same }),
  Sub: broadcasting({ a: same, b: opposite }),
  Complex: broadcasting({ real: same, imag: ({ dy }) => imag(dy) }),
  Select: broadcasting({
    t: ({ condition, dy }) => run('Select', { condition, t: dy, e: scalar(0) }),
    e: ({ condition, dy }) => run('Select', { condition, t: scalar(0), e: dy }),
  }),
};

const magnitude = broadcasting({ x: ({ x, y, dy }) => mul(dy, divOrZero(x, y)) });

export const NONLINEAR_ELEMENTWISE: Rules = {
  Exp: holomorphic({ x: ({ y }) => y }),
  Log: holomorphic({ x: ({ x }) => div(1, x) }),
  Sqrt: holomorphic({ x: ({ y }) => div(0.5, y) }),
  Square: holomorphic({ x: ({ x }) => mul(2, x) }),
  Reciprocal: holomorphic({ x: ({ y }) => neg(mul(y, y)) }),
  Sin: holomorphic({ x: ({ x }) => run('Cos', { x }) }),
  Cos: holomorphic({ x: ({ x }) => neg(run('Sin', { x })) }),
  Tan: holomorphic({ x: ({ y }) => add(1, mul(y, y)) }),
  Sinh: holomorphic({ x: ({ x }) => run('Cosh', { x }) }),
  Cosh: holomorphic({ x: ({ x }) => run('Sinh', { x }) }),
  Tanh: holomorphic({ x: ({ y }) => sub(1, mul(y, y)) }),
  Multiply: holomorphic({ a: ({ b }) => b, b: ({ a }) => a }),
  RealDiv: holomorphic({ a: ({ b }) => div(1, b), b: ({ b, y }) => neg(div(y, b)) }),
  Pow: holomorphic({
    a: ({ a, b }) => mul(b, pow(a, sub(b, 1))),
    b: ({ a, y }) => mul(y, run('Log', { x: cast(replaceZeros(a, 1), 'complex64') })),
  }),
  Polar: holomorphic({
    abs: ({ angle }) => run('Polar', { abs: scalar(1), angle }),
    angle: ({ y }) => timesI(y),
  }),

  Abs: magnitude,
  ComplexAbs: magnitude,
  Angle: broadcasting({
    x: ({ x, dy }) => {
      // Two divisions, because the squared radius may overflow.
      const radius = run('Abs', { x });
      return mul(divOrZero(dy, radius), timesI(divOrZero(x, radius)));
    },
  }),
  SquaredDifference: broadcasting({
    a: ({ a, b, dy }) => mul(mul(2, real(dy)), sub(a, b)),
    b: ({ a, b, dy }) => mul(mul(2, real(dy)), sub(b, a)),
  }),
};
