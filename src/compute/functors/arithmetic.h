#pragma once

#include "compute/elementwise_loop.h"
#include "simd/complex_math.h"

namespace argand::compute {

using simd::Bools, simd::Complex, simd::FloatVec, simd::Int32s, simd::NumberVec, simd::RealVec,
    simd::VecOf;

struct Add : Cheap {
  template <AnyNumberVec V>
  V operator()(V a, V b) const {
    return a + b;
  }
};

struct Sub : Cheap {
  template <AnyNumberVec V>
  V operator()(V a, V b) const {
    return a - b;
  }
};

struct Multiply : Cheap {
  template <AnyNumberVec V>
  V operator()(V a, V b) const {
    return a * b;
  }
  template <VecOf<Bools> V>
  V operator()(V a, V b) const {
    return a & b;
  }
};

struct Divide : Short {
  template <InexactVec V>
  V operator()(V a, V b) const {
    return a / b;
  }
};

struct Neg : Cheap {
  template <AnyNumberVec V>
  V operator()(V x) const {
    return -x;
  }
};

struct Square : Cheap {
  template <AnyNumberVec V>
  V operator()(V x) const {
    return x * x;
  }
};

/// Rounds twice, as Multiply and then Add do.
struct MultiplyAdd : Cheap {
  template <VecOf<simd::Floats> V>
  V operator()(V a, V b, V c) const {
    return a * b + c;
  }
};

struct SquaredDifference : Cheap {
  template <NumberVec V>
  V operator()(V a, V b) const {
    return (a - b) * (a - b);
  }
  template <FloatVec V>
  Complex<V> operator()(Complex<V> a, Complex<V> b) const {
    return {squaredAbs(a - b), V{}};
  }
};

struct Reciprocal : Short {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::constantOf<V, 1.0>() / x;
  }
  template <FloatVec V>
  Complex<V> operator()(Complex<V> z) const {
    return Complex<V>{simd::constantOf<V, 1.0>(), V{}} / z;
  }
};

struct Abs : Short {
  template <InexactVec V>
  auto operator()(V x) const {
    return simd::abs(x);
  }
  template <VecOf<Int32s> V>
  V operator()(V x) const {
    return simd::select(x < 0, -x, x);
  }
};

/// The squared magnitude.
struct Abs2 : Cheap {
  template <NumberVec V>
  V operator()(V x) const {
    return x * x;
  }
  template <FloatVec V>
  V operator()(Complex<V> z) const {
    return squaredAbs(z);
  }
};

struct Sign {
  template <NumberVec V>
  V operator()(V x) const {
    return x > 0 ? V{} + 1 : (x < 0 ? V{} - 1 : V{});
  }
};

struct Maximum : Cheap {
  template <RealVec V>
  V operator()(V a, V b) const {
    return simd::orNanOf(simd::max(a, b), b);
  }
};

struct Minimum : Cheap {
  template <RealVec V>
  V operator()(V a, V b) const {
    return simd::orNanOf(simd::min(a, b), b);
  }
};

struct Clip : Cheap {
  template <NumberVec V>
  V operator()(V x, V low, V high) const {
    return simd::min(simd::max(x, low), high);
  }
};

struct Floor : Short {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::floor(x);
  }
};

struct Ceil : Short {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::ceil(x);
  }
};

/// Halves go to the even neighbour.
struct Round : Short {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::rint(x);
  }
  template <VecOf<Int32s> V>
  V operator()(V x) const {
    return x;
  }
};

/// An integer divided by zero is 0, as in NumPy: `tf.divNoNan` divides first and masks later.
struct FloorDiv {
  template <FloatVec V>
  V operator()(V a, V b) const {
    return simd::floor(a / b);
  }
  template <VecOf<Int32s> V>
  V operator()(V a, V b) const {
    const auto divide = [](Int x, Int y) { return y == 0 ? 0 : x / y - (x % y * y < 0); };
    return simd::eachLane(divide, a, b);
  }
};

/// The remainder has the divisor's sign.
struct Mod {
  template <FloatVec V>
  V operator()(V a, V b) const {
    const V rest = simd::eachLane([](double x, double y) { return std::fmod(x, y); }, a, b);
    return (rest != 0) & ((rest < 0) ^ (b < 0)) ? rest + b : rest;
  }
  template <VecOf<Int32s> V>
  V operator()(V a, V b) const {
    return b == 0 ? b : a - FloorDiv{}(a, b) * b;
  }
};

struct Pow {
  template <InexactVec V>
  V operator()(V base, V exponent) const {
    return simd::pow(base, exponent);
  }
  /// The op refuses negative exponents.
  template <VecOf<Int32s> V>
  V operator()(V base, V exponent) const {
    V product = V{} + 1;
    for (V left = exponent; simd::any(left > 0); left >>= 1) {
      product = (left & 1) != 0 ? product * base : product;
      base *= base;
    }
    return product;
  }
};

struct BitwiseAnd : Short {
  template <VecOf<Int32s> V>
  V operator()(V a, V b) const {
    return a & b;
  }
};

/// Batch normalisation, once scale and variance have been folded into `gain`.
struct Normalize : Cheap {
  template <FloatVec V>
  V operator()(V x, V mean, V gain, V offset) const {
    return simd::madd(x - mean, gain, offset);
  }
};

struct NormalizationGain : Short {
  template <FloatVec V>
  V operator()(V scale, V variance, V epsilon) const {
    return scale / simd::sqrt(variance + epsilon);
  }
};

}  // namespace argand::compute
