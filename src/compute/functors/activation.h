#pragma once

#include "compute/elementwise_loop.h"
#include "simd/complex_math.h"

namespace argand::compute {

using simd::constantOf, simd::FloatVec, simd::NumberVec;

struct Relu : Cheap {
  template <NumberVec V>
  V operator()(V x) const {
    return simd::max(x, V{});
  }
};

struct Relu6 : Cheap {
  template <NumberVec V>
  V operator()(V x) const {
    return simd::min(Relu{}(x), V{} + 6);
  }
};

/// Leaky ReLU too, whose slope is one number.
struct Prelu : Cheap {
  template <FloatVec V>
  V operator()(V x, V slope) const {
    return simd::select(x < 0, x * slope, x);
  }
};

struct Elu {
  template <FloatVec V>
  V operator()(V x) const {
    return x < 0 ? simd::expm1(simd::min(x, V{})) : x;
  }
};

struct EluGrad {
  template <FloatVec V>
  V operator()(V dy, V y) const {
    return y < 0 ? dy * (y + 1) : dy;
  }
};

struct Selu {
  template <FloatVec V>
  V operator()(V x) const {
    return Elu{}(x) *
           (x < 0 ? constantOf<V, 1.7580993408473768>() : constantOf<V, 1.0507009873554805>());
  }
};

struct Sigmoid {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::sigmoid(x);
  }
};

struct Softplus {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::max(x, V{}) + simd::log1p(simd::exp(-simd::abs(x)));
  }
};

struct Step : Short {
  template <NumberVec V>
  V operator()(V x, V below) const {
    return simd::orNanOf(simd::select(x > 0, V{} + 1, below), x);
  }
};

}  // namespace argand::compute
