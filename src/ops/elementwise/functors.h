#pragma once

#include "compute/elementwise.h"

namespace argand::ops {

/// The functors that other ops are made of, and that the passes of a program recognise by address.
/// Code that names them here need not be compiled for each kind of SIMD.
struct Functors {
  using Functor = const compute::Elementwise&;

  Functor add, sub, multiply, divide, pow, maximum, minimum, clip;
  Functor square, squaredDifference, multiplyAdd;
  Functor neg, abs, round, isFinite, select;
  Functor relu, relu6, elu, sigmoid, prelu;
  Functor normalize, normalizationGain;
};

extern const Functors kFunctors;

/// A functor of the base alone that does what `pow` does, faster. Null if there is none.
const compute::Elementwise* constantPowerFunctor(DType base, double exponent);

}  // namespace argand::ops
