#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "linalg/scaling.h"

namespace argand::linalg {

/// mantissa * 2^exponent: a number with the precision of a double, which neither overflows nor
/// underflows.
template <class Scalar>
class Unbounded {
 public:
  Unbounded() = default;

  explicit Unbounded(Scalar mantissa, int exponent = 0) : mantissa_(mantissa), exponent_(exponent) {
    const double scale = scaleFor(largestPart(&mantissa, 1));
    if (scale == 1) return;
    exponent_ += std::ilogb(scale);
    mantissa_ *= 1 / scale;
  }

  [[nodiscard]] bool isZero() const { return mantissa_ == Scalar{0}; }
  [[nodiscard]] Scalar value() const { return inUnitsOf(0); }

  [[nodiscard]] Scalar sign() const {
    if constexpr (std::is_same_v<Scalar, double>) {
      if (std::isinf(mantissa_)) return std::copysign(1.0, mantissa_);
    }
    return isZero() ? Scalar{0} : mantissa_ / std::abs(mantissa_);
  }

  [[nodiscard]] double logAbs() const {
    return std::log(std::abs(mantissa_)) + exponent_ * std::numbers::ln2;
  }

  Unbounded operator*(const Unbounded& other) const {
    return Unbounded(mantissa_ * other.mantissa_, exponent_ + other.exponent_);
  }

  Unbounded operator/(const Unbounded& other) const {
    return Unbounded(mantissa_ / other.mantissa_, exponent_ - other.exponent_);
  }

  Unbounded operator-(const Unbounded& other) const {
    // A zero's exponent means nothing.
    if (other.isZero()) return *this;
    const int exponent = isZero() ? other.exponent_ : std::max(exponent_, other.exponent_);
    return Unbounded(inUnitsOf(exponent) - other.inUnitsOf(exponent), exponent);
  }

 private:
  /// The value divided by 2^exponent.
  [[nodiscard]] Scalar inUnitsOf(int exponent) const {
    const int shift = exponent_ - exponent;
    if (shift == 0) return mantissa_;
    if constexpr (std::is_same_v<Scalar, double>) {
      return std::ldexp(mantissa_, shift);
    } else {
      return {std::ldexp(mantissa_.real(), shift), std::ldexp(mantissa_.imag(), shift)};
    }
  }

  Scalar mantissa_ = 0;
  int exponent_ = 0;
};

}  // namespace argand::linalg
