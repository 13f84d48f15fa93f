#pragma once

#include "compute/elementwise_loop.h"

namespace argand::compute {

using simd::Bools, simd::Complex, simd::FloatVec, simd::RealVec;

struct Equal : ComparesStrings {
  template <RealVec V>
  auto operator()(V a, V b) const {
    return BoolResult{a == b};
  }
  template <FloatVec V>
  auto operator()(Complex<V> a, Complex<V> b) const {
    return BoolResult{(a.re == b.re) & (a.im == b.im)};
  }
};

struct NotEqual : ComparesStrings {
  template <class V>
  auto operator()(V a, V b) const {
    return BoolResult{~Equal{}(a, b).mask};
  }
};

struct Less : ComparesStrings {
  template <RealVec V>
  auto operator()(V a, V b) const {
    return BoolResult{a < b};
  }
};

struct LessEqual : ComparesStrings {
  template <RealVec V>
  auto operator()(V a, V b) const {
    return BoolResult{a <= b};
  }
};

struct IsNan : Short {
  template <FloatVec V>
  auto operator()(V x) const {
    return BoolResult{simd::isNan(x)};
  }
  template <FloatVec V>
  auto operator()(Complex<V> z) const {
    return BoolResult{(*this)(z.re).mask | (*this)(z.im).mask};
  }
};

struct IsInf {
  template <FloatVec V>
  auto operator()(V x) const {
    return BoolResult{simd::abs(x) == std::numeric_limits<simd::LaneOf<V>>::infinity()};
  }
  template <FloatVec V>
  auto operator()(Complex<V> z) const {
    return BoolResult{(*this)(z.re).mask | (*this)(z.im).mask};
  }
};

struct IsFinite {
  template <FloatVec V>
  auto operator()(V x) const {
    return BoolResult{simd::abs(x) < std::numeric_limits<simd::LaneOf<V>>::infinity()};
  }
  template <FloatVec V>
  auto operator()(Complex<V> z) const {
    return BoolResult{(*this)(z.re).mask & (*this)(z.im).mask};
  }
};

struct LogicalNot : Short {
  template <simd::VecOf<Bools> V>
  auto operator()(V x) const {
    return BoolResult{x == 0};
  }
};

struct LogicalAnd : Short {
  template <simd::VecOf<Bools> V>
  auto operator()(V a, V b) const {
    return BoolResult{(a != 0) & (b != 0)};
  }
};

struct LogicalOr : Short {
  template <simd::VecOf<Bools> V>
  auto operator()(V a, V b) const {
    return BoolResult{(a | b) != 0};
  }
};

struct LogicalXor : Short {
  template <simd::VecOf<Bools> V>
  auto operator()(V a, V b) const {
    return BoolResult{(a != 0) ^ (b != 0)};
  }
};

struct Select : Short {
  template <RealVec V>
  V operator()(V condition, V a, V b) const {
    return simd::select(simd::isNonZero(condition), a, b);
  }
  template <FloatVec V>
  Complex<V> operator()(Complex<V> condition, Complex<V> a, Complex<V> b) const {
    return {(*this)(condition.re, a.re, b.re), (*this)(condition.re, a.im, b.im)};
  }
};

}  // namespace argand::compute
